"""A view's figures again for each value of the field that it is compared by."""

from topicloom.daemon.commands.filters import ReviewFilters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions.current import CurrentOpinions

COLUMNS, ROWS = 8, 16  # groups that are set side by side, or one under another


def aspect_groups(
    store: Viewed, domain: str, filters: ReviewFilters, by: str | None, top: int
) -> list[Row]:
    """Each group, with its `counts` by aspect. Those of its whole reviews are under None."""
    if not by:
        return []
    groups: dict[str, Row] = {}
    current = CurrentOpinions.of(store.db, domain)
    for row in store.aspects(domain, words=0, quotes=0, by=by, top=top, **filters)["groups"]:
        if (value := row["group"]) not in groups:
            name = current.item_name(value) if by == "item" else None
            groups[value] = {"value": value, "name": name or value, "counts": {}, "themes": {}}
        groups[value]["counts"][row["aspect"]] = row
    return list(groups.values())


def theme_groups(
    store: Viewed, domain: str, filters: ReviewFilters, by: str | None, theme: int | None = None
) -> list[Row]:
    """Each also has its `themes` by id: one theme, or all."""
    top = COLUMNS if theme is None else ROWS
    groups = {group["value"]: group for group in aspect_groups(store, domain, filters, by, top)}
    if groups:
        for row in store.themes(domain, theme=theme, quotes=0, by=by, top=top, **filters):
            groups[row["group"]]["themes"][row["id"]] = row
    return list(groups.values())


def aspect_rows(groups: list[Row], aspects: list[str | None]) -> list[Row]:
    """For a download."""
    return [
        group["counts"][aspect] | {"name": group["name"]}
        for group in groups
        for aspect in aspects
        if aspect in group["counts"]
    ]


def theme_rows(groups: list[Row], themes: list[int]) -> list[Row]:
    return [
        {"group": group["value"], "name": group["name"], "of_reviews": size, "theme": id_}
        | {key: group["themes"].get(id_, {}).get(key, 0) for key in ("reviews", "share")}
        for group in groups
        for size in [group["counts"][None]["mentions"]]
        for id_ in themes
    ]
