import random
import zlib

import numpy as np
import pytest
from sklearn.base import clone

from topicloom import UsageError, models
from topicloom.models import Facet, Knowledge
from topicloom.models.opinions.registry import OPINION_MODELS

NAMES = ["Facet", "SLDA", "ASUM", "JST", "TSM", "HTMM", "HTSM", "SAS", "MESAS"]
SEEDS = {"battery": ["battery"], "screen": ["screen"]}
NEW = ["The battery is excellent.", "The screen is terrible.", ""]


def reviews(n=80):
    rng = random.Random(0)
    words = {5: ["excellent", "great", "good"], 1: ["terrible", "awful", "bad"]}
    stars = [rng.choice([1, 5]) for _ in range(n)]
    return [f"The {rng.choice(list(SEEDS))} is {rng.choice(words[s])}." for s in stars], stars


def test_every_opinion_model_is_offered():
    assert [getattr(models, name)._name for name in NAMES] == list(OPINION_MODELS)


@pytest.mark.parametrize("name", NAMES)
def test_it_reads_new_reviews_and_survives_saving(name, tmp_path):
    kind = getattr(models, name)
    model = clone(kind(2, seeds=SEEDS)).fit(*reviews())
    assert list(model.aspects)[:2] == list(SEEDS)
    assert np.sign(model.predict(NEW)).tolist()[:2] == [1, -1]
    assert model.transform(NEW).shape == (3, len(model.aspects))
    model.save(tmp_path / "model")
    assert kind.load(tmp_path / "model").label(NEW) == model.label(NEW)


def test_facet_finds_aspects_with_knowledge_from_texts_or_a_store(demo_store):
    texts, stars = reviews()
    for knowledge in (Knowledge().add_reviews("phone", texts, stars), demo_store.knowledge()):
        assert any(knowledge.aspects.values()) and knowledge.total_polarity().n_examples
        model = Facet(domain="tablet", knowledge=knowledge).fit(texts)
        rows = model.label(NEW)
        assert [(row["review"], row["text"]) for row in rows] == list(enumerate(NEW[:2]))
        assert "battery" in rows[0]["aspects"][0] and "screen" in rows[1]["aspects"][0]
        assert np.sign(model.transform(NEW).sum(axis=1)).tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((np.ones((3, 2)),), "in their order"),
        ((NEW, [1, 2]), "3 ratings"),
        ((NEW, [0, 1, 1]), "1 to 5"),
        ((NEW, ["5", "five", "1"]), "3 ratings.*'five'"),
    ],
)
def test_wrong_input_is_named(given, message):
    with pytest.raises(UsageError, match=message):
        Facet().fit(*given)


def test_an_encoder_of_ones_own_may_have_any_width():
    def encode(texts):
        rows = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=50) for text in texts]
        return [(row / np.linalg.norm(row)).tolist() for row in rows]

    assert list(Facet(seeds=SEEDS, encoder=encode).fit(reviews()[0]).aspects)[:2] == list(SEEDS)
    assert Facet(encoder=encode).fit(["Great stuff."]).aspects == {}
    with pytest.raises(UsageError, match="function of texts, not 'my-folder'"):
        Facet(encoder="my-folder").fit(NEW)


def test_ratings_may_be_a_column_with_gaps():
    import pandas as pd

    texts, stars = reviews()
    stars[0] = None
    fits = [Facet(encoder=False).fit(texts, y) for y in (stars, pd.Series(stars, dtype="Int64"))]
    assert fits[0].label(NEW) == fits[1].label(NEW)
