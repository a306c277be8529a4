"""A wording as people most often write it."""

from collections import Counter

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.opinions.themes.types import PARAMS
from topicloom.models.opinions.themes.wordings import Uses
from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.en.verdicts import ASIDES, CONTRACTED, INFLECTIONS, PARTICLES, VERDICTS
from topicloom.models.text.review_text import ReviewText

_SAMPLE = 150  # uses
_INFLECTED = 3  # uses that such a form counts for
_LONGEST = 5  # words, past which a label takes in no more
_PADDING = ASIDES | VERDICTS


def label_of(text: ReviewText, uses: Uses, chosen: Ints) -> str:
    """The commonest run of words among the chosen uses, with the words that usually go with it."""
    chosen = chosen[:: len(chosen) // _SAMPLE + 1]
    tokens, spelled = text.words.tokens, text.words.vocabulary
    first, ends = uses.first[chosen], uses.last[chosen] + 1
    runs = [tuple(tokens[a:b].tolist()) for a, b in zip(first.tolist(), ends.tolist(), strict=True)]
    times = Counter(runs)
    for run in times:
        times[run] *= _INFLECTED if len(run) == 1 and spelled[run[0]].endswith(INFLECTIONS) else 1
    run = min(times, key=lambda run: (-times[run], len(run), run))
    same = np.array([other == run for other in runs])
    words, first, ends = [spelled[word] for word in run], first[same], ends[same]
    opens, closes = (text.words.sentence_starts[uses.clauses[chosen][same] + i] for i in (0, 1))

    def usual(at: Ints, share: float) -> tuple[str, bool]:
        """The word that most often stands at these places, and whether it has content."""
        at = at[(opens <= at) & (at < closes)]
        for token, n in Counter(tokens[at].tolist()).most_common(1):
            if n >= share * (len(first) + 1) and spelled[token] not in _PADDING:
                return spelled[token], bool(text.content[at[tokens[at] == token][0]])
        return "", False

    after, content = usual(ends, PARAMS.usual)
    # A particle completes "turn", and not "rude".
    particle = after in PARTICLES and not word_tags(words[-1:])[0].startswith("JJ")
    if particle or (content and len(words) < _LONGEST):
        words.append(after)
    before, content = usual(first - 1, 0 if words[0] == "not" else PARAMS.usual)
    denied = words[0] == "not" and before in CONTRACTED
    if denied or before == "too" or (content and words[0] != "not" and len(words) < _LONGEST):
        words.insert(0, before)
    label = f" {' '.join(words)} "
    for verb, short in CONTRACTED.items():
        label = label.replace(f" {verb} not ", f" {short} ")
    return label.strip()
