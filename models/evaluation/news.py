"""The study's two experiments: which measure finds the closest topics, and what the window does."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from topicloom.models.core.arrays import Floats, owners
from topicloom.models.core.rows import aligned
from topicloom.models.evaluation.news_results import MeasureTrial, WindowEffect
from topicloom.models.lda.fold_in import fold_in
from topicloom.models.news.identity import roots
from topicloom.models.news.linking import Rule, link_slices
from topicloom.models.news.phrases import join_phrases
from topicloom.models.news.prose import Prose
from topicloom.models.news.registry import MEASURES
from topicloom.models.news.similarity import distributions
from topicloom.models.news.slice_topics import ALPHA, smoothed
from topicloom.models.news.types import SliceModel, SliceTopics

REPLACED = 5
SIGNIFICANT = 0.05
LONG = 4  # slices


def replace_five(prose: Prose, earlier: SliceModel, later: SliceModel) -> dict[str, float]:
    """For each measure, the rise in the earlier slice's negative log-likelihood, per token,
    when the five topics that it finds closest to later ones are replaced by those."""
    old, new = aligned([earlier.word_counts, later.word_counts])
    terms = earlier.word_counts.terms
    words = join_phrases(prose, earlier.phrases).terms.onto(terms)
    old_topics, new_topics = (smoothed(rows.toarray())[:, : len(terms)] for rows in (old, new))
    mixtures, counts = fold_in(words, old_topics, ALPHA), words.counts()
    documents = owners(counts.indptr)

    def chance(topics: Iterable[tuple[int, Floats]]) -> Floats:
        total = np.zeros(counts.nnz)
        for topic, weights in topics:
            total += mixtures[documents, topic] * weights[counts.indices].astype(float)
        return total

    before, rises = chance(enumerate(old_topics)), {}
    for name, measure in MEASURES.items():
        pairs = _closest(measure(distributions(new), distributions(old)), new, old)
        after = before + chance((k, new_topics[j] - old_topics[k].astype(float)) for j, k in pairs)
        rises[name] = float(counts.data @ np.log(before / after) / max(counts.data.sum(), 1))
    return rises


def _closest(distances: Floats, later: csr_array, earlier: csr_array) -> list[tuple[int, int]]:
    """The closest pairs, with no topic twice and none that has no words."""
    worded = np.outer(np.diff(later.indptr) > 0, np.diff(earlier.indptr) > 0)
    left = np.where(worded, distances, np.inf)
    pairs: list[tuple[int, int]] = []
    while len(pairs) < REPLACED and np.isfinite(left.min()):
        j, k = divmod(int(left.argmin()), left.shape[1])
        left[j], left[:, k] = np.inf, np.inf
        pairs.append((j, k))
    return pairs


def compare_measures(trials: Sequence[dict[str, float]]) -> list[MeasureTrial]:
    """The best measure first, each with a paired t-test against Jensen-Shannon."""
    rises = {name: np.array([trial[name] for trial in trials]) for name in MEASURES}
    rows: list[MeasureTrial] = []
    for name in sorted(rises, key=lambda name: rises[name].mean()):
        excess = rises[name] - rises["js"]
        p, verdict = None, None if name == "js" else "no clear difference"
        if len(trials) > 1 and (error := excess.std(ddof=1) / np.sqrt(len(trials))) > 0:
            p = float(2 * stdtr(len(trials) - 1, -abs(excess.mean()) / error))
            if p < SIGNIFICANT:
                verdict = "worse" if excess.mean() > 0 else "better"
        rise = float(rises[name].mean())
        rows.append(
            MeasureTrial(
                measure=name,
                rise_per_token=rise,
                p_value=p,
                against_js=verdict,
                slice_pairs=len(trials),
            )
        )
    return rows


def window_effect(slices: Sequence[SliceTopics], rule: Rule, window: int) -> WindowEffect:
    linking = link_slices(slices, replace(rule, window=window))
    ends = roots({merge.absorbed: merge.into for merge in linking.merges})
    present: dict[int, set[int]] = defaultdict(set)
    sizes: Counter[int] = Counter()
    for _, earlier, topic, strand in linking.adoptions:
        linking.strands[earlier][topic] = strand
    for now, (one, strands) in enumerate(zip(slices, linking.strands, strict=True)):
        for strand, size in zip(strands.tolist(), one.sizes.tolist(), strict=True):
            if chain := ends.get(strand, strand):
                present[chain].add(now)
                sizes[chain] += size
    lengths, links = [len(times) for times in present.values()] or [0], linking.links
    successors = Counter((link.earlier_slice, link.earlier_topic) for link in links)
    predecessors = Counter((link.slice, link.topic) for link in links)
    return {
        "window": window,
        "chains": len(present),
        "long_chains": sum(length >= LONG for length in lengths),
        "mean_slices": float(np.mean(lengths)),
        "largest_share": max(sizes.values(), default=0) / max(sizes.total(), 1),
        "links": len(links),
        "gaps": sum(slices[a.slice].time - slices[a.earlier_slice].time > 1 for a in links),
        "forks": sum(n > 1 for n in successors.values()),
        "merges": sum(n > 1 for n in predecessors.values()),
    }
