"""Views of what the domains have taught."""

from collections import Counter
from functools import partial
from typing import Any, Literal

from topicloom.daemon.commands.lifelong import as_linked
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.finding import Option, matching
from topicloom.daemon.pages.graphs import MOST_SENSES, word_graph
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Row
from topicloom.knowledge.lifelong.link_queries import linked_words

SECTION = "Knowledge"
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
        word = as_linked(store, word)
    except NotFoundError as error:
        return {"word": word, "graph": None, "problem": str(error)}
    must = _links(store, word, kind="must", limit=GRAPHED_LINKS)
    if not (links := must + _links(store, word, kind="cannot", limit=GRAPHED_LINKS // 4)):
        return {"word": word, "graph": None, "problem": "No links have been learned yet."}
    in_use = [link for link in links if "veto everywhere" not in link["rules"]]
    senses = dict.fromkeys(link["sense"] for link in in_use if link["kind"] == "must")
    return {
        "word": word,
        "graph": word_graph(word, in_use),
        "senses": list(senses)[:MOST_SENSES],
        "page": Listing.of(partial(_links, store, word, kind=kind), page, 25),
    }


def link(store: Viewed, a: str, b: str) -> Row:
    try:
        a, b = (as_linked(store, given) for given in (a, b))
        verdicts = store.links(a, b)
    except NotFoundError:  # a rule may still be made on them, or withdrawn
        verdicts = []
    rules = [rule for rule in store.link_rules() if {rule["word_a"], rule["word_b"]} == {a, b}]
    return {"a": a, "b": b, "verdicts": verdicts, "rules": rules}


def topics(store: Viewed, domain: str) -> Row:
    found = store.topics(domain, compare=True)
    return {"domain": domain, "domain_name": found["domain"], "fit": found}


def words(store: Viewed, typed: str = "") -> list[Option]:
    """Those that have links; first the ones that begin as typed."""
    ordered = sorted(linked_words(store.db), key=lambda known: not known.startswith(typed.lower()))
    return matching(typed, ({"value": known, "label": known} for known in ordered))


def _links(store: Viewed, word: str | None = None, **options: Any) -> list[Row]:
    """A word's each name the `other` word."""
    rows: list[Row] = [dict(link) for link in store.links(word, **options)]
    for row in rows if word else ():
        row["other"] = row["word_b"] if row["word_a"] == word else row["word_a"]
    return rows


VIEWS = (knowledge, word, link, topics)
FINDERS = (words,)
