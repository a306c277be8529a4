"""Domains and their topics, as queries read them."""

import json
from collections import defaultdict
from typing import NotRequired

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database
from topicloom.knowledge.paging import Page

NEAREST_SHOWN = 5
_N_SOURCES = "(SELECT count(*) FROM fit_sources WHERE fit = topic_fits.fit)"


class Domain(TypedDict):
    name: str
    state: str
    n_reviews: int
    topics: int | None
    model: str | None
    earlier_domains: int | None
    must_links: int | None
    cannot_links: int | None
    fitted_at: str | None


class DomainTopic(TypedDict):
    topic: int
    share: NotRequired[float]
    words: list[str]
    without_knowledge: NotRequired[list[str]]


class AlikeDomain(TypedDict):
    domain: str
    likeness: float


class TopicFit(TypedDict, total=False):
    """An imported domain has only `domain`, `model` and `topics`."""

    domain: str
    model: str
    reviews: int
    knowledge_version: int
    earlier_domains: int
    must_links: int
    cannot_links: int
    rejected_links: int
    topics: list[DomainTopic]
    most_alike: list[AlikeDomain]


def domains(db: Database, page: Page) -> list[Domain]:
    return db.rows_of(
        Domain,
        f"""SELECT name, state, n_reviews, json_array_length(shares) AS topics, model,
            iif(fit, {_N_SOURCES}, NULL) AS earlier_domains, must_links, cannot_links,
            strftime('%Y-%m-%dT%H:%M:%SZ', fitted_at, 'unixepoch') AS fitted_at
        FROM domains LEFT JOIN topic_fits ON domain = name AND active
        LEFT JOIN fits ON fits.id = fit ORDER BY folded LIMIT ? OFFSET ?""",
        *page,
    )


def topic_fit(db: Database, domain: str) -> TopicFit | None:
    """With all of each topic's stored words. None if there is neither a fit nor an import."""
    fits = db.rows_of(
        TopicFit,
        f"""SELECT domain, model, n_records AS reviews, knowledge_version,
            {_N_SOURCES} AS earlier_domains, must_links, cannot_links, rejected_links - (
                SELECT count(*) FROM fit_links WHERE fit = id AND reason = 'vetoed'
            ) AS rejected_links
        FROM topic_fits JOIN fits ON id = fit WHERE domain = ? AND active""",
        domain,
    )
    if not fits:
        plain = [
            DomainTopic(topic=i, words=words) for i, words in enumerate(plain_topics(db, domain))
        ]
        imported = plain and not db.value("SELECT n_reviews FROM domains WHERE name = ?", domain)
        return TopicFit(domain=domain, model="imported", topics=plain) if imported else None
    listed = defaultdict(list)
    sql = "SELECT topic, word FROM domain_topic_words WHERE domain = ? ORDER BY topic, rank"
    for topic, word in db.execute(sql, [domain]):
        listed[topic].append(word)
    shares = json.loads(
        db.value("SELECT shares FROM topic_fits WHERE domain = ? AND active", domain)
    )
    topics = [DomainTopic(topic=i, share=share, words=listed[i]) for i, share in enumerate(shares)]
    sql = f"""SELECT source AS domain, likeness FROM domain_sources WHERE domain_sources.domain = ?
        ORDER BY likeness DESC, source LIMIT {NEAREST_SHOWN}"""
    return fits[0] | TopicFit(topics=topics, most_alike=db.rows_of(AlikeDomain, sql, domain))


def plain_topics(db: Database, domain: str) -> list[list[str]]:
    """The words of the topics that were found without knowledge."""
    stored = db.value("SELECT topics FROM evidence WHERE domain = ? AND active", domain)
    return [[word for word, _ in topic] for topic in json.loads(stored or "[]")]
