import random
from types import SimpleNamespace

import pytest

from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews

EXPERT = """# Battery
The battery is excellent.

# Screen
The screen is terrible in sunlight.
"""
SAID = {
    "Battery": [
        "The battery is great on a trip.",
        "The battery is awful after a charge.",
        "A charge gives the battery a trip.",
        "One charge did the trip.",
    ],
    "Screen": [
        "The screen is horrible in sunlight.",
        "The screen has a lovely resolution.",
        "The screen shows the pixels of the resolution.",
        "The pixels are in the resolution.",
    ],
    "extra": ["The courier left the parcel.", "The parcel came with the courier."],
}


@pytest.fixture(scope="session")
def planted():
    """One sentence a review; an id starts with its aspect."""
    rng = random.Random(0)
    reviews = [
        {"id": f"{aspect}-{i}", "domain": "phone", "item": f"p{i % 2}", "text": rng.choice(said)}
        for aspect, said in SAID.items()
        for i in range(40)
    ]
    return SimpleNamespace(expert=EXPERT, reviews=reviews)


@pytest.fixture
def fill(store):
    """Stores and tokenises reviews, which is all that integration needs."""

    def add(reviews):
        assert store.add("reviews", reviews)["rejected"] == 0
        Runner(store.db, store.configured, [TokeniseReviews()]).tick()
        return store

    return add
