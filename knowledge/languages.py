"""Which languages the records are in."""

from collections import Counter

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database

_TOTALS = {
    "news": "SELECT ifnull(sum(n_articles), 0) FROM slices",
    "reviews": "SELECT ifnull(sum(n_reviews), 0) FROM domains",
}
_TABLES = {"news": "articles", "reviews": "reviews"}


class LanguageCount(TypedDict):
    kind: str
    language: str
    read: int
    set_aside: int  # kept in `rejections`, as their language cannot be split into words


def default_language(db: Database, kind: str, unread: str = "en") -> str:
    """That in which the store's news or reviews were read, unless they declared their own."""
    return str(db.fact("layout", {}).get(f"{kind}.language", unread))


def languages_read(db: Database) -> list[LanguageCount]:
    """Largest first. A kind is left out while none of its records names or shows a language."""
    counts = []
    for kind, table in _TABLES.items():
        read = _count(db, f"{table} WHERE language NOT NULL")
        aside = _count(db, f"rejections WHERE language NOT NULL AND kind = '{kind}'")
        if read or aside:
            default = default_language(db, kind)
            read[default] += db.value(_TOTALS[kind]) - read.total()
            counts += [
                LanguageCount(kind=kind, language=code, read=read[code], set_aside=aside[code])
                for code, _ in (read + aside).most_common()
            ]
    return counts


def _count(db: Database, rows: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for tag, n in db.execute(f"SELECT lower(language), count(*) FROM {rows} GROUP BY language"):
        counts[tag if len(tag) == 2 else _code(tag)] += n
    return counts


def _code(tag: str) -> str:
    from topicloom.models.text.language import language_named

    try:
        return language_named(tag).code
    except ValueError:
        return tag
