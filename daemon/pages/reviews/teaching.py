"""What people have taught a domain."""

from functools import partial

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.reviews.frame import frame
from topicloom.knowledge.database import Row

SECTION = "Reviews"


def corrections(store: Viewed, domain: str, page: PageNumber = 1) -> Row:
    return frame(store, domain, {}) | {
        "pending": store.aspects(domain, words=0, quotes=0)["pending"],
        "corrections": store.aspect_corrections(domain),
        "page": Listing.of(partial(store.examples, domain), page),
        "seeds": store.seeds_show(domain),
    }


VIEWS = (corrections,)
