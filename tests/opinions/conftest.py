import random

import pytest

from topicloom.models.text.reviews import RawReview, tokenise_reviews

# Each aspect's nouns, words of praise and words of complaint. No lexicon has the last of each.
ASPECTS = {
    "battery": (["battery", "charge"], ["great", "excellent", "zorby"], ["awful", "poor", "glomp"]),
    "screen": (["screen", "pixel"], ["superb", "lovely", "zorby"], ["terrible", "bad", "glomp"]),
    "strap": (["strap", "buckle"], ["perfect", "good", "zorby"], ["flimsy", "useless", "glomp"]),
}
CONTEXTS = {"battery": "hours socket", "screen": "sunlight glass", "strap": "wrist leather"}


@pytest.fixture(scope="session")
def watch_reviews():
    """Item "a" has good batteries and bad screens, "b" the reverse. Straps worsen in July."""

    def make(n=240, domain="watch", seed=0, rated=True):
        rng, records = random.Random(seed), []
        for i in range(n):
            item, month = "ab"[i % 2], 1 + i * 12 // n
            liked = {"battery": item == "a", "screen": item == "b", "strap": month < 9}
            sentences, gold = [], []
            for aspect in rng.sample(sorted(ASPECTS), 2):
                nouns, praise, complaint = ASPECTS[aspect]
                good = liked[aspect] == (rng.random() < 0.85)
                verdict = rng.choice(praise if good else complaint)
                first, second = rng.sample([*nouns, *CONTEXTS[aspect].split()], 2)
                sentences.append(
                    f"The {rng.choices(nouns, [3, 1])[0]} is {verdict} with {first} or {second}."
                )
                gold.append((aspect, 1 if good else -1))
            stars = 3 + sum(sign for _, sign in gold)
            records.append(
                {
                    "id": f"r{i:03}",
                    "domain": domain,
                    "item": item,
                    "text": " ".join(sentences),
                    "published": f"2025-{month:02}-{1 + i % 28:02}",
                    "gold": gold,
                }
                | ({"rating": stars} if rated else {})
            )
        return records

    return make


@pytest.fixture(scope="session")
def read():
    def tokenise(texts):
        return tokenise_reviews(
            [t if isinstance(t, RawReview) else RawReview(text=t) for t in texts]
        )

    return tokenise


@pytest.fixture
def learn(store):
    def add_and_tick(records):
        assert store.add("reviews", records)["rejected"] == 0
        store.tick(flush=True)
        assert store.db.rows("SELECT kind, error FROM jobs WHERE error NOTNULL") == []

    return add_and_tick


@pytest.fixture
def watches(store, learn, watch_reviews):
    store.seeds_set("watch", 'battery = ["battery"]\nscreen = ["screens"]\nstrap = ["strap"]')
    learn(watch_reviews())
    return store
