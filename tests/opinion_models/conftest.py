import random
from types import SimpleNamespace

import numpy as np
import pytest

from topicloom.models.opinions.published.sentences import SeededText
from topicloom.models.opinions.types import OpinionInputs
from topicloom.models.text.reviews import RawReview, tokenise_reviews

ASPECTS = {
    "power": "battery plug cable socket volt dock cell adapter watt outlet amp cord",
    "picture": "screen pixel display colour panel glass angle backlight hue menu icon font",
    "sound": "speaker volume bass treble audio headphone music microphone tone song jack echo",
}
SENTIMENT = {
    ("power", 1): "good excellent durable",
    ("power", -1): "bad poor weak",
    ("picture", 1): "nice excellent vivid",
    ("picture", -1): "bad nasty dull",
    ("sound", 1): "good nice rich",
    ("sound", -1): "poor nasty harsh",
}


@pytest.fixture(scope="session")
def study_of():
    """Makes a study of reviews given as lists of sentences, each a string of words."""

    def make(reviews, n_aspects, **options):
        raw = [RawReview(tokens=[line.split() for line in review]) for review in reviews]
        return SeededText.of(OpinionInputs(tokenise_reviews(raw), n_aspects, **options))

    return make


@pytest.fixture(scope="session")
def plant():
    """Makes reviews that lean to one sign and one aspect, with each sentence's truth."""

    def make(n_reviews, seed):
        rng, reviews, aspects, signs, leanings = random.Random(seed), [], [], [], []
        for _ in range(n_reviews):
            leaning, aspect, lines = rng.choice([1, -1]), rng.choice(list(ASPECTS)), []
            for _ in range(4):
                aspect = aspect if rng.random() < 0.6 else rng.choice(list(ASPECTS))
                sign = leaning if rng.random() < 0.95 else -leaning
                nouns = " ".join(rng.choices(ASPECTS[aspect].split(), range(16, 4, -1), k=3))
                adjectives = " ".join(rng.sample(SENTIMENT[aspect, sign].split(), 2))
                lines.append(f"The {nouns} is {adjectives}.")
                aspects.append(aspect)
                signs.append(sign)
            reviews.append(" ".join(lines))
            leanings.append(leaning)
        return SimpleNamespace(
            reviews=reviews,
            text=tokenise_reviews([RawReview(text=review) for review in reviews]),
            aspects=np.array(aspects),
            signs=np.array(signs),
            leanings=np.array(leanings),
            words={name: words.split() for name, words in ASPECTS.items()},
            seeds={name: words.split()[:3] for name, words in ASPECTS.items()},
        )

    return make
