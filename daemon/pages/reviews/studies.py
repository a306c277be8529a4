"""The order in which reviews speak of aspects, and what they say to an expert."""

from topicloom.daemon.commands.filters import ReviewFilters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.graphs import transition_graph
from topicloom.daemon.pages.reviews.frame import frame
from topicloom.daemon.render.integration import as_rows
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Row

SECTION = "Reviews"


def transitions(store: Viewed, domain: str) -> Row:
    turns = store.transitions(domain)
    return frame(store, domain, {}) | {"turns": turns, "graph": transition_graph(turns)}


def integrate(
    store: Viewed, domain: str, filters: ReviewFilters, expert: str = "", extra: int = 5
) -> Row:
    summary, problem = None, None
    if expert:
        try:
            summary = store.integrate(domain, expert, extra=extra, **filters)
        except (UsageError, NotFoundError) as error:  # the form stays, with what was pasted
            problem = str(error)
    return frame(store, domain, filters) | {
        "expert": expert,
        "extra": extra,
        "summary": summary,
        "problem": problem,
        "opinions": lambda: as_rows(summary, False) if isinstance(summary, dict) else None,
    }


VIEWS = (transitions, integrate)
