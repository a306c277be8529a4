"""Commands that rank aspects."""

from typing import Annotated

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import DomainName, Help, query
from topicloom.daemon.commands.session import Session
from topicloom.errors import NotFoundError
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.fits import current_fit
from topicloom.knowledge.ranking.ranks import KIND, stored_rankings
from topicloom.models.ranking.types import Basis, RankedAspect, Ranking, Rankings

Phrases = Annotated[bool, Help("Take noun phrases for aspects, found now in the reviews")]


class Ranks(TypedDict):
    domain: str
    item: str | None
    note: str | None
    reviews: int
    basis: Basis
    left_out: list[str]
    aspects: list[RankedAspect]


def _note(lines: list[RankedAspect], basis: Basis) -> str | None:
    if not lines:
        return "The reviews speak of no aspect yet."
    notes = []
    if basis == "text":
        notes.append("There are no ratings, or too few that differ, so this ranks by text alone.")
    if not any(aspect["low"] for aspect in lines):
        notes.append("The reviews do not yet show that any of these aspects matters.")
    return " ".join(notes) or None


class RankingCommands(Session):
    @query("rank")
    def rank(
        self,
        domain: DomainName,
        *,
        item: Annotated[str | None, Help("Rank for this item alone")] = None,
        phrases: Phrases = False,
    ) -> Ranks:
        """Aspects by their weight in the rating, against satisfaction: what to fix first."""
        domain, item = find_domain(self.db, domain), item or None
        if phrases:
            ranked = self._rank_phrases(domain, item)
        elif fit := current_fit(self.db, KIND, domain):
            ranked = stored_rankings(self.db, fit, item)
        else:
            raise NotFoundError(f"{domain} is not fitted yet. Run `topicloom tick --flush`.")
        ranking = ranked.items.get(item, Ranking(0, [])) if item else ranked.domain
        if item and not ranking.lines:
            raise NotFoundError(
                f"{item!r} has no ranks of its own: that takes five reviews of it at {domain}'s "
                "last fit. `topicloom items` lists the items."
            )
        return {
            "domain": domain,
            "item": item,
            "note": _note(ranking.lines, ranked.basis),
            "reviews": ranking.reviews,
            "basis": ranked.basis,
            "left_out": list(ranked.left_out),
            "aspects": ranking.lines,
        }

    def _rank_phrases(self, domain: str, item: str | None) -> Rankings:
        from topicloom.knowledge.integration import reviews_about
        from topicloom.knowledge.ranking.inputs import load_text
        from topicloom.models.ranking.by_phrase import phrase_opinions
        from topicloom.models.ranking.ranks import rank_aspects

        reviews = load_text(self.db, domain)
        own = set(reviews_about(self.db, domain, item).ids if item else ())
        items = [item if review in own else None for review in reviews.ids]
        return rank_aspects(*phrase_opinions(reviews.text, reviews.ratings), items)
