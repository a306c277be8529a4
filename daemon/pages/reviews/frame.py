"""What every view of a domain shows around its own part, and how its links narrow the filter."""

from functools import partial

from topicloom.daemon.commands.filters import ReviewFilters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.models.core.praise import LEAST_REVIEWS


def frame(store: Viewed, domain: str, filters: ReviewFilters, by: str | None = None) -> Row:
    """`domain` stays as it was typed, since links keep the filter only within one spelling."""
    current, item = CurrentOpinions.of(store.db, domain), filters.get("item")
    return {
        "domain": domain,
        "domain_name": current.domain,
        "aspect_names": sorted(current.names, key=str.casefold),
        "item_name": item and (current.item_name(item) or item),
        "by": by,
        "least_reviews": LEAST_REVIEWS,
        "narrowed": partial(narrowed, filters),
    }


def narrowed(filters: ReviewFilters, *groups: tuple[str, str]) -> Row:
    """What a link must change of the address, to keep only these values of these fields.

    >>> narrowed({"where": ["Brand=A", "size=7"]}, ("brand", "B"), ("stars", "5"))
    {'by': None, 'stars': '5', 'where': ['size=7', 'brand=B']}
    """
    changed: Row = {"by": None}
    where = list(filters.get("where") or ())
    for field, value in groups:
        name = field.lower()
        if name in ("item", "stars"):
            changed[name] = value
            continue
        where = [pair for pair in where if pair.partition("=")[0].strip().lower() != name]
        where.append(f"{field}={value}")
        if name == "source":
            changed[name] = None
    return changed | {"where": where}


def without_item(filters: ReviewFilters, by: str) -> ReviewFilters:
    """A view of several items passes the chosen one on, and is not narrowed by it."""
    return filters | {"item": None} if by == "item" else filters
