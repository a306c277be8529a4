"""Rankings of aspects, in and out of the store."""

import json
from collections import defaultdict
from collections.abc import Mapping

from topicloom.knowledge.database import Database
from topicloom.knowledge.fits import current_fit
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.models.ranking.types import AspectWeight, RankedAspect, Ranking, Weighing

KIND = "ranks"
_COLUMNS = ("fit", "item", "n_reviews", "weight", *RankedAspect.__annotations__)
_STALE = 0.005  # the share of a domain that may change before it is weighed again


def domains_due(db: Database) -> list[str]:
    """Those whose opinions were fitted or have grown, or whose reviews may have new items."""
    return db.column(
        """SELECT name FROM domains
        LEFT JOIN fits AS said ON said.current AND said.kind = 'opinions' AND said.target = name
        LEFT JOIN theme_searches AS searched ON searched.fit = said.id
        LEFT JOIN fits AS own ON own.current AND own.kind = ? AND own.target = name
        LEFT JOIN rankings ON rankings.fit = own.id
        WHERE NOT frozen AND (
            said.id IS NOT opinions_fit
            OR searched.changes - own.changes > ? * own.n_records
            OR own.id < (SELECT id FROM fits WHERE current AND kind = 'matcher')
        ) ORDER BY name""",
        KIND,
        _STALE,
    )


def save_rankings(
    db: Database, fit: int, opinions_fit: int, weighing: Weighing, rankings: Mapping[str, Ranking]
) -> None:
    """`rankings` are by item, as the weights are, and are what the SQL views show."""
    left_out = json.dumps(weighing.left_out)
    db.run("INSERT INTO rankings VALUES (?, ?, ?, ?)", fit, opinions_fit, weighing.basis, left_out)
    db.executemany(
        f"INSERT INTO ranked_aspects ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})",
        (
            {"fit": fit, "item": item, "n_reviews": ranking.reviews, "weight": own.weight, **line}
            for item, ranking in rankings.items()
            for own, line in zip(weighing.of(item), ranking.lines, strict=True)
        ),
    )


def stored_weighing(current: CurrentOpinions, *items: str | None) -> Weighing | None:
    """With the weights of the domain and of those items. None if it has not been ranked."""
    db = current.db
    if (fit := current_fit(db, KIND, current.domain)) is None:
        return None
    ((basis, left_out),) = db.execute("SELECT basis, left_out FROM rankings WHERE fit = ?", [fit])
    weights = defaultdict(list)
    for its, *weight in db.execute(
        f"""SELECT item, {", ".join(AspectWeight._fields)} FROM ranked_aspects
        WHERE fit = ? AND item IN (SELECT value FROM json_each(?)) ORDER BY item, rank""",
        [fit, json.dumps(["", *items])],
    ):
        if weight[0] in current.names:  # which a fit may have changed a moment ago
            weights[its].append(AspectWeight(*weight))
    return Weighing(basis, dict(weights), json.loads(left_out))
