"""Nested results about opinions, as flat tables."""

from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions.results import Tally
from topicloom.models.core.praise import too_few

_ROLES = ("words", "praise", "complaint", "sentiment", "from_knowledge")
_SIGNS = {"positive": "praise", "negative": "complaint"}
_GROUPS = 8  # that a terminal shows side by side


def aspect_tables(result: Row, brief: bool) -> Row:
    """For a terminal: figures, words and quotations apart, each table narrow enough to read."""
    aspects = [{k: v for k, v in row.items() if k != "quotes"} for row in result["aspects"]]
    if not brief:
        return result | {"aspects": result.get("groups", aspects)}
    share = result["share_other"]
    other = share and f"{share:.0%} of clauses mention no aspect ({result['other']['mentions']:,})"
    result = result | {"other": other, "share_other": None}
    if groups := result.get("groups"):
        n_groups = len({row["group"] for row in groups})
        more = f"{_GROUPS} of {n_groups:,} groups; --csv and --json have them all"
        order = [None, *(row["aspect"] for row in aspects)]
        return result | {
            "shown": more if n_groups > _GROUPS else None,
            "aspects": None,
            "groups": _side_by_side(groups, order),
        }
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
            {"aspect": row["aspect"], "of": result[letter]["item"]}
            | {k: quote[k] for k in ("side", "text", "review_id")}
            for row in result["aspects"]
            for letter in "ab"
            for quote in row[letter]["quotes"]
        ],
    }


def _side_by_side(groups: list[Row], order: list[str | None]) -> list[Row]:
    """A column for each of the first groups, with its share of praise and number of opinions."""
    shown = list(dict.fromkeys(row["group"] for row in groups))[:_GROUPS]
    cells = {
        (row["aspect"], row["group"]): f"{row['share_positive']:.0%} of {opinions:,}"
        for row in groups
        if (opinions := row["positive"] + row["negative"])
    }
    return [
        {"praise of": aspect or "whole reviews"} | {g: cells.get((aspect, g)) for g in shown}
        for aspect in order
    ]


def theme_table(rows: list[Row], brief: bool) -> list[Row]:
    """For a terminal, each aspect's themes together: complaints, then praise."""
    if not brief:
        return rows
    places: dict[object, int] = {}
    for row in rows:
        places.setdefault(row.get("group"), len(places))
        places.setdefault((row["aspect"],), len(places))
    return [
        {k: row[k] for k in ("group", "id") if k in row}
        | {"aspect": row["aspect"] or "other", "theme": row["label"]}
        | {"side": _SIGNS[row["side"]], "reviews": row["reviews"]}
        | {"stars": None if row["effect"] is None else f"{row['effect']:+z.1f}"}
        | {"trend": row["trend"], "lately": row["lately"]}
        | ({"quotation": [quote["text"] for quote in row["quotes"]]} if row["quotes"] else {})
        for row in sorted(
            rows, key=lambda r: (places[r.get("group")], places[(r["aspect"],)], r["side"])
        )
    ]


def rank_tables(result: Row, brief: bool) -> Row:
    """A terminal gets a line for each group, and CSV a row for each group's aspect."""

    def advice(ranks: Row) -> str | None:
        first = ranks["fix_first"]
        return (
            first and f"{first['name']} ({first['reviews']:,} reviews, {first['gain']:.2f} stars)"
        )

    groups = result.get("groups")
    if not brief:
        rows = [
            {"group": each["group"], **line} for each in groups or () for line in each["aspects"]
        ]
        return result | {"aspects": rows} if groups else result
    return result | {
        "fix_first": advice(result),
        "aspects": list(map(_ranked, result["aspects"])),
        "groups": [
            {"group": each["group"], "reviews": each["reviews"], "fix_first": advice(each)}
            | {
                word: [line["aspect"] for line in each["aspects"] if line["advice"] == word]
                for word in ("fix", "keep")
            }
            | {"note": too_few(each["reviews"]) and "too few to tell"}
            for each in groups or ()
        ],
    }


def _ranked(line: Row) -> Row:
    """Narrow enough for a terminal of 80 columns."""
    low, high, satisfaction = line["low"], line["high"], line["satisfaction"]
    return {
        "aspect": line["aspect"],
        "importance": f"{line['importance']:.0%} ({100 * low:.0f}-{100 * high:.0f})",
        "praise": None if satisfaction is None else f"{(satisfaction + 1) / 2:.0%}",
        "against": line["complaints"],
        "gain": f"{line['gain']:.2f}",
        "advice": line["advice"],
        "costliest_theme": line["theme"],
    }


def mention_table(result: Row, brief: bool) -> Row | list[Row]:
    if not brief:
        rows: list[Row] = result["mentions"]
        return rows
    shown = ("day", "rating", "side", "text", "review_id", "clause")
    return result | {
        "theme": result["theme"] and result["theme"]["label"],
        "mentions": [{name: row[name] for name in shown} for row in result["mentions"]],
    }


def clause_table(result: Row | list[Row], brief: bool) -> Row | list[Row]:
    """Of many texts, a row for each clause, with the text's number from 1."""
    if not isinstance(result, list):
        return result
    return [
        {"number": number, **clause}
        for number, read in enumerate(result, 1)
        for clause in read["clauses"]
    ]
