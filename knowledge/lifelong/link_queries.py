"""Links, with the domains that gave them and the verdicts on them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database
from topicloom.knowledge.paging import Page
from topicloom.models.lifelong import LEADING

_OF_WORD = "(word_a = :word OR word_b = :word)"
_PAGE = "LIMIT :limit OFFSET :offset"
_PAIRS = """(SELECT key, json_extract(value, '$[0]') AS kind, json_extract(value, '$[1]') AS a,
    json_extract(value, '$[2]') AS b FROM json_each(?))"""
_TOTALS = {"aspects": "aspect_link_totals", "topics": "link_totals"}
_CHECKS = {"aspects": "aspect_links", "topics": "link_checks"}

LinkKey = tuple[str, str, str]  # its kind and its words
Giver = tuple[str, int]  # an earlier domain, and one of its topics


class ListedLink(TypedDict, total=False):
    """`accepted` counts domains or, for one domain, is its verdict. A word adds from `sense` on."""

    kind: str
    word_a: str
    word_b: str
    basis: str
    support: int
    score: float
    accepted: int | bool
    rejected: int
    reason: str
    sense: str | None
    given_by: list[str]
    accepted_in: dict[str, float]
    rejected_in: dict[str, float]
    rules: list[str]


class LinkVerdict(TypedDict):
    """A domain's part in one link. It has no verdict on one that was not offered, or is vetoed."""

    domain: str
    kind: str
    basis: str
    gave: bool
    accepted: bool | None
    score: float | None
    reason: str | None


class LinkRule(TypedDict):
    rule: str
    kind: str
    word_a: str
    word_b: str
    domain: str | None


def has_links(db: Database, word: str) -> bool:
    return any(
        db.value(f"SELECT 1 FROM {totals} WHERE {_OF_WORD} LIMIT 1", word=word)
        for totals in _TOTALS.values()
    )


def linked_words(db: Database) -> list[str]:
    ends = product(("word_a", "word_b"), _TOTALS.values())
    return db.column(" UNION ".join(f"SELECT {end} FROM {totals}" for end, totals in ends))


def links(
    db: Database, word: str | None, kind: str | None, domain: str | None, page: Page
) -> list[ListedLink]:
    """Must-links first. Each kind leads with the best supported of those between aspects' words."""
    rows: list[ListedLink] = []
    for each, basis in product([kind] if kind else ["must", "cannot"], _TOTALS):
        columns, order = "accepted, rejected", "support DESC"
        # A word's links are listed even if they are vetoed, so that the veto can be seen.
        source = f"{_TOTALS[basis]} WHERE {_OF_WORD}" if word else "links WHERE basis = :basis"
        if domain:
            columns, order = "score, accepted, reason", "support DESC, score DESC"
            source = f"{_CHECKS[basis]} WHERE domain = :domain AND accepted NOTNULL"
            source += f" AND {_OF_WORD}" if word else ""
        found = db.rows_of(
            ListedLink,
            f"""SELECT kind, word_a, word_b, :basis AS basis, support, {columns}
            FROM {source} AND {"+" if word else ""}kind = :kind
            ORDER BY {order}, word_a, word_b LIMIT :most""",
            word=word,
            kind=each,
            domain=domain,
            basis=basis,
            most=page.span.stop,
        )
        listed = set(map(key_of, rows))
        rows += (row for row in found if key_of(row) not in listed)
        if len(rows) >= page.span.stop:
            break
    rows = rows[page.span]
    return [row | {"accepted": bool(row["accepted"])} for row in rows] if domain else rows


def link_rules(db: Database, page: Page) -> list[LinkRule]:
    sql = f"""SELECT rule, kind, word_a, word_b, domain FROM link_rules
        ORDER BY word_a, word_b, domain, kind DESC {_PAGE}"""
    return db.rows_of(LinkRule, sql, **page._asdict())


def givers(db: Database, keys: list[LinkKey]) -> dict[LinkKey, set[Giver]]:
    """The topics that gave each must-link, and that each cannot-link's first word leads."""
    found: dict[LinkKey, set[Giver]] = defaultdict(set)
    for a, b, domain, topic in db.execute(
        f"""SELECT word_a, word_b, domain, topic FROM {_PAIRS}
        CROSS JOIN evidence INDEXED BY active_evidence CROSS JOIN evidence_links
        WHERE active AND (evidence, word_a, word_b) = (evidence.id, a, b)""",
        [json.dumps([key for key in dict.fromkeys(keys) if key[0] == "must"])],
    ):
        found["must", a, b].add((domain, topic))
    apart = [key for key in keys if key[0] == "cannot"]
    for domain, led in _leading_words(db, {*apart[0][1:]}.intersection(*apart)) if apart else ():
        for kind, a, b in apart:
            if led[a] and led[b] and not led[a] & led[b]:
                found[kind, a, b] |= {(domain, topic) for topic in led[a]}
    return found


