"""Views of what the domains have taught."""

from collections import Counter
from functools import partial
from typing import Any, Literal

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.graphs import MOST_SENSES, word_graph
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Row

STRONGEST = 12
SUGGESTED_WORDS = 24
GRAPHED_LINKS = 100


def knowledge(store: Viewed, page: PageNumber = 1) -> Row:
    must = _links(store, kind="must", limit=300)
    words = Counter(link[end] for link in must for end in ("word_a", "word_b"))
    return {
        "must": must[:STRONGEST],
        "cannot": store.links(kind="cannot", limit=STRONGEST),
        "words": sorted(word for word, _ in words.most_common(SUGGESTED_WORDS)),
        "rules": store.link_rules(),
        "page": Listing.of(store.domains, page),
    }


def word(
    store: Viewed,
    word: str,
    kind: Literal["must", "cannot"] | None = None,
    page: PageNumber = 1,
) -> Row:
    try:
        must = _links(store, word, kind="must", limit=GRAPHED_LINKS)
        cannot = _links(store, word, kind="cannot", limit=GRAPHED_LINKS // 4)
    except NotFoundError as error:
        return {"word": word, "graph": None, "problem": str(error)}
    if not (links := must + cannot):
        return {"word": word, "graph": None, "problem": "No links have been learned yet."}
    if word not in (links[0]["word_a"], links[0]["word_b"]):
        word = word.strip().lower()
    listed = Listing.of(partial(_links, store, word, kind=kind), page, 25)
    for row in links + listed.rows:
        row["other"] = row["word_b"] if row["word_a"] == word else row["word_a"]
    senses = list(dict.fromkeys(row["sense"] for row in must))[:MOST_SENSES]
    return {"word": word, "graph": word_graph(word, links), "senses": senses, "page": listed}


def link(store: Viewed, a: str, b: str) -> Row:
    pair = sorted((a.lower(), b.lower()))
    rules = store.link_rules()
    return {
        "a": a,
        "b": b,
        "verdicts": store.links(a, b),
        "rules": [r for r in rules if sorted((r["word_a"].lower(), r["word_b"].lower())) == pair],
        "domains": store.domains(),
    }


def topics(store: Viewed, domain: str) -> Row:
    found = store.topics(domain, compare=True)
    return {"domain": found["domain"], "fit": found}


def _links(store: Viewed, *words: str, **options: Any) -> list[Row]:
    return [dict(link) for link in store.links(*words, **options)]


SECTION = "Knowledge"
VIEWS = (knowledge, word, link, topics)
