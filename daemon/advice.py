"""Advice for any cut of a domain. `rank` answers with it, and the ranking stage stores it."""

from topicloom.knowledge.opinions.cuts import Cut
from topicloom.models.ranking.advice import advise, rank_themes
from topicloom.models.ranking.types import Ranking, Weighing


def rankings(cut: Cut, weighing: Weighing, *, phrases: bool = False) -> dict[str, Ranking]:
    """By group: the stored weights, set against the reviews as they are now."""
    said = cut.themes(by_text=weighing.basis == "text")
    if phrases:
        return {group: rank_themes(its.themes, its.reviews) for group, its in said.items()}
    return {
        group: advise(
            weighing.of(group if cut.by == "item" else cut.only.item),
            totals.named(cut.current.names),
            said[group].themes,
            totals.reviews,
        )
        for group, totals in cut.totals().items()
    }
