from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from topicloom import UsageError, models
from topicloom.models import LDA, Knowledge, Weave
from topicloom.models.lifelong import TOPIC_MODELS

GROUPS = [
    ["battery", "charge", "hour", "plug"],
    ["screen", "glare", "pixel", "colour"],
    ["price", "money", "cost", "bargain"],
]
VOCABULARY = [word for group in GROUPS for word in group]
LIFELONG = ["Weave", "AMC", "AMCM", "LTM", "GKLDA", "MCLDA", "DFLDA"]


def documents(n=90, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.choice(GROUPS[i % 3], 8).tolist() for i in range(n)]


def matrix(words):
    return np.array([[one.count(word) for word in VOCABULARY] for one in words])


def groups_of(model):
    return sorted(map(sorted, model.topics.top_words(4)))


FORMS = {
    "texts": lambda words: [f"The {' and '.join(one)}." for one in words],
    "words": lambda words: words,
    "sentences": lambda words: [[one[:4], one[4:]] for one in words],
    "counters": lambda words: list(map(Counter, words)),
    "gensim": lambda words: [[(i, n) for i, n in enumerate(row) if n] for row in matrix(words)],
    "dense": matrix,
    "sparse": lambda words: csr_matrix(matrix(words)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["LDA", "Weave", "AMC"])
def test_every_form_gives_the_planted_topics_and_survives_saving(name, form, tmp_path):
    kind, given = getattr(models, name), FORMS[form]
    named = {"vocabulary": VOCABULARY} if form in ("gensim", "dense", "sparse") else {}
    model = kind(n_topics=3).fit(given(documents()), **named)
    assert groups_of(model) == sorted(map(sorted, GROUPS))
    mixes = model.transform(given(documents(6, seed=1)))
    assert mixes.argmax(axis=1).tolist() == model.doc_topic[:6].argmax(axis=1).tolist()
    model.save(tmp_path / "model")
    loaded = kind.load(tmp_path / "model")
    assert loaded.get_params() == model.get_params()
    assert np.array_equal(loaded.transform(given(documents(6, seed=1))), mixes)


def test_every_topic_model_is_offered_and_learns_from_knowledge():
    knowledge = Knowledge()
    for seed in range(5):
        knowledge.add(f"gadget {seed}", documents(seed=seed))
    assert {getattr(models, name)._name for name in LIFELONG} == set(TOPIC_MODELS) - {"lda"}
    for name in LIFELONG:
        model = clone(getattr(models, name)(3, knowledge=knowledge))
        assert model.fit_transform(documents(30, seed=9)).shape == (30, 3)
    accepted = {
        link[:3] for link in Weave(3, knowledge=knowledge).fit(documents(30)).links if link.accepted
    }
    assert ("must", "battery", "charge") in accepted


def test_a_stores_knowledge_serves_the_library(demo_store):
    texts = demo_store.db.column("SELECT text FROM reviews WHERE domain = 'tablet'")
    knowledge = demo_store.knowledge(without="Tablet")
    assert "camera" in knowledge.evidence and "tablet" not in knowledge.evidence
    assert any(link.accepted for link in Weave(knowledge=knowledge).fit(texts).links)


@parametrize_with_checks([LDA(3)])
def test_lda_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("vectorizer", [CountVectorizer, TfidfVectorizer])
@pytest.mark.parametrize("name", ["n_topics", "n_components"])
def test_a_grid_search_finds_the_number_of_topics(vectorizer, name):
    search = GridSearchCV(make_pipeline(vectorizer(), LDA()), {f"lda__{name}": [1, 3]}, cv=2)
    search.fit([" ".join(one) for one in documents()])
    assert search.best_estimator_[-1].components_.shape == (3, 12)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("one text", "not one str"),
        ([[1, 0, 2], [0, 3, 1]], "counts or the ids"),
        (["a pot of tea", ["tea"]], "document 0"),
        (["a pot of tea", None], "document 1 is None"),
        ([["tea", 3]], "must be a string"),
        ([[("tea", 1), (0, 2)]], "each pair"),
        ([[(10**12, 1)]], "without large gaps"),
        (np.full((2, 2), 10**10), "add up to"),
    ],
)
def test_what_cannot_be_told_apart_is_refused(given, message):
    with pytest.raises(UsageError, match=message):
        LDA(2).fit(given)


def test_a_model_reads_only_what_it_can_match_to_its_words(tmp_path):
    with pytest.raises(UsageError, match="not fitted on texts"):
        LDA(3).fit(documents()).transform(["The batteries"])
    with pytest.raises(UsageError, match="have no words"):
        LDA(3).fit(matrix(documents())).transform([["battery"]])
    LDA(3).fit(documents()).save(tmp_path / "lda")
    with pytest.raises(UsageError, match="holds LDA"):
        Weave.load(tmp_path / "lda")
    np.save(tmp_path / "pickled.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(UsageError, match="not a model"):
        LDA.load(tmp_path / "pickled.npy")


def test_it_feeds_pyldavis():
    import pyLDAvis.lda_model

    vectorizer = CountVectorizer()
    counts = vectorizer.fit_transform(" ".join(one) for one in documents())
    as_sklearn = pyLDAvis.lda_model.prepare(LDA(3).fit(counts), counts, vectorizer, n_jobs=1)
    directly = pyLDAvis.prepare(**LDA(3).fit(documents()).for_pyldavis(), n_jobs=1)
    for prepared in (as_sklearn, directly):
        assert len(prepared.topic_coordinates) == 3
        assert set(prepared.topic_info["Term"]) == set(VOCABULARY)


def test_a_gensim_document_with_no_known_word_can_be_read_alone():
    model = LDA(3).fit(FORMS["gensim"](documents()))
    assert np.array_equal(model.transform([[]]), model.transform([[], [(0, 1)]])[:1])
