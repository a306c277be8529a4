"""Commands that rank aspects."""

from typing import Annotated, Unpack

from topicloom.daemon.advice import rankings
from topicloom.daemon.commands.command import DomainName, Help, query
from topicloom.daemon.commands.cuts import Top, cut_of
from topicloom.daemon.commands.filters import By, ReviewFilters
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render.opinions import rank_tables
from topicloom.errors import NotFoundError
from topicloom.knowledge.opinions.cuts import ALL
from topicloom.knowledge.opinions.results import GroupRanks, Ranks, in_group
from topicloom.knowledge.ranking.ranks import stored_weighing
from topicloom.models.core.praise import too_few
from topicloom.models.ranking.types import Basis, Ranking


class RankingCommands(Session):
    @query("rank", as_rows=rank_tables)
    def rank(
        self,
        domain: DomainName,
        *,
        phrases: Annotated[bool, Help("Rank the themes, in place of the aspects")] = False,
        by: By = None,
        top: Top = None,
        **filters: Unpack[ReviewFilters],
    ) -> Ranks:
        """Aspects by their weight in the rating, against satisfaction: what to fix first."""
        cut = cut_of(self.db, domain, filters)
        grouped = cut_of(self.db, domain, filters, by, top)
        items = grouped.groups if grouped.by == "item" else [cut.only.item or ""]
        weighing = stored_weighing(cut.current, *items)
        if weighing is None:
            name = cut.current.domain
            raise NotFoundError(f"{name} is not fitted yet. Run `topicloom tick --flush`.")
        whole = rankings(cut, weighing, phrases=phrases).get(ALL, Ranking(0, [], None))
        found: Ranks = {
            "domain": cut.current.domain,
            "item": cut.only.item,
            "basis": weighing.basis,
            "left_out": [] if phrases else list(weighing.left_out),
            **_described(ALL, whole, weighing.basis),  # type: ignore[typeddict-item]
        }
        if by:
            groups = rankings(grouped, weighing, phrases=phrases)
            found["groups"] = [_described(*each, weighing.basis) for each in groups.items()]
        return found


def _described(group: str, ranking: Ranking, basis: Basis) -> GroupRanks:
    return {
        **in_group(group),
        "note": too_few(ranking.reviews) or _doubts(ranking, basis),
        "reviews": ranking.reviews,
        "fix_first": ranking.fix_first,
        "aspects": ranking.lines,
    }


def _doubts(ranking: Ranking, basis: Basis) -> str | None:
    if not ranking.lines:
        return "There is nothing to rank yet. If work is still due, run `topicloom tick --flush`."
    notes = []
    if basis == "text":
        notes.append("There are no ratings, or too few that differ, so this ranks by text alone.")
    if not any(line["low"] for line in ranking.lines):
        notes.append("The reviews do not yet show which of these matters most.")
    return " ".join(notes) or None
