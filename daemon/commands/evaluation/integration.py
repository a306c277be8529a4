"""The command that scores ways of integrating opinions."""

from pathlib import Path
from typing import Annotated

from topicloom.daemon.commands.command import Help, local
from topicloom.daemon.commands.integration import Expert, Extra, Item, News, Query, Subject
from topicloom.daemon.commands.session import Session
from topicloom.knowledge.database import Row


class IntegrationStudies(Session):
    @local("evaluate integration")
    def evaluate_integration(
        self,
        domain: Subject,
        expert: Expert,
        labels: Annotated[Path, Help("A table with columns text, aspect, and maybe similar")],
        *,
        item: Item = None,
        query: Query = None,
        news: News = False,
        extra: Extra = 5,
    ) -> list[Row]:
        """Score each model on telling extra aspects, aligning, and picking the similar opinion."""
        from topicloom.daemon.integration import Source, evaluate

        with self.db.snapshot():
            return evaluate(self.db, Source(domain, item, query, news), expert, extra, labels)
