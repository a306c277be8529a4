import numpy as np
import pytest

from topicloom import UsageError
from topicloom.models import LDA
from topicloom.models.core.corpus import Corpus
from topicloom.models.lda import cvb0, shards
from topicloom.models.lda.estimator import count_under, fit_lda
from topicloom.models.lda.fold_in import fold_in
from topicloom.models.topics.quality import perplexity

DRINKS_AND_SPORT = [["tea", "pot", "tea"], ["goal", "net", "goal"]] * 20


def overlaps(wanted, found):
    return np.sqrt(wanted) @ np.sqrt(found).T


def assert_sound(topics, corpus, n_topics):
    assert topics.topic_word.shape == (n_topics, len(corpus.vocabulary))
    assert topics.doc_topic.shape == (corpus.n_documents, n_topics)
    for rows in (topics.topic_word, topics.doc_topic):
        assert (rows > 0).all()
        if rows.size:
            np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-5)
    assert topics.sizes.sum() == pytest.approx(len(corpus.tokens), rel=0.1)


@pytest.fixture(params=["whole", "in shards"])
def either_way(request, monkeypatch):
    if request.param == "in shards":
        monkeypatch.setattr(shards, "MOST_BYTES", 400_000)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n_topics", [5, 16])
def test_planted_topics_are_recovered(planted, n_topics, seed):
    corpus, truth = planted(n_topics, n_documents=800, seed=seed)
    topics = fit_lda(corpus, n_topics, seed=seed)
    assert_sound(topics, corpus, n_topics)
    assert overlaps(truth, topics.topic_word).max(axis=1).min() > 0.85
    assert topics.passes < 80


def test_a_fit_in_shards_is_as_good_as_a_whole_one(planted, monkeypatch):
    corpus, truth = planted(n_documents=3000)
    train, unseen = corpus.select(np.arange(2500)), corpus.select(np.arange(2500, 3000))
    whole = fit_lda(train, 8)
    monkeypatch.setattr(shards, "MOST_BYTES", 2_000_000)
    sharded = fit_lda(train, 8)
    assert not np.array_equal(sharded.topic_word, whole.topic_word)
    assert overlaps(truth, sharded.topic_word).max(axis=1).min() > 0.95
    assert perplexity(sharded.topic_word, unseen) < 1.01 * perplexity(whole.topic_word, unseen)
    assert sharded.sizes.sum() == pytest.approx(len(train.tokens), rel=0.01)


def test_documents_have_the_proportions_that_folding_them_in_gives(planted, either_way):
    corpus, _ = planted()
    topics = fit_lda(corpus, 8)
    assert np.abs(fold_in(corpus, topics.topic_word) - topics.doc_topic).mean() < 0.01


def test_threads_share_the_work_and_change_nothing(planted, either_way, monkeypatch):
    corpus, _ = planted()
    alone = fit_lda(corpus, 8, seed=3)
    monkeypatch.setattr(cvb0, "WORTH_A_THREAD", 1)
    sweep, parts = cvb0._sweep, set()
    monkeypatch.setattr(cvb0, "_sweep", lambda *given: (parts.add(given[:2]), sweep(*given)))
    for threads in (2, 3, 64):
        parts.clear()
        together = fit_lda(corpus, 8, seed=3, threads=threads)
        assert len(parts) == min(threads, 4)
        np.testing.assert_array_equal(together.topic_word, alone.topic_word)
        np.testing.assert_array_equal(together.doc_topic, alone.doc_topic)
    assert not np.array_equal(fit_lda(corpus, 8, seed=4).topic_word, alone.topic_word)


DEGENERATE = {
    "no documents": [],
    "empty documents": [[], []],
    "one word": [["tea"]],
    "one document": [["tea", "pot", "cup"]],
    "some empty": [[], ["tea", "pot"], [], ["net"]],
    "all alike": [["tea", "pot"]] * 300,
    "no word twice": [[f"w{i}"] for i in range(300)],
    "one huge text": [["tea"] * 300_000 + [f"w{i % 500}" for i in range(5000)], ["pot"]],
}


@pytest.mark.parametrize("n_topics", [1, 2, 17, 300])
@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_corpora_fit(name, n_topics, either_way):
    corpus = Corpus.from_documents(DEGENERATE[name])
    assert_sound(fit_lda(corpus, n_topics), corpus, n_topics)


@pytest.mark.parametrize("alpha", [1e-9, 50, 1e6])
@pytest.mark.parametrize("beta", [1e-9, 1, 1e6])
def test_extreme_priors_fit(planted, alpha, beta):
    corpus, _ = planted(n_documents=50)
    assert_sound(fit_lda(corpus, 5, alpha=alpha, beta=beta), corpus, 5)


def test_one_topic_is_the_smoothed_word_frequencies(planted, either_way):
    corpus, _ = planted()
    counts = corpus.word_counts() + 0.01
    np.testing.assert_allclose(fit_lda(corpus, 1).topic_word[0], counts / counts.sum(), rtol=1e-2)


def test_the_estimator_fits_and_places_new_documents():
    model = LDA(n_topics=2).fit(iter([*DRINKS_AND_SPORT, []]))
    assert model.vocabulary == ("goal", "net", "pot", "tea")
    assert sorted(model.topics.top_words(2)) == [["goal", "net"], ["tea", "pot"]]
    drinks = model.doc_topic[0].argmax()
    placed = model.transform([["pot", "unheard"], ["unheard"], []])
    assert placed[0, drinks] > 0.9
    np.testing.assert_allclose([*placed[1:], model.doc_topic[-1]], 0.5)
    assert model.transform([]).shape == (0, 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_topics", 0),
        ("n_topics", 2.5),
        ("n_topics", 10**9),
        ("alpha", 0),
        ("alpha", "auto"),
        ("beta", float("nan")),
        ("seed", -1),
        ("seed", None),
        ("threads", 0),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(UsageError, match=f"{name} must be"):
        LDA(**{name: value}).fit(DRINKS_AND_SPORT)


def test_misuse_is_explained():
    with pytest.raises(UsageError, match="may be one document"):
        LDA().fit(["tea", "pot"])
    with pytest.raises(UsageError, match="no words"):
        LDA().fit([[]])
    with pytest.raises(UsageError, match="not fitted"):
        LDA().transform([["tea"]])


def test_counts_under_a_prior_keep_its_topics_and_add_every_token():
    corpus = Corpus.from_documents([["goal", "net"], ["pot", "tea"]] * 20)
    prior = np.array([[5, 0], [0, 0], [0, 0], [0, 5]], np.float32)
    counts = count_under(corpus, prior, cvb0.Update(0.1, 0.01), passes=10)
    np.testing.assert_allclose(counts - prior, [[20, 0], [20, 0], [0, 20], [0, 20]], atol=0.5)
