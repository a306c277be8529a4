"""What people have corrected, and the stories and events that a correction can choose."""

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.finding import OFFERED, Option
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.phrasing import day
from topicloom.daemon.render.output import counted
from topicloom.knowledge.database import Row

SECTION = "News"


def news_corrections(store: Viewed, page: PageNumber = 1) -> Row:
    return {
        "moves": Listing.of(store.corrections, page),
        "names": Listing.of(store.chain_labels, page),
    }


def story_names(store: Viewed, typed: str = "", but: int | None = None) -> list[Option]:
    return [
        _option(row["id"], row["label"], row["n_articles"], row["first_slice"])
        for row in store.chains(named=typed, limit=OFFERED)
        if row["id"] != but
    ]


def event_titles(
    store: Viewed, typed: str = "", but: int | None = None, chain: int | None = None
) -> list[Option]:
    """Until something is typed, those of the story."""
    return [
        _option(row["id"], row["title"], row["n_articles"], row["first_published"])
        for row in store.events(named=typed, chain=None if typed else chain, limit=OFFERED)
        if row["id"] != but
    ]


def _option(id_: int, label: str, n_articles: int, began: str) -> Option:
    note = f"{counted(n_articles, 'article')}, from {day(began)}"
    return {"value": str(id_), "label": label, "note": note}


VIEWS = (news_corrections,)
FINDERS = (story_names, event_titles)