def _leading_words(
    db: Database, words: Iterable[str]
) -> Iterator[tuple[str, defaultdict[str, set[int]]]]:
    """Each domain whose topics have these words, and the topics that each of its words leads."""
    quoted = list(map(json.dumps, words))
    sql = "SELECT domain, topics FROM evidence WHERE active" + " AND instr(topics, ?)" * len(quoted)
    for domain, topics in db.execute(sql, quoted):
        led = defaultdict(set)
        for number, topic in enumerate(json.loads(topics)):
            for word, _ in topic[:LEADING]:
                led[word].add(number)
        yield domain, led


def aspect_givers(db: Database, link: LinkKey) -> list[str]:
    sql = "SELECT domain FROM aspect_links WHERE (kind, word_a, word_b) = (?, ?, ?) AND gave"
    return db.column(sql, *link)


def aspects_holding(db: Database, word: str) -> dict[Giver, tuple[str, list[str]]]:
    """Each domain's aspects that have the word: their names, and their words, best first."""
    found: dict[Giver, tuple[str, list[str]]] = {}
    for domain, number, name, words in db.execute(
        """SELECT domain, aspect, name, words FROM aspect_evidence WHERE instr(words, ?)
        AND NOT hidden AND fit IS (
            SELECT id FROM fits WHERE current AND kind = 'opinions' AND target = domain)
        ORDER BY domain, aspect""",
        [json.dumps(word)],
    ):
        found[domain, number] = name, json.loads(words)
    return found


def add_verdicts(db: Database, rows: list[ListedLink]) -> None:
    """Name the domains that accepted and rejected each link, in place of their numbers."""
    for row in rows:
        del row["accepted"], row["rejected"]
        sql = """SELECT rule || ifnull(' in ' || domain, ' everywhere') FROM link_rules
            WHERE (kind, word_a, word_b) = (?, ?, ?) ORDER BY domain"""
        row.update({"accepted_in": {}, "rejected_in": {}, "rules": db.column(sql, *key_of(row))})
    for place, domain, accepted, score, basis in db.execute(
        f"""WITH asked AS {_PAIRS}
        SELECT asked.key, domain, accepted, score, 'topics' FROM asked
        CROSS JOIN topic_fits CROSS JOIN fit_links AS link
        WHERE active AND (link.fit, link.kind, word_a, word_b) = (topic_fits.fit, asked.kind, a, b)
            AND reason != 'vetoed'
        UNION ALL
        SELECT asked.key, domain, accepted, score, 'aspects' FROM asked
        CROSS JOIN aspect_links AS link
        WHERE accepted NOTNULL AND (link.kind, word_a, word_b) = (asked.kind, a, b)
        ORDER BY 1, 2""",
        [json.dumps(list(map(key_of, rows)))],
    ):
        if basis == rows[place]["basis"]:
            rows[place]["accepted_in" if accepted else "rejected_in"][domain] = round(score, 2)


def key_of(link: ListedLink) -> LinkKey:
    return link["kind"], link["word_a"], link["word_b"]


def link_verdicts(db: Database, a: str, b: str) -> list[LinkVerdict]:
    """Each domain that gave the link or was offered it: for aspects, and then for topics."""
    sql = "SELECT kind, word_a, word_b FROM link_totals WHERE word_a = ? AND word_b = ?"
    given_by = givers(db, db.execute(sql, [a, b]).fetchall())
    gave = {(domain, link[0]) for link, topics in given_by.items() for domain, _ in topics}
    checks = db.execute(
        """SELECT domain, kind, accepted, score, reason FROM link_checks
        WHERE kind IN ('must', 'cannot') AND word_a = ? AND word_b = ?""",
        [a, b],
    )
    checked = {row[:2]: row[2:] for row in checks}
    sql = """SELECT domain, kind, 'aspects', gave, accepted, score, reason FROM aspect_links
        WHERE word_a = ? AND word_b = ? ORDER BY domain, kind"""
    parts = db.execute(sql, [a, b]).fetchall() + [
        (*key, "topics", key in gave, *checked.get(key, [None] * 3))
        for key in sorted(gave | checked.keys())
    ]
    return [
        LinkVerdict(
            domain=domain,
            kind=kind,
            basis=basis,
            gave=bool(given),
            accepted=None if yes is None or reason == "vetoed" else bool(yes),
            score=None if reason == "vetoed" else score,
            reason=reason,
        )
        for domain, kind, basis, given, yes, score, reason in parts
    ]
