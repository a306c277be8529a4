"""Nested results about opinions, as flat tables."""

from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions.results import Tally

_ROLES = ("words", "praise", "complaint", "sentiment", "from_knowledge")


def aspect_tables(result: Row, brief: bool) -> Row:
    """For a terminal: figures, words and quotations apart, each table narrow enough to read."""
    aspects = [{k: v for k, v in row.items() if k != "quotes"} for row in result["aspects"]]
    if not brief:
        return result | {"aspects": aspects}
    shown = [role for role in _ROLES if any(row[role] for row in aspects)]
    return result | {
        "aspects": [{k: v for k, v in row.items() if k not in _ROLES} for row in aspects],
        "words": [{k: row[k] for k in ("aspect", *shown)} for row in aspects],
        "quotations": [
            {"aspect": row["aspect"]} | {k: quote[k] for k in ("side", "text", "review_id")}
            for row in result["aspects"]
            for quote in row["quotes"]
        ],
    }


def comparison_tables(result: Row, brief: bool) -> Row:
    def figures(letter: str, side: Row) -> Row:
        names = ("mentions", "share_positive") if brief else Tally.__annotations__
        return {f"{letter}_{name}": side[name] for name in names}

    def heading(side: Row) -> str:
        name = side["item"] if side["name"] == side["item"] else f"{side['name']} ({side['item']})"
        share = "" if side["share_positive"] is None else f", {side['share_positive']:.0%} positive"
        return f"{name}, {side['reviews']} reviews{share}"

    return result | {
        "a": heading(result["a"]),
        "b": heading(result["b"]),
        "aspects": [
            {"aspect": row["aspect"], **figures("a", row["a"]), **figures("b", row["b"])}
            | {"better": row["better"]}
            for row in result["aspects"]
        ],
        "quotations": [
            {"aspect": row["aspect"]} | {k: quote[k] for k in ("item", "side", "text", "review_id")}
            for row in result["aspects"]
            for quote in row["a"]["quotes"] + row["b"]["quotes"]
        ],
    }
