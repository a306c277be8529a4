"""Gathers the ordinary opinions that `integrate` and its evaluation compare with an expert's."""

import json
from dataclasses import replace
from functools import partial

import numpy as np

from topicloom.daemon.commands.session import Session
from topicloom.daemon.encoder import encoder_for
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge import integration as stored
from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.fits import current_fit
from topicloom.knowledge.languages import default_language
from topicloom.knowledge.lifelong.verified import verified_links
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.opinions.fitted import packed_parameters
from topicloom.knowledge.packing import unpack_arrays
from topicloom.models.core.arrays import Floats
from topicloom.models.integration.problem import Public, query_lemmas
from topicloom.models.integration.sentences import Remarks
from topicloom.models.opinions.polarity import UNTAUGHT, read_polarity
from topicloom.models.opinions.types import Parameters
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.reviews import RawReview, tokenise_reviews

MAX_EXTRA = 50


def gather(
    session: Session, subject: str, only: Filter, query: str | None, news: bool, extra: int
) -> Public:
    """The sentences that these options ask for."""
    if not 0 <= extra <= MAX_EXTRA:
        raise UsageError(f"--extra must be from 0 to {MAX_EXTRA}")
    if news and (only.item or only.stars):
        raise UsageError("--item and --stars go with reviews, and not with --news")
    db = session.db
    public = (
        _from_news(db, query or subject, only) if news else _from_reviews(db, subject, only, query)
    )
    return replace(public, encode=encoder_for(session.configured.encoder))


def _from_news(db: Database, query: str, only: Filter) -> Public:
    language, read = default_language(db, "news"), partial(_polarity, UNTAUGHT)
    lemmas = query_lemmas(query, language)
    articles = stored.articles_about(db, query, only)
    ids = [article.pop("id") for article in articles]
    raw = [RawReview(**a | {"tokens": a["tokens"] and json.loads(a["tokens"])}) for a in articles]
    text = tokenise_reviews(raw, language)
    sentences = replace(Remarks.of(text, read(text)).retrieve(lemmas), opinionated=False)
    if not len(sentences):
        raise NotFoundError(
            f"No article mentions {query!r}. If some are new, run `topicloom tick --flush`."
        )
    return Public(query, sentences, ids, language, read)


def _from_reviews(db: Database, subject: str, only: Filter, query: str | None) -> Public:
    domain, language = find_domain(db, subject), default_language(db, "reviews")
    lemmas = set() if query is None else query_lemmas(query, language)
    reviews, fit = stored.reviews_about(db, domain, only, lemmas), current_fit(db, OPINIONS, domain)
    fitted = {} if fit is None else unpack_arrays(packed_parameters(db, fit))
    read = partial(_polarity, fitted if UNTAUGHT.keys() <= fitted.keys() else UNTAUGHT)

    labelled, known = stored.stored_polarity(db, fit, reviews)
    of_labelled = np.repeat(labelled, np.diff(reviews.text.words.document_starts))
    polarity = np.zeros(len(of_labelled))
    polarity[of_labelled] = known
    if not labelled.all():
        polarity[~of_labelled] = read(reviews.text.select(np.flatnonzero(~labelled)))
    sentences = Remarks.of(reviews.text, polarity)
    sentences = sentences.retrieve(lemmas) if lemmas else sentences
    if not len(sentences):
        raise NotFoundError(
            f"No review of {domain} mentions {query!r}."
            if lemmas
            else f"No review of {domain} passes the filter."
            if only != Filter(item=only.item)
            else f"{domain} has no sentences to read. If its reviews are new, "
            "run `topicloom tick --flush`; pruned reviews have no text."
        )
    subject = ", ".join(filter(None, (domain, only.item, query)))
    return Public(
        subject, sentences, reviews.ids, language, read, must_links=verified_links(db, domain).must
    )


def _polarity(parameters: Parameters, text: ReviewText) -> Floats:
    return read_polarity(parameters, text).clauses
