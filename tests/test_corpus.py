import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from topicloom.models.core.corpus import Corpus

texts = st.lists(st.lists(st.lists(st.sampled_from("abcde"), max_size=4), max_size=3), max_size=4)


def spelled(corpus):
    words = [corpus.vocabulary[token] for token in corpus.tokens]
    cuts, groups = corpus.sentence_starts, corpus.document_starts
    sentences = [words[cuts[i] : cuts[i + 1]] for i in range(corpus.n_sentences)]
    return [sentences[groups[d] : groups[d + 1]] for d in range(corpus.n_documents)]


@given(texts)
def test_a_corpus_holds_its_text_and_counts(documents):
    corpus = Corpus.from_sentences(documents)
    assert spelled(corpus) == documents
    counts = [[sum(s.count(w) for s in d) for w in corpus.vocabulary] for d in documents]
    assert corpus.counts().toarray().tolist() == counts


@given(texts)
def test_dropping_words_and_documents_keeps_the_rest_aligned(documents):
    corpus = Corpus.from_sentences(documents)
    kept = [[[w for w in s if w in "ca"] for s in d] for d in documents]
    assert spelled(corpus.onto(["c", "z", "a"])) == kept
    assert spelled(corpus.select(np.arange(len(documents))[::-2])) == documents[::-2]
