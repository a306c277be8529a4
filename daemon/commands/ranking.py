"""Commands that rank aspects."""

from typing import Annotated

from topicloom.daemon.commands.command import DomainName, Help, query
from topicloom.daemon.commands.session import Session
from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Row
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.fits import current_fit
from topicloom.knowledge.ranking.ranks import KIND, stored_ranking

Phrases = Annotated[bool, Help("Take noun phrases for aspects, found now in the reviews")]


def _note(ranking: Row) -> str | None:
    if not ranking["aspects"]:
        return "The reviews speak of no aspect yet."
    notes = []
    if ranking["basis"] == "text":
        notes.append("There are no ratings, or too few that differ, so this ranks by text alone.")
    if not any(aspect["low"] for aspect in ranking["aspects"]):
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
    ) -> Row:
        """Aspects by their weight in the rating, against satisfaction: what to fix first."""
        domain, item = find_domain(self.db, domain), item or None
        if phrases:
            from topicloom.daemon.ranking import rank_phrases

            ranking = rank_phrases(self.db, domain, item)
        elif fit := current_fit(self.db, KIND, domain):
            ranking = stored_ranking(self.db, fit, item)
        else:
            raise NotFoundError(f"{domain} is not fitted yet. Run `topicloom tick --flush`.")
        if item and not ranking["aspects"]:
            raise NotFoundError(
                f"{item!r} has no ranks of its own: that takes five reviews of it at {domain}'s "
                "last fit. `topicloom items` lists the items."
            )
        return {"domain": domain, "item": item, "note": _note(ranking), **ranking}
