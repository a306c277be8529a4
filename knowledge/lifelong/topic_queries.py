"""Queries about domains and their topics."""

import json
from collections import defaultdict
from typing import Annotated

from topicloom.daemon.commands.command import Commands, DomainName, Help, Limit, Offset, query
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import find_domain

NEAREST_SHOWN = 5


class TopicQueries(Commands):
    @query("domains")
    def domains(self, *, limit: Limit = None, offset: Offset = 0) -> list[Row]:
        """List the review domains, and how much knowledge went into each one's topics."""
        return self.db.rows(
            """SELECT name, state, n_reviews, json_array_length(shares) AS topics, model,
                iif(fit, (SELECT count(*) FROM fit_sources WHERE fit = topic_fits.fit), NULL)
                    AS earlier_domains,
                must_links, cannot_links,
                strftime('%Y-%m-%dT%H:%M:%SZ', fitted_at, 'unixepoch') AS fitted_at
            FROM domains LEFT JOIN topic_fits ON domain = name AND active
            LEFT JOIN fits ON fits.id = fit ORDER BY folded LIMIT ifnull(?, -1) OFFSET ?""",
            limit,
            offset,
        )

    @query("topics")
    def topics(
        self,
        domain: DomainName,
        *,
        words: Annotated[int, Help("Words to list for each topic, up to 30")] = 10,
        compare: Annotated[bool, Help("Set plain LDA's nearest topic beside each")] = False,
    ) -> Row:
        """Show a domain's topics, and how many earlier domains and links helped."""
        if words < 1:
            raise UsageError("--words must be at least 1")
        name = find_domain(self.db, domain)
        fit = self.db.row(
            """SELECT domain, model, n_records AS reviews, knowledge_version,
                (SELECT count(*) FROM fit_sources WHERE fit = topic_fits.fit) AS earlier_domains,
                must_links, cannot_links, rejected_links, shares
            FROM topic_fits JOIN fits ON id = fit WHERE domain = ? AND active""",
            name,
        )
        plain = _plain_topics(self.db, name)
        if fit is None:
            if not plain or self.db.value("SELECT n_reviews FROM domains WHERE name = ?", name):
                raise NotFoundError(
                    f"Nothing is fitted yet for {name!r}. With reviews in it, run "
                    "`topicloom tick --flush`."
                )
            rows = [{"topic": i, "words": topic[:words]} for i, topic in enumerate(plain)]
            return {"domain": name, "model": "imported", "topics": rows}
        listed = defaultdict(list)
        for topic, word in self.db.execute(
            "SELECT topic, word FROM domain_topic_words WHERE domain = ? ORDER BY topic, rank",
            [name],
        ):
            listed[topic].append(word)
        rows = [
            {"topic": topic, "share": share, "words": listed[topic][:words]}
            for topic, share in enumerate(json.loads(fit.pop("shares")))
        ]
        if compare:
            for row, partner in zip(rows, _partners(list(listed.values()), plain), strict=True):
                row["without_knowledge"] = partner[:words]
        nearest = self.db.rows(
            """SELECT source AS domain, likeness FROM domain_sources
            WHERE domain_sources.domain = ? ORDER BY likeness DESC, source LIMIT ?""",
            name,
            NEAREST_SHOWN,
        )
        return fit | {"topics": rows, "most_alike": nearest}


def _plain_topics(db: Database, domain: str) -> list[list[str]]:
    stored = db.value("SELECT topics FROM evidence WHERE domain = ? AND active", domain)
    return [[word for word, _ in topic] for topic in json.loads(stored or "[]")]


def _partners(topics: list[list[str]], others: list[list[str]]) -> list[list[str]]:
    """For each topic a different one of the others, the closest pairs first; [] if none is left."""
    ours, theirs = (
        [{word: 1 / (rank + 3) for rank, word in enumerate(words)} for words in side]
        for side in (topics, others)
    )
    pairs = sorted(
        (-sum(weight * other.get(word, 0) for word, weight in topic.items()), i, j)
        for i, topic in enumerate(ours)
        for j, other in enumerate(theirs)
    )
    partners: dict[int, int] = {}
    for _, i, j in pairs:
        if i not in partners and j not in partners.values():
            partners[i] = j
    return [others[partners[i]] if i in partners else [] for i in range(len(topics))]
