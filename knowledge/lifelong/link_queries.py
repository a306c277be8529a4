"""Queries in which links explain themselves."""

import json
from collections import defaultdict
from typing import Annotated, Literal

from topicloom.daemon.commands.command import Commands, Help, Limit, Offset, query
from topicloom.errors import NOTHING_FITTED, NotFoundError, UsageError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import find_domain

NO_LINKS = f"There are no such links. On a new store: {NOTHING_FITTED}"
DOMAINS_SHOWN = 2
SENSE_LINKS = 100  # a word's best supported must-links, which are sorted into senses

_WANTED = "(:word IS NULL OR :word IN (word_a, word_b)) AND ifnull(kind = :kind, 1)"
_OF_WORD = "(word_a = :word OR word_b = :word)"
_PAGE = "LIMIT ifnull(:limit, -1) OFFSET :offset"
_PAIRS = "(SELECT key, value ->> 0 AS kind, value ->> 1 AS a, value ->> 2 AS b FROM json_each(?))"

Topic = tuple[str, int]  # an earlier domain, and one of its topics


def _shortened(rows: list[Row], brief: bool) -> list[Row]:
    """A terminal names a few domains for each link, and CSV names all."""

    def cell(domains: list[str] | dict[str, float]) -> list[str]:
        named = [f"{d} {domains[d]}" if isinstance(domains, dict) else d for d in domains]
        left = len(named) - DOMAINS_SHOWN
        return [*named[:DOMAINS_SHOWN], f"{left} more"] if brief and left > 1 else named

    listing = ("given_by", "accepted_in", "rejected_in")
    shown = [
        name for name in (rows[0] if rows else ()) if not brief or any(r[name] != [] for r in rows)
    ]
    return [{n: cell(row[n]) if n in listing else row[n] for n in shown} for row in rows]


class LinkQueries(Commands):
    @query("links", NO_LINKS, _shortened)
    def links(
        self,
        term: Annotated[str | None, Help("Explain this word's links")] = None,
        other: Annotated[str | None, Help("Explain the one link, domain by domain")] = None,
        *,
        word: Annotated[str | None, Help("The same as giving the word first")] = None,
        domain: Annotated[str | None, Help("This domain's verdicts, with their reasons")] = None,
        kind: Annotated[Literal["must", "cannot"] | None, Help("Only this kind")] = None,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Row]:
        """List links; for a word, with their senses, who gave them and who accepted them."""
        words = [_as_stored(self.db, given) for given in (word, term, other) if given is not None]
        name = domain and find_domain(self.db, domain)
        if len(words) > 2:
            raise UsageError("give one word, or the two words of a link")
        if len(words) == 2:
            rows = _one_link(self.db, *sorted(words))
            rows = [r for r in rows if kind in (None, r["kind"]) and name in (None, r["domain"])]
            return rows[offset:][:limit]
        asked: Row = {"word": words[0] if words else None, "kind": kind, "domain": name}
        asked |= {"limit": limit, "offset": offset}
        if name:
            rows = self.db.rows(
                f"""SELECT kind, word_a, word_b, support, score, accepted, reason FROM link_checks
                WHERE domain = :domain AND {_WANTED}
                ORDER BY kind DESC, support DESC, score DESC, word_a, word_b {_PAGE}""",
                **asked,
            )
            rows = [row | {"accepted": bool(row["accepted"])} for row in rows]
        else:
            rows = self.db.rows(
                f"""SELECT kind, word_a, word_b, support, accepted, rejected
                FROM {f"link_totals WHERE {_OF_WORD} AND" if words else "links WHERE"}
                    {"kind = :kind" if kind else "1"}
                ORDER BY kind DESC, support DESC, word_a, word_b {_PAGE}""",
                **asked,
            )
        if words:
            _explain(self.db, words[0], rows, everywhere=not name)
        return rows

    @query("links rules", "No link is pinned or vetoed.")
    def link_rules(self, *, limit: Limit = None, offset: Offset = 0) -> list[Row]:
        """List the pins and vetoes. One with no domain holds everywhere."""
        return self.db.rows(
            f"""SELECT rule, kind, word_a, word_b, domain FROM link_rules
            ORDER BY word_a, word_b, domain, kind DESC {_PAGE}""",
            limit=limit,
            offset=offset,
        )


