"""Stories as groups of bands, on one axis of slices."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.bands import Axis, Band
from topicloom.daemon.pages.paging import Listing
from topicloom.daemon.render.news import timeline_table
from topicloom.daemon.render.output import Table
from topicloom.knowledge.news.results import Chain, Slice, Volume

Kind = Literal["fresh", "long", "short", "perennial", "incoherent"]
Sort = Literal["size", "rise"]

KINDS: dict[Kind, tuple[str, str, int]] = {  # its heading, what it holds, and bands at first
    "fresh": ("New and rising", "As the period ends, strongest first", 6),
    "long": ("Long-running issues", "Followed through four slices or more", 12),
    "short": ("Short events", "Over within three slices", 10),
    "perennial": ("Perennial subjects", "In nearly every slice", 8),
    "incoherent": ("Incoherent", "Brief, and their words seldom occur together", 3),
}


class Shelf(NamedTuple):
    """The stories under one heading."""

    heading: str
    about: str
    page: Listing[Chain]
    total: int
    kind: Kind | None = None

    @classmethod
    def of(cls, heading: str, about: str, chains: list[Chain], page: int = 1) -> Self:
        return cls(heading, about, Listing.among(chains, page), len(chains))


def by_kind(chains: list[Chain], only: Kind | None, page: int) -> list[Shelf]:
    """Those that are new or rising come first; the rest of them stay with their kind."""
    fresh = sorted((row for row in chains if _rise(row) > 0), key=_rise, reverse=True)
    shelves, shown = [], set[int]()
    for kind in [only] if only else KINDS:
        heading, about, size = KINDS[kind]
        members = fresh if kind == "fresh" else [c for c in chains if c["kind"].startswith(kind)]
        rest = [row for row in members if row["id"] not in shown]
        listed = Listing.among(rest, page) if only else Listing.among(rest, 1, size)
        shown |= {row["id"] for row in listed.rows}
        shelves.append(Shelf(heading, about, listed, len(members), kind))
    return shelves


def in_order(chains: list[Chain], sort: Sort, page: int) -> Shelf:
    if sort == "size":
        return Shelf.of("Largest first", "By their articles in the period", chains, page)
    about = "As the period ends. Those with no clear change follow by size, and the fading are last"
    return Shelf.of("Rising first", about, sorted(chains, key=_rise, reverse=True), page)


def matching(chains: list[Chain]) -> Shelf:
    about = "Those with the most matches. A band is the whole story, and not only its matches"
    return Shelf.of("Stories", about, chains)


def _rise(chain: Chain) -> float:
    strength = chain["change"]["strength"] if chain["change"] else 0
    return -strength if chain["trend"] == "fading" else strength


@dataclass(frozen=True)
class Drawing:
    axis: Axis
    shelves: list[Shelf]
    bands: dict[int, Band]  # by story, from the top down
    most: int  # articles of one story in one slice

    @classmethod
    def of(
        cls, store: Viewed, shelves: list[Shelf], slices: Sequence[Slice], filters: Filters
    ) -> Self:
        shelves, axis = [shelf for shelf in shelves if shelf.page.rows], Axis.of(slices)
        ids = [row["id"] for shelf in shelves for row in shelf.page.rows]
        drawn = store.timeline(chain=ids, **filters)["chains"] if ids else []
        volumes: dict[int, list[Volume]] = {row["id"]: row["volumes"] for row in drawn}
        most = max([1, *(row["n_articles"] for rows in volumes.values() for row in rows)])
        bands = {id_: Band.of(rows, axis, most) for id_, rows in volumes.items()}
        return cls(axis, shelves, bands, most)

    def stories(self) -> list[Chain]:
        """Those that are drawn; or, under a single heading, those of all its pages."""
        if len(self.shelves) == 1:
            return self.shelves[0].page.whole()
        return [row for shelf in self.shelves for row in shelf.page.rows]

    def volumes(self, store: Viewed, filters: Filters) -> Table | str:
        """A row for each of those stories and each of its slices."""
        ids = [row["id"] for row in self.stories()]
        return timeline_table(store.timeline(chain=ids, **filters), brief=False) if ids else []
