import numpy as np
import pytest

from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.daemon.settings import Settings
from topicloom.knowledge.lifelong.terms import review_terms
from topicloom.knowledge.review_sections import clause_sections
from topicloom.knowledge.tokens import load_reviews
from topicloom.models.text.reviews import RawReview, tokenise_reviews

REVIEWS = [
    {"title": "Fine", "pros": "Light, small", "cons": "Slow", "text": "It works, but (sadly) no."},
    {"text": "<p>Tea &amp; cake.</p><p>It can't last :(</p>"},
    {"text": "Die Tür war laut, aber die Lage ist gut.", "language": "de"},
    {"title": "They die, the hats"},
    {"text": "As given", "tokens": [["battery life", "good"], ["END"]]},
    {"text": "Good.\n" + "?\n" * 40 + " ".join(f"word{i}" for i in range(300))},
    {"text": "?!"},
    {"title": "5&#34; wide", "text": "Tea & amp ; cake.<br /><br />It said &quot;no&quot;."},
]


@pytest.fixture
def stored(store):
    added = store.add(
        "reviews", [{"id": f"r{i}", "domain": "d", **r} for i, r in enumerate(REVIEWS)]
    )
    assert added["stored"] == len(REVIEWS), added
    Runner(store.db, Settings(), [TokeniseReviews()]).tick()
    return store.db


def listed(corpus):
    words = np.array(corpus.vocabulary)[corpus.tokens].tolist()
    return words, corpus.sentence_starts.tolist(), corpus.document_starts.tolist()


def test_reviews_are_loaded_as_they_were_read(stored):
    read, loaded = (
        tokenise_reviews([RawReview(**r) for r in REVIEWS]),
        load_reviews(stored, "1").text,
    )
    assert (listed(loaded.words), listed(loaded.lemmas)) == (
        listed(read.words),
        listed(read.lemmas),
    )
    assert loaded.texts == read.texts
    for field in ("content", "clauses", "pauses", "english"):
        assert getattr(loaded, field).tolist() == getattr(read, field).tolist()
    assert listed(review_terms(stored, "d")) == listed(read.whole_sentences(read.terms()))


def test_a_text_is_copied_only_if_replacements_cannot_make_it(stored):
    sql = "SELECT id FROM reviews JOIN review_tokens ON review = key WHERE plain NOTNULL"
    assert stored.column(sql) == ["r1", "r4"]


def test_sections_are_read_without_the_words(stored):
    keys = stored.column("SELECT key FROM reviews ORDER BY id")
    assert clause_sections(stored, keys[0]) == ["title", "pros", "pros", "cons", "text", "text"]
    assert clause_sections(stored, keys[5]) == ["text", "text"]
