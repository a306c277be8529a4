import random
from types import SimpleNamespace

import pytest

FILLER = """the food was good and our waiter came back twice with bread we liked the soup but it
took a while to get a table next time i will try dinner here friendly staff fair prices"""
TOWNS = ["Ashby", "Brookvale", "Carnford", "Dunmere"]


def _word(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3))


@pytest.fixture(scope="session")
def places():
    """Restaurants, and reviews that mention the name, the chef, both or neither."""
    rng = random.Random(0)
    objects = [
        {
            "id": f"place-{i:02}",
            "name": f"{_word(rng).title()} {rng.choice(['Grill', 'Kitchen', 'Cafe'])}",
            "attributes": {"city": TOWNS[i % len(TOWNS)]},
        }
        for i in range(40)
    ]
    chefs = [_word(rng) for _ in objects]

    def review(place, named, chef):
        words = rng.sample(FILLER.split(), 14)
        words += [objects[place]["name"]] * named + [f"chef {chefs[place]}"] * chef
        rng.shuffle(words)
        return " ".join(words)

    known = [
        {
            "id": f"known-{place}-{turn}",
            "domain": "restaurant",
            "item": objects[place]["id"],
            "text": review(place, rng.random() < 0.5, rng.random() < 0.5),
        }
        for place in range(30)
        for turn in range(10)
    ]
    return SimpleNamespace(objects=objects, chefs=chefs, known=known, review=review)
