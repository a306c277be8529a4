import numpy as np
import pytest

from topicloom.models.core.corpus import Corpus


@pytest.fixture(scope="session")
def planted():
    """planted(...) gives a corpus drawn from known topics of uneven sizes, and those topics."""

    def draw(n_topics=8, n_documents=400, length=40, n_words=600, seed=0):
        random = np.random.default_rng(seed)
        topic_word = random.dirichlet(np.full(n_words, 0.02), n_topics)
        doc_topic = random.dirichlet(np.geomspace(0.03, 0.15, n_topics), n_documents)
        counts = random.multinomial(length, doc_topic @ topic_word)
        tokens = np.repeat(np.tile(np.arange(n_words), n_documents), counts.ravel())
        tokens = random.permuted(tokens.reshape(-1, length), axis=1).ravel().astype(np.int32)
        vocabulary = tuple(f"w{i:05}" for i in range(n_words))
        documents = np.arange(n_documents + 1)
        return Corpus(vocabulary, tokens, documents * length, documents), topic_word

    return draw
