"""Which of a record's columns gives which field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from topicloom.daemon.fields import FIELDS
from topicloom.daemon.intake.entries import fold_name

_DATES = (
    "publishedat publisheddate publishdate publicationdate datepublished pubdate"
    " webpublicationdate date datetime timestamp createdat created time"
)
# Per field, the folded names that exports give it, best first. Its own name always comes first.
_OTHER_NAMES = {
    "news": {
        "id": "articleid guid uuid",
        "published": _DATES,
        "title": "headline webtitle articletitle",
        "text": "body bodytext articlebody articletext fulltext maintext content article story"
        " description shortdescription abstract summary",
        "source": "publisher publication sourcename outlet",
        "url": "link weburl",
        "language": "lang",
    },
    "reviews": {
        "id": "reviewid",
        "domain": "productcategory category",
        "item": "itemid productid asin parentasin sku businessid hotelid listingid product"
        " productname hotelname",
        "rating": "overall stars starrating overallrating reviewrating reviews.rating score",
        "published": f"unixreviewtime reviewdate reviews.date {_DATES} reviewtime",
        "title": "reviewtitle reviewheadline reviews.title headline summary",
        "text": "reviewtext reviewbody reviewcontent reviews.text review body content comment"
        " comments feedback",
        "pros": "positivereview",
        "cons": "negativereview",
        "language": "lang",
    },
    "objects": {
        "id": "itemid productid asin sku businessid hotelid listingid",
        "name": "productname hotelname title",
        "domain": "productcategory",
    },
}
NAMES = {
    kind: {field: (field, *_OTHER_NAMES[kind].get(field, "").split()) for field in fields}
    for kind, fields in FIELDS.items()
}
# A record needs one field of each group.
REQUIRED = {
    "news": (("title", "text"), ("published",)),
    "reviews": (("text", "title", "pros", "cons"), ("domain",)),
    "objects": (("id",), ("name",)),
}


@dataclass(frozen=True, eq=False)
class Plan:
    fields: dict[str, str]  # to columns
    unused: dict[str, str]  # columns to their folded names
    outranked: dict[str, str]  # unused columns to the field that they too are named for


NO_PLAN = Plan({}, {}, {})  # of what has no columns


def known_names(kind: str, mapping: Mapping[str, str]) -> set[str]:
    usual = {name for names in NAMES[kind].values() for name in names}
    return usual | {fold_name(column) for column in mapping.values() if column}


def plan_for(kind: str, columns: Sequence[str], mapping: Mapping[str, str]) -> Plan:
    """`mapping` overrides the usual names; a field mapped to "" is given by no column."""
    fields = {}
    free = {column: fold_name(column) for column in sorted(columns)}
    for field, wanted in mapping.items():
        matches = [c for c in columns if c == wanted] or [
            column for column in columns if wanted and fold_name(column) == fold_name(wanted)
        ]
        if matches:
            fields[field] = matches[0]
            free.pop(matches[0], None)
    for field, names in NAMES[kind].items():
        matches = [column for column, folded in free.items() if folded in names]
        if matches and field not in mapping:
            fields[field] = min(matches, key=lambda c: (c != field, names.index(free[c])))
            del free[fields[field]]
    outranked = {
        column: field
        for field in fields.keys() - mapping.keys()
        for column in sorted(free, key=lambda c: _rank(NAMES[kind][field], free[c]))
        if free[column] in NAMES[kind][field]
    }
    return Plan(fields, free, outranked)


def missing(group: tuple[str, ...], mapped: dict[str, str], plan: Plan) -> str:
    names = " or ".join(group)
    if any(name in mapped for name in group):
        return f"{names} is empty, or only a placeholder"
    remedy = "give --domain NAME, or " if group == ("domain",) else ""
    unused = ", ".join(ascii(column[:40]) for column in list(plan.unused)[:12])
    advice = f"{remedy}map a column to it, as in --map {group[0]}=COLUMN"
    return f"no {names}: {advice}" + (unused and f" (unused: {unused})")


def _rank(names: Sequence[str], name: str) -> int:
    return names.index(name) if name in names else len(names)


def is_prose(value: object) -> bool:
    """Whether a value is long enough, in words, to be what a record is about."""
    if not isinstance(value, str) or len(value) < 80:
        return False
    return value.count(" ", 0, 400) >= 10 or not value.isascii()
