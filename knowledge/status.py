"""The state of a store at a glance."""

import json

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database


class StoreCounts(TypedDict):
    articles: int
    late_articles: int
    reviews: int
    objects: int
    rejections: int
    slices: dict[str, int]  # by state, as are domains and jobs
    chains: int
    domains: dict[str, int]
    jobs: dict[str, int]


class OtherSettings(TypedDict):
    kind: str
    made_with: dict[str, object]
    targets: list[str]


def counts(db: Database) -> StoreCounts:
    def by_state(table: str, state: str = "state") -> dict[str, int]:
        return dict(db.execute(f"SELECT {state}, count(*) FROM {table} GROUP BY 1"))

    return {
        "articles": db.value("SELECT ifnull(sum(n_articles), 0) FROM slices"),
        "late_articles": db.value("SELECT ifnull(sum(n_late), 0) FROM slices"),
        "reviews": db.value("SELECT ifnull(sum(n_reviews), 0) FROM domains"),
        "objects": db.value("SELECT count(*) FROM objects"),
        "rejections": db.value("SELECT count(*) FROM rejections"),
        "slices": by_state("slices", "iif(frozen, 'frozen', state)"),
        "chains": db.value("SELECT count(*) FROM chain_summaries"),
        "domains": by_state("domains", "iif(frozen, 'frozen', state)"),
        "jobs": by_state("jobs"),
    }


def anything_fitted(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM fits LIMIT 1"))


def n_failed_records(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM failed_records"))


def last_tick(db: Database) -> float | None:
    """When the runner last began a tick or, during a long one, finished a job."""
    began = db.fact("last_tick", {}).get("at")
    finished = db.value("SELECT max(finished_at) FROM jobs")
    return float(max(began, finished or 0)) if began else None


def parked_jobs(db: Database) -> list[str]:
    told = "printf('job %d (%s %s) is parked: %s', id, kind, target, error)"
    return db.column(f"SELECT {told} FROM jobs WHERE state = 'parked' ORDER BY id")


def job_totals(db: Database) -> list[tuple[str, int, float, int]]:
    return list(db.execute("SELECT kind, runs, seconds, failures FROM job_totals"))


def fits_under_other_settings(db: Database) -> list[OtherSettings]:
    in_force = db.fact("settings_used", {})
    groups = db.execute(
        """SELECT kind, settings, json_group_array(target)
        FROM (SELECT * FROM fits WHERE current ORDER BY target) GROUP BY kind, settings"""
    )
    return [
        {"kind": kind, "made_with": differing, "targets": json.loads(targets)}
        for kind, settings, targets in groups
        if (
            differing := {
                name: "automatic" if value is None else value
                for name, value in json.loads(settings).items()
                if value != in_force.get(kind, {}).get(name)
            }
        )
    ]
