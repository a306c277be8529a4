"""Commands that line ordinary opinions up with an expert's text."""

from typing import Annotated, Unpack

from topicloom.daemon.commands.command import Help, query
from topicloom.daemon.commands.filters import ReviewFilters, filter_of
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render.integration import as_markdown, as_rows
from topicloom.errors import UsageError
from topicloom.models.integration.method import METHODS
from topicloom.models.integration.types import Integration

Subject = Annotated[str, Help("The review domain; with --news, the words to look for")]
Expert = Annotated[str, Help("The expert's text: plain, Markdown or HTML", from_file=True)]
Query = Annotated[str | None, Help("Read only the sentences most relevant to these words")]
News = Annotated[bool, Help("Read articles in place of reviews")]
Extra = Annotated[int, Help("Aspects to look for beyond the expert's")]


class IntegrationCommands(Session):
    @query("integrate", as_rows=as_rows, computes=True)
    def integrate(
        self,
        domain: Subject,
        expert: Expert,
        *,
        query: Query = None,
        news: News = False,
        extra: Extra = 5,
        model: Annotated[str, Help(" or ".join(METHODS))] = METHODS.default,
        markdown: Annotated[bool, Help("Write a report in Markdown")] = False,
        **filters: Unpack[ReviewFilters],
    ) -> Integration | str:
        """Under each of an expert's points, show what owners agree with, dispute and add."""
        from topicloom.daemon.integrating import gather
        from topicloom.models.integration.expert import read_expert
        from topicloom.models.integration.summary import integrate

        if model not in METHODS:
            raise UsageError(f"{model!r} is not a model for this: choose {' or '.join(METHODS)}")
        segments = read_expert(expert)
        public = gather(self, domain, filter_of(filters), query, news, extra)
        summary = integrate(public, segments, extra, model)
        return as_markdown(summary) if markdown else summary
