"""Synthetic news and reviews, drawn from the templates beside this file."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

from topicloom.knowledge.database import Row

FIRST_DAY = datetime(2025, 3, 3, tzinfo=UTC)  # a 10-day slice starts here
REPORTED_FOR = 1.5  # days
SEEDED_DOMAIN = "camera"


def _resource(name: str) -> str:
    return files("topicloom.daemon.demo").joinpath(name).read_text("utf-8")


NEWS, REVIEWS = tomllib.loads(_resource("news.toml")), tomllib.loads(_resource("reviews.toml"))
DEFECT = REVIEWS["defect"]


def write_sample(folder: Path) -> None:
    """Write news.jsonl, reviews.jsonl, objects.jsonl, seeds.toml and expert.md."""
    reviewed = with_defect(list(reviews()))
    for kind, records in (("news", articles()), ("reviews", reviewed), ("objects", objects())):
        (folder / f"{kind}.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))
    lines = (f"{aspect} = {json.dumps(words)}\n" for aspect, words in seeds(SEEDED_DOMAIN).items())
    (folder / "seeds.toml").write_text("".join(lines))
    (folder / "expert.md").write_text(_resource("expert.txt"))


def seeds(domain: str) -> dict[str, list[str]]:
    return {
        name: REVIEWS["aspects"][name]["seeds"] for name in REVIEWS["domains"][domain]["weights"]
    }


def articles(seed: int = 0) -> Iterator[Row]:
    """Each id starts with the number of its planted story, and of its happening there."""
    rng = Random(seed)
    for number, story in enumerate(NEWS["stories"]):
        happenings, places = list(_happenings(rng, story)), cycle(story.get("places", ()))
        for age, (began, n_reports) in enumerate(happenings):
            *titles, opening = story["happenings"][age % len(story["happenings"])]
            slots = {
                "person": story["people"][age * len(story["people"]) // len(happenings)],
                "place": next(places, ""),
                "day": f"{began:%A}",
                "figure": str(rng.randrange(12, 90)),
            }
            for count in range(n_reports):
                published = began + timedelta(days=REPORTED_FOR * rng.random() ** 2)
                yield {
                    "id": f"story{number}-{age}-{count}",
                    "published": published.isoformat(timespec="seconds"),
                    "source": rng.choice(NEWS["sources"]),
                    "title": _fill(rng, rng.choice(titles), slots),
                    "text": _fill(rng, " ".join([opening, *rng.sample(story["lines"], 3)]), slots),
                }


def _happenings(rng: Random, story: Mapping[str, Any]) -> Iterator[tuple[datetime, int]]:
    """When each began, and its number of reports. All of them fall within its slice."""
    for index, volume in enumerate(story["volume"]):
        n_happenings = max(round(volume / story["reports"]), min(volume, 1))
        for turn in range(n_happenings):
            day = 10 * index + (10 - REPORTED_FOR) * (turn + 0.5 + rng.random() / 2) / n_happenings
            yield FIRST_DAY + timedelta(days=day), len(range(turn, volume, n_happenings))


def objects() -> Iterator[Row]:
    for domain, plan in REVIEWS["domains"].items():
        for name in plan["items"]:
            yield {"id": _slug(name), "name": name, "domain": domain}


def reviews(seed: int = 0) -> Iterator[Row]:
    rng = Random(seed)
    for domain, plan in REVIEWS["domains"].items():
        for number in range(plan["reviews"]):
            yield {"id": f"{domain}-{number}", "domain": domain} | _review(rng, plan)


def with_defect(reviewed: list[Row]) -> list[Row]:
    """One item's latest reviews each tell of a new fault, in words of their own."""
    own = [review for review in reviewed if review.get("item") == _slug(DEFECT["item"])]
    latest = sorted(own, key=lambda review: review["published"], reverse=True)
    for review, line in zip(latest, DEFECT["lines"], strict=False):
        review["text"] += f" {line}"
    return reviewed


def _review(rng: Random, plan: Mapping[str, Any]) -> Row:
    name, faults = rng.choice(list(plan["items"].items()))
    weights = plan["weights"]
    liked = {a: rng.random() < (0.25 if a in faults else 0.8) for a in rng.sample(list(weights), 4)}
    clauses = [
        (_fill(rng, rng.choice(REVIEWS["aspects"][aspect]["good" if good else "bad"])), good)
        for aspect, good in liked.items()
    ]
    balance = sum(weights[a] * (1 if good else -1) for a, good in liked.items())
    rating = min(5, max(1, round(3 + 3 * balance / sum(weights.values()) + rng.gauss(0, 0.3))))
    mood = "good" if rating > 3 else "bad" if rating < 3 else "mixed"
    review: Row = {
        "rating": rating,
        "title": rng.choice(REVIEWS["titles"][mood]),
        "published": (FIRST_DAY - timedelta(rng.randrange(365))).date().isoformat(),
    }
    if rng.random() < 0.15:
        clause, good = clauses.pop()
        review["pros" if good else "cons"] = _sentence(clause)
    (first, first_good), (second, second_good), *rest = clauses
    joined = f"{first}, but {second}" if first_good != second_good else f"{first}. {_upper(second)}"
    sentences = [joined, *(clause for clause, _ in rest)]
    if rng.random() < 0.1:  # left for the matcher
        sentences.insert(0, f"We chose the {name}")
    else:
        review["item"] = _slug(name)
    return review | {"text": " ".join(map(_sentence, sentences))}


def _fill(rng: Random, template: str, slots: Mapping[str, str] | None = None) -> str:
    def choose(slot: re.Match[str]) -> str:
        if slot[1] == "n":
            return str(rng.randrange(12, 90))
        return (slots or {}).get(slot[1]) or rng.choice(slot[1].split("|"))

    return re.sub(r"\{(.*?)\}", choose, template)


def _upper(clause: str) -> str:
    return clause[0].upper() + clause[1:]


def _sentence(clause: str) -> str:
    return f"{_upper(clause)}."


def _slug(name: str) -> str:
    return name.lower().replace(" ", "-")
