"""Articles that a fit did not see are placed in its topics."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.rows import TermRows, aligned, ranked
from topicloom.models.news import stories
from topicloom.models.news.params import STEM, tokens_read
from topicloom.models.news.phrases import join_phrases
from topicloom.models.news.prose import Prose
from topicloom.models.news.types import NO_TOPIC, Placement, SliceModel
from topicloom.models.news.weighting import article_vectors, term_counts
from topicloom.models.text.article_text import RawArticle

MIXTURE_TOPICS, LEAST_SHARE = 5, 0.05  # what is kept of a mixture, beside its largest share


def place_articles(
    articles: Iterable[RawArticle], model: SliceModel | None, language: str = "en"
) -> list[Placement]:
    """Each article's place depends on that article and the model alone."""
    from topicloom.models.news.slice_topics import mixtures_in  # it loads numba

    by_stories = model is not None and model.n_shared is not None
    prose = Prose.read(articles, language, tokens_read(by_stories=by_stories))
    empty = np.diff(prose.terms.token_starts) == 0
    if model is None or empty.all():
        return [Placement(NO_TOPIC, 0, [], none) for none in empty.tolist()]
    stems = (term[:STEM] for term in model.signatures.terms)
    known = dict(zip(stems, model.weights.tolist(), strict=True))
    other, stemmed = float(np.median(model.weights)), prose.stemmed(STEM)
    weights = np.array([known.get(term[:STEM], other) for term in stemmed.terms.vocabulary])
    own = TermRows(stemmed.terms.vocabulary, article_vectors(term_counts(stemmed), weights))
    signatures, vectors = aligned([model.signatures, own], STEM)
    main, centrality = stories.nearest(vectors, signatures)

    words = join_phrases(prose, model.phrases).terms.onto(model.word_counts.terms)
    return placements(*mixtures_in(model, words, main), centrality, empty)


def placements(mixtures: csr_array, main: Ints, centrality: Floats, empty: Mask) -> list[Placement]:
    def kept(shares: list[tuple[int, float]]) -> list[tuple[int, float]]:
        return [share for share in shares if share[1] >= LEAST_SHARE] or shares[:1]

    shares = map(kept, ranked(mixtures, MIXTURE_TOPICS, decimals=4))
    return list(map(Placement, main.tolist(), centrality.tolist(), shares, empty.tolist()))
