"""Links between the words that people judge things by lead the knowledge base."""

import pytest

from topicloom.knowledge.domains import ensure_domain
from topicloom.knowledge.lifelong.aspect_links import count_aspect_links
from topicloom.knowledge.opinions.evidence import save_evidence
from topicloom.models.opinions.types import KnownAspect

PRICE = KnownAspect("price", ("price", "cost"))
ASPECTS = {
    "tent": [PRICE, KnownAspect("weight", ("weight", "light", "heavy"))],
    "pram": [PRICE, KnownAspect("weight", ("heavy", "light"))],
    "lamp": [PRICE, KnownAspect("brightness", ("light", "bright", "bulb"))],
}


@pytest.fixture
def taught(store, learn):
    learn(store, "phone", "laptop", n=40)
    with store.db.transaction():
        for name, aspects in ASPECTS.items():
            save_evidence(store.db, ensure_domain(store.db, name), None, aspects)
            count_aspect_links(store.db, name, None)
    return store


def test_they_lead_each_kind_and_pages_add_up(taught):
    for kind in ("must", "cannot"):
        bases = [row["basis"] for row in taught.links(kind=kind)]
        assert bases == sorted(bases) and bases[0] == "aspects"
    first = taught.links(limit=1)[0]
    assert (first["word_a"], first["word_b"]) == ("cost", "price") and first["support"] >= 3
    everything = taught.links()
    assert len({(r["kind"], r["word_a"], r["word_b"]) for r in everything}) == len(everything)
    assert [row for n in range(0, 60, 6) for row in taught.links(limit=6, offset=n)] == everything[
        :60
    ]


def test_a_word_has_the_senses_of_its_aspects(taught):
    rows = taught.links("light", kind="must")
    senses = {({row["word_a"], row["word_b"]} - {"light"}).pop(): row["sense"] for row in rows}
    assert senses == {
        "heavy": "weight",
        "weight": "weight",
        "bright": "brightness",
        "bulb": "brightness",
    }
    assert rows[0]["given_by"] == ["pram", "tent"]


def test_verdicts_are_stored_once_and_come_back_with_a_rollback(store):
    texts = ["The price is good.", "The cost is low.", "The weight is poor."] * 10
    with store.db.transaction():
        save_evidence(store.db, ensure_domain(store.db, "tent"), None, ASPECTS["tent"])
    reviews = [{"id": str(i), "domain": "stove", "text": text} for i, text in enumerate(texts)]
    store.add("reviews", reviews)
    store.tick(flush=True)
    verdicts = "SELECT * FROM aspect_links WHERE accepted NOTNULL"
    first = store.db.rows(verdicts)
    assert first and not store.db.value("SELECT count(*) FROM aspect_link_checks")
    store.forget_domain("tent")
    store.refit("domain", "stove")
    assert not store.db.rows(verdicts)
    store.roll_back_job(store.db.value("SELECT job FROM fits WHERE current AND kind = 'opinions'"))
    assert store.db.rows(verdicts) == first


def test_forgetting_a_domain_takes_its_links(taught):
    taught.forget_domain("lamp")
    assert {row["sense"] for row in taught.links("light", kind="must")} == {"weight"}
    assert [row["domain"] for row in taught.links("light", "heavy")] == ["pram", "tent"]
