"""Which of an event's headlines names it. Queries show headlines too, so this needs no NumPy."""

from topicloom.models.news.params import EVENTS
from topicloom.models.text.en.headlines import ASIDE, NO_REPORT
from topicloom.models.text.markup import plain_text

LONGEST_OPENING = 160  # characters


def headline(title: str | None, opening: str | None) -> str:
    """An article with no title is known by how its text begins."""
    shown = " ".join(plain_text(title or opening or "").split())
    return shown if title or len(shown) <= LONGEST_OPENING else shown[: LONGEST_OPENING - 1] + "…"


def is_report(title: str | None) -> bool:
    """A call for readers' stories, a live page or a round-up may be typical, but names nothing.

    >>> is_report("Tell us how the strike affects you"), is_report("Unions tell us little")
    (False, True)
    """
    return bool(title and not NO_REPORT.search(title))


def title_worth(title: str, centrality: float, days_off: float) -> float:
    """How well a title would name its event: best if typical, timely, and a plain statement."""
    return float(centrality * EVENTS.aside ** len(ASIDE.findall(title)) * EVENTS.daily**days_off)
