"""Rankings of aspects, in and out of the store."""

import json

from topicloom.knowledge.database import Database
from topicloom.models.ranking.types import RankedAspect, Ranking, Rankings

KIND = "ranks"
COLUMNS = ", ".join(RankedAspect.__annotations__)


def domains_due(db: Database) -> list[str]:
    """Those whose opinions have changed, or whose reviews may have been matched to other items."""
    return db.column(
        """SELECT name FROM domains
        LEFT JOIN fits AS said ON said.current AND said.kind = 'opinions' AND said.target = name
        LEFT JOIN fits AS own ON own.current AND own.kind = ? AND own.target = name
        LEFT JOIN rankings ON fit = own.id
        WHERE NOT frozen AND (
            said.id IS NOT opinions_fit
            OR own.id < (SELECT id FROM fits WHERE current AND kind = 'matcher')
        ) ORDER BY name""",
        KIND,
    )


def save_rankings(db: Database, opinions_fit: int, fit: int, rankings: Rankings) -> None:
    left_out = json.dumps(rankings.left_out)
    db.run("INSERT INTO rankings VALUES (?, ?, ?, ?)", fit, opinions_fit, rankings.basis, left_out)
    db.executemany(
        f"INSERT INTO ranked_aspects (fit, item, n_reviews, {COLUMNS}) VALUES (?{', ?' * 12})",
        (
            (fit, item, ranking.reviews, *line.values())
            for item, ranking in (rankings.items | {"": rankings.domain}).items()
            for line in ranking.lines
        ),
    )


def stored_rankings(db: Database, fit: int, item: str | None) -> Rankings:
    """With only the item's ranking, or else only the domain's."""
    ((basis, left_out),) = db.execute("SELECT basis, left_out FROM rankings WHERE fit = ?", [fit])
    where = "FROM ranked_aspects WHERE fit = ? AND item = ?"
    ranking = Ranking(
        db.value(f"SELECT n_reviews {where} LIMIT 1", fit, item or "") or 0,
        db.rows_of(RankedAspect, f"SELECT {COLUMNS} {where} ORDER BY rank", fit, item or ""),
    )
    return Rankings(basis, ranking, {item: ranking} if item else {}, json.loads(left_out))
