"""Commands that line ordinary opinions up with an expert's text."""

from typing import Annotated

from topicloom.daemon.commands.command import Help, query
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render.integration import as_markdown, as_rows
from topicloom.errors import UsageError
from topicloom.knowledge.database import Row
from topicloom.models.integration.method import METHODS

Subject = Annotated[str, Help("The review domain; with --news, the words to look for")]
Expert = Annotated[
    str, Help("The expert's text: a heading or paragraph per aspect", from_file=True)
]
Item = Annotated[str | None, Help("Read only this item's reviews")]
Query = Annotated[str | None, Help("Read only the sentences most relevant to these words")]
News = Annotated[bool, Help("Read articles in place of reviews")]
Extra = Annotated[int, Help("Aspects to look for beyond the expert's")]


class IntegrationCommands(Session):
    @query("integrate", as_rows=as_rows)
    def integrate(
        self,
        domain: Subject,
        expert: Expert,
        *,
        item: Item = None,
        query: Query = None,
        news: News = False,
        extra: Extra = 5,
        model: Annotated[str, Help(" or ".join(METHODS))] = METHODS.default,
        markdown: Annotated[bool, Help("Write a report in Markdown")] = False,
    ) -> Row | str:
        """Line opinions up with an expert's aspects: what agrees, what adds, and what is new."""
        from topicloom.daemon.integration import Source, integrate

        if model not in METHODS:
            raise UsageError(f"{model!r} is not a model for this: choose {' or '.join(METHODS)}")
        summary = integrate(self.db, Source(domain, item, query, news), expert, extra, model)
        return as_markdown(summary) if markdown else summary
