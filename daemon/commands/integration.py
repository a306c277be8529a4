"""Commands that line ordinary opinions up with an expert's text."""

import json
from typing import TYPE_CHECKING, Annotated

from topicloom.daemon.commands.command import Help, query
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render.integration import as_markdown, as_rows
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import find_domain
from topicloom.models.integration.method import METHODS
from topicloom.models.integration.types import Integration

if TYPE_CHECKING:
    from topicloom.models.integration.problem import Public

MAX_EXTRA = 50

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
    ) -> Integration | str:
        """Line opinions up with an expert's aspects: what agrees, what adds, and what is new."""
        from topicloom.models.integration.expert import read_expert
        from topicloom.models.integration.summary import integrate

        if model not in METHODS:
            raise UsageError(f"{model!r} is not a model for this: choose {' or '.join(METHODS)}")
        segments = read_expert(expert)
        summary = integrate(
            gather(self.db, domain, item, query, news, extra), segments, extra, model
        )
        return as_markdown(summary) if markdown else summary


def gather(
    db: Database, subject: str, item: str | None, query: str | None, news: bool, extra: int
) -> "Public":
    """The sentences that these options ask for."""
    if not 0 <= extra <= MAX_EXTRA:
        raise UsageError(f"--extra must be from 0 to {MAX_EXTRA}")
    if news and item is not None:
        raise UsageError("--item goes with reviews, and not with --news")
    return _from_news(db, query or subject) if news else _from_reviews(db, subject, item, query)


def _from_news(db: Database, query: str) -> "Public":
    from topicloom.knowledge.integration import articles_about, language_of_store
    from topicloom.models.integration.problem import Public, query_lemmas
    from topicloom.models.integration.sentences import Remarks
    from topicloom.models.text.reviews import RawReview, tokenise_reviews

    language = language_of_store(db, "news")
    lemmas = query_lemmas(query, language)
    articles = articles_about(db, query)
    ids = [article.pop("id") for article in articles]
    raw = [RawReview(**a | {"tokens": a["tokens"] and json.loads(a["tokens"])}) for a in articles]
    sentences = Remarks.of(tokenise_reviews(raw, language)).retrieve(lemmas)
    if not len(sentences):
        raise NotFoundError(
            f"No article mentions {query!r}. If some are new, run `topicloom tick --flush`."
        )
    return Public(query, sentences, ids, language)


def _from_reviews(db: Database, subject: str, item: str | None, query: str | None) -> "Public":
    from topicloom.knowledge.integration import language_of_store, reviews_about
    from topicloom.knowledge.lifelong.verified import verified_links
    from topicloom.models.integration.problem import Public, query_lemmas
    from topicloom.models.integration.sentences import Remarks

    domain, language = find_domain(db, subject), language_of_store(db, "reviews")
    lemmas = set() if query is None else query_lemmas(query, language)
    reviews = reviews_about(db, domain, item, lemmas)
    sentences = Remarks.of(reviews.text)
    if lemmas:
        sentences = sentences.retrieve(lemmas)
    if not len(sentences):
        raise NotFoundError(
            f"No review of {domain} mentions {query!r}."
            if lemmas
            else f"{domain} has no sentences to read. If its reviews are new, "
            "run `topicloom tick --flush`; pruned reviews have no text."
        )
    subject = ", ".join(filter(None, (domain, item, query)))
    return Public(subject, sentences, reviews.ids, language, verified_links(db, domain).must)
