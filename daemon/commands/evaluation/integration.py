"""The command that scores ways of integrating opinions."""

from pathlib import Path
from typing import Annotated, Unpack

from topicloom.daemon.commands.command import Help, local
from topicloom.daemon.commands.filters import ReviewFilters, filter_of
from topicloom.daemon.commands.integration import Expert, Extra, News, Query, Subject
from topicloom.daemon.commands.session import Session
from topicloom.models.integration.types import IntegrationScores


class IntegrationStudies(Session):
    @local("evaluate integration")
    def evaluate_integration(
        self,
        domain: Subject,
        expert: Expert,
        labels: Annotated[Path, Help("A table with columns text, aspect, and maybe similar")],
        *,
        query: Query = None,
        news: News = False,
        extra: Extra = 5,
        **filters: Unpack[ReviewFilters],
    ) -> list[IntegrationScores]:
        """Score each model on telling extra aspects, aligning, and picking the similar opinion."""
        from topicloom.daemon.evaluation.integration import evaluate
        from topicloom.daemon.integrating import gather
        from topicloom.models.integration.expert import read_expert

        segments = read_expert(expert)
        with self.db.snapshot():
            found = gather(self, domain, filter_of(filters), query, news, extra)
        return evaluate(found, segments, extra, labels)
