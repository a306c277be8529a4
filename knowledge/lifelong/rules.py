"""People's pins and vetoes."""

import json
from collections.abc import Sequence

from topicloom.knowledge.database import Database

_LEAST_USES = 3  # reviews; what fewer use is likely to be their misspelling too
_SCOPE = "word_a = :a AND word_b = :b AND domain IS :domain"


def in_evidence(db: Database, word: str, domain: str | None) -> bool:
    """Whether the word is among the commonest of that domain, or of any."""
    return bool(
        db.value(
            """SELECT 1 FROM evidence WHERE active AND ifnull(domain = ?, 1) AND instr(words, ?)
            LIMIT 1""",
            domain,
            json.dumps(word),
        )
    )


def known_words(db: Database, domain: str | None) -> set[str]:
    """The commonest words of that domain, or of every one."""
    sql = "SELECT words FROM evidence WHERE active AND ifnull(domain = ?, 1)"
    return {word for words in db.column(sql, domain) for word in json.loads(words)}


def in_use(db: Database, word: str, typed: str, domain: str | None) -> bool:
    """Whether the word describes an aspect, or a few reviews use it: in that domain, or in any."""
    aspects = "SELECT 1 FROM aspect_evidence WHERE ifnull(domain = ?, 1) AND instr(words, ?)"
    reviews = """SELECT 1 FROM review_index CROSS JOIN reviews ON key = review_index.rowid
        WHERE ifnull(domain = ?, 1) AND review_index MATCH ? LIMIT 1 OFFSET ?"""
    phrases = " OR ".join('"' + each.replace('"', " ") + '"' for each in (word, typed))
    return bool(
        db.value(f"{aspects} LIMIT 1", domain, json.dumps(word))
        or db.value(reviews, domain, phrases, _LEAST_USES - 1)
    )


def set_rule(
    db: Database, rule: str, kinds: Sequence[str], a: str, b: str, domain: str | None
) -> None:
    """It replaces an earlier rule on the same link, and a pin replaces one of the other kind."""
    for kind in kinds:
        db.run(
            f"""DELETE FROM link_rules
            WHERE {_SCOPE} AND (kind = :kind OR (rule, :rule) = ('pin', 'pin'))""",
            a=a,
            b=b,
            domain=domain,
            kind=kind,
            rule=rule,
        )
        db.run("INSERT INTO link_rules VALUES (?, ?, ?, ?, ?)", domain, rule, kind, a, b)


def clear_rules(db: Database, kinds: Sequence[str], a: str, b: str, domain: str | None) -> int:
    """Withdraw the pair's rules of these kinds, or with none of both; return how many."""
    sql = f"DELETE FROM link_rules WHERE {_SCOPE} AND kind = :kind"
    both = ("must", "cannot")
    return sum(db.run(sql, a=a, b=b, domain=domain, kind=kind) for kind in kinds or both)


def outdate_topics(db: Database, a: str, b: str, domain: str | None) -> list[str]:
    """Make the domain due, or every one that uses both words often or has the link; name them."""
    db.run("UPDATE knowledge_version SET version = version + 1")
    return sorted(
        db.column(
            """INSERT OR REPLACE INTO outdated_topics
            SELECT name, version FROM domains JOIN evidence ON domain = name AND active,
                knowledge_version
            WHERE fit AND NOT frozen AND ifnull(name = ?, instr(words, ?) AND instr(words, ?)
                OR name IN (SELECT domain FROM aspect_links WHERE word_a = ? AND word_b = ?))
            RETURNING domain""",
            domain,
            json.dumps(a),
            json.dumps(b),
            a,
            b,
        )
    )
