"""Links, with the domains that gave them and the verdicts on them."""

import json
from collections import defaultdict

from typing_extensions import TypedDict

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database
from topicloom.knowledge.paging import Page

_OF_WORD = "(word_a = :word OR word_b = :word)"
_PAGE = "LIMIT :limit OFFSET :offset"
_PAIRS = """(SELECT key, json_extract(value, '$[0]') AS kind, json_extract(value, '$[1]') AS a,
    json_extract(value, '$[2]') AS b FROM json_each(?))"""

LinkKey = tuple[str, str, str]  # its kind and its words
Giver = tuple[str, int]  # an earlier domain, and one of its topics


class ListedLink(TypedDict, total=False):
    """`accepted` counts domains or, for one domain, is its verdict. A word adds from `sense` on."""

    kind: str
    word_a: str
    word_b: str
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
    """A domain's part in one link."""

    domain: str
    kind: str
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


def as_stored(db: Database, given: str) -> str:
    """The word as typed or in lower case, whichever has links."""
    for word in (given, given.strip().lower()):
        if db.value(f"SELECT 1 FROM link_totals WHERE {_OF_WORD} LIMIT 1", word=word):
            return word
    if db.value("SELECT 1 FROM link_totals LIMIT 1"):
        raise NotFoundError(
            f"No link has the word {given!r}. Links join dictionary forms, such as 'battery'."
        )
    return given


def links(
    db: Database, word: str | None, kind: str | None, domain: str | None, page: Page
) -> list[ListedLink]:
    """Must-links first, and the best supported of each kind."""
    wanted = f"{_OF_WORD if word else 1} AND {'kind = :kind' if kind else 1}"
    sql = f"""SELECT kind, word_a, word_b, support, accepted, rejected
        FROM {"link_totals" if word else "links"} WHERE {wanted} ORDER BY kind DESC, support DESC"""
    if domain:
        sql = f"""SELECT kind, word_a, word_b, support, score, accepted, reason FROM link_checks
            WHERE domain = :domain AND {wanted} ORDER BY kind DESC, support DESC, score DESC"""
    asked = {"word": word, "kind": kind, "domain": domain, **page._asdict()}
    rows = db.rows_of(ListedLink, f"{sql}, word_a, word_b {_PAGE}", **asked)
    return [row | {"accepted": bool(row["accepted"])} for row in rows] if domain else rows


def link_rules(db: Database, page: Page) -> list[LinkRule]:
    sql = f"""SELECT rule, kind, word_a, word_b, domain FROM link_rules
        ORDER BY word_a, word_b, domain, kind DESC {_PAGE}"""
    return db.rows_of(LinkRule, sql, **page._asdict())


def givers(db: Database, keys: list[LinkKey]) -> dict[LinkKey, set[Giver]]:
    """The topics that gave each must-link."""
    found: dict[LinkKey, set[Giver]] = defaultdict(set)
    for a, b, domain, topic in db.execute(
        f"""SELECT word_a, word_b, domain, topic FROM {_PAIRS}
        CROSS JOIN evidence INDEXED BY active_evidence CROSS JOIN evidence_links
        WHERE active AND (evidence, word_a, word_b) = (evidence.id, a, b)""",
        [json.dumps([key for key in dict.fromkeys(keys) if key[0] == "must"])],
    ):
        found["must", a, b].add((domain, topic))
    return found


def add_verdicts(db: Database, rows: list[ListedLink]) -> None:
    """Name the domains that accepted and rejected each link, in place of their numbers."""
    for row in rows:
        del row["accepted"], row["rejected"]
        sql = """SELECT rule || ifnull(' in ' || domain, ' everywhere') FROM link_rules
            WHERE (kind, word_a, word_b) = (?, ?, ?) ORDER BY domain"""
        row.update({"accepted_in": {}, "rejected_in": {}, "rules": db.column(sql, *key_of(row))})
    for place, domain, accepted, score in db.execute(
        f"""SELECT asked.key, domain, accepted, score FROM {_PAIRS} AS asked
        CROSS JOIN topic_fits CROSS JOIN fit_links AS link
        WHERE active AND (link.fit, link.kind, word_a, word_b) = (topic_fits.fit, asked.kind, a, b)
        ORDER BY asked.key, domain""",
        [json.dumps(list(map(key_of, rows)))],
    ):
        rows[place]["accepted_in" if accepted else "rejected_in"][domain] = round(score, 2)


def key_of(link: ListedLink) -> LinkKey:
    return link["kind"], link["word_a"], link["word_b"]


def link_verdicts(db: Database, a: str, b: str) -> list[LinkVerdict]:
    """A row for each domain that gave the link, or was offered it."""
    gave = {(domain, "must") for domain, _ in givers(db, [("must", a, b)])["must", a, b]}
    checks = db.execute(
        """SELECT domain, kind, accepted, score, reason FROM topic_fits CROSS JOIN fit_links
        USING (fit) WHERE active AND kind IN ('must', 'cannot') AND word_a = ? AND word_b = ?""",
        [a, b],
    )
    checked = {(domain, kind): (bool(yes), score, why) for domain, kind, yes, score, why in checks}
    return [
        LinkVerdict(
            domain=domain,
            kind=kind,
            gave=(domain, kind) in gave,
            accepted=accepted,
            score=score,
            reason=reason,
        )
        for domain, kind in sorted(gave | checked.keys())
        for accepted, score, reason in [checked.get((domain, kind), (None, None, None))]
    ]