def _as_stored(db: Database, given: str) -> str:
    """The word as typed or in lower case, whichever has links."""
    for word in (given, given.strip().lower()):
        if db.value(f"SELECT 1 FROM link_totals WHERE {_OF_WORD} LIMIT 1", word=word):
            return word
    if db.value("SELECT 1 FROM link_totals LIMIT 1"):
        raise NotFoundError(
            f"No link has the word {given!r}. Links join dictionary forms, such as 'battery'."
        )
    return given


def _explain(db: Database, word: str, rows: list[Row], *, everywhere: bool) -> None:
    links = [(row["kind"], row["word_a"], row["word_b"]) for row in rows]
    strongest = db.execute(
        f"""SELECT kind, word_a, word_b FROM link_totals WHERE {_OF_WORD} AND +kind = 'must'
        ORDER BY givers DESC, word_a, word_b LIMIT {SENSE_LINKS}""",
        {"word": word},
    ).fetchall()
    givers = _givers(db, list(dict.fromkeys(strongest + links)))
    senses = _senses({a if b == word else b: givers[kind, a, b] for kind, a, b in strongest})
    for row, (kind, a, b) in zip(rows, links, strict=True):
        row["sense"] = senses.get(a if b == word else b) if kind == "must" else None
        row["given_by"] = sorted({domain for domain, _ in givers[kind, a, b]})
    if not everywhere:
        return
    for row, link in zip(rows, links, strict=True):
        del row["accepted"], row["rejected"]
        row |= {"accepted_in": {}, "rejected_in": {}, "rules": _rules(db, *link)}
    for place, domain, accepted, score in db.execute(
        f"""SELECT asked.key, domain, accepted, score FROM {_PAIRS} AS asked
        CROSS JOIN topic_fits CROSS JOIN fit_links AS link
        WHERE active AND (link.fit, link.kind, word_a, word_b) = (topic_fits.fit, asked.kind, a, b)
        ORDER BY asked.key, domain""",
        [json.dumps(links)],
    ):
        rows[place]["accepted_in" if accepted else "rejected_in"][domain] = round(score, 2)


def _givers(db: Database, links: list[tuple[str, str, str]]) -> dict[tuple[str, ...], set[Topic]]:
    """The topics that gave each must-link."""
    givers: dict[tuple[str, ...], set[Topic]] = defaultdict(set)
    for a, b, domain, topic in db.execute(
        f"""SELECT word_a, word_b, domain, topic FROM {_PAIRS}
        CROSS JOIN evidence INDEXED BY active_evidence CROSS JOIN evidence_links
        WHERE active AND (evidence, word_a, word_b) = (evidence.id, a, b)""",
        [json.dumps([link for link in links if link[0] == "must"])],
    ):
        givers["must", a, b].add((domain, topic))
    return givers


def _senses(topics_of: dict[str, set[Topic]]) -> dict[str, str]:
    """Partners that came from the same topics share a sense, named after its best supported."""
    founders: dict[str, set[Topic]] = {}
    senses = {}
    for partner, topics in topics_of.items():
        if topics:
            nearest = max(founders, key=lambda name: len(founders[name] & topics), default=None)
            if nearest is None or len(founders[nearest] & topics) < len(topics) / 2:
                nearest, founders[partner] = partner, topics
            senses[partner] = nearest
    return senses


def _rules(db: Database, kind: str, a: str, b: str) -> list[str]:
    return db.column(
        """SELECT rule || ifnull(' in ' || domain, ' everywhere') FROM link_rules
        WHERE (kind, word_a, word_b) = (?, ?, ?) ORDER BY domain""",
        kind,
        a,
        b,
    )


def _one_link(db: Database, a: str, b: str) -> list[Row]:
    """A row for each domain that gave the link, or was offered it."""
    gave = {domain for domain, _ in _givers(db, [("must", a, b)])["must", a, b]}
    checks = db.rows(
        """SELECT domain, kind, accepted, score, reason FROM topic_fits CROSS JOIN fit_links
        USING (fit) WHERE active AND kind IN ('must', 'cannot') AND word_a = ? AND word_b = ?""",
        a,
        b,
    )
    unchecked: Row = {"accepted": None, "score": None, "reason": None}
    rows = {(name, "must"): unchecked for name in gave}
    for check in checks:
        rows[check.pop("domain"), check.pop("kind")] = check | {"accepted": bool(check["accepted"])}
    return [
        {"domain": name, "kind": kind, "gave": kind == "must" and name in gave}
        | {column: verdict[column] for column in unchecked}
        for (name, kind), verdict in sorted(rows.items())
    ]
