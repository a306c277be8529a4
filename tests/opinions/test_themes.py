import json
import random

import pytest

from topicloom.errors import NotFoundError
from topicloom.models.opinions.themes.wordings import find_uses

SEEDS = {name: [name] for name in ("battery", "screen", "keyboard")}
VERDICTS = {1: ["great", "excellent", "wonderful"], -1: ["terrible", "awful", "disappointing"]}
SPECIFICS = {
    ("screen", -1): ["The screen is very blurry.", "It has a blurry screen.", "Blurry screen."],
    ("screen", 1): ["The screen is really bright.", "It has a bright screen."],
    ("battery", -1): ["The battery died.", "The battery dies.", "My battery has died."],
}
HINGES = [
    "The hinge snapped after a week.",
    "The hinge snapped when I opened the lid.",
    "My hinge broke yesterday.",
    "The hinge has cracked.",
    "It came with a loose hinge.",
]


def laptops(count, first=0):
    rng = random.Random(first)
    for number in range(first, first + count):
        felt = {aspect: rng.choice([-1, 1, 1]) for aspect in rng.sample(sorted(SEEDS), 2)}
        said = [
            rng.choice(SPECIFICS[aspect, side])
            if (aspect, side) in SPECIFICS and rng.random() < 0.5
            else f"The {aspect} is {rng.choice(VERDICTS[side])}."
            for aspect, side in felt.items()
        ]
        yield {
            "id": f"r{number}",
            "domain": "laptop",
            "item": f"m{number % 5}",
            "text": " ".join(said),
            "rating": 3 + sum(felt.values()),
            "published": f"2025-{1 + number % 10:02}-15",
        }


def snapped(count):
    for number in range(count):
        yield {
            "id": f"h{number}",
            "domain": "laptop",
            "item": "m0",
            "text": HINGES[number % len(HINGES)],
            "rating": 1,
            "published": "2025-11-02",
        }


@pytest.fixture
def shop(store, learn):
    store.seeds_set("laptop", json.dumps(SEEDS))
    learn(list(laptops(500)))
    return store


def saying(store, word, **options):
    (theme,) = (row for row in store.themes("laptop", **options) if word in row["label"])
    return theme


def test_a_wording_is_the_same_in_any_order_and_form(read):
    def wordings(text):
        uses = find_uses(read([text]))
        return set(map(uses.spell, uses.keys.tolist()))

    for text in ("Thin walls.", "The wall is really very thin.", "The walls were old and thin."):
        assert "thin wall" in wordings(text)
    assert "charge not_hold" in wordings("It won't hold a charge.")
    assert "charge hold" not in wordings("It won't hold a charge.")
    assert "friendly location" not in wordings("Great location, friendly staff.")
    assert wordings("A great battery.") == {"battery"}
    assert wordings("") == set()


def test_specific_things_are_themes_and_verdicts_are_not(shop):
    themes = shop.themes("laptop")
    assert sorted((row["aspect"], row["side"]) for row in themes) == [
        ("battery", "negative"),
        ("screen", "negative"),
        ("screen", "positive"),
    ]
    blurry = [review for review in laptops(500) if "blurry" in review["text"].lower()]
    theme = saying(shop, "blurry")
    assert (theme["label"], theme["reviews"], theme["lately"]) == (
        "blurry screen",
        len(blurry),
        None,
    )
    rest = sum(review["rating"] for review in laptops(500)) - sum(r["rating"] for r in blurry)
    assert theme["rating"] - theme["effect"] == pytest.approx(rest / (500 - len(blurry)))
    rows = shop.db.rows("SELECT review_id, text FROM theme_mentions WHERE theme = ?", theme["id"])
    assert sorted(row["review_id"] for row in rows) == sorted(review["id"] for review in blurry)
    assert shop.db.value("SELECT count(*) FROM mentions WHERE theme = ?", theme["id"]) == len(rows)
    quoted = {quote["text"] for quote in shop.quotes("laptop", theme=theme["id"], count=100)}
    assert quoted == {row["text"] for row in rows} == set(SPECIFICS["screen", -1])
    by_item = [
        row for row in shop.themes("laptop", "screen", by="item") if row["id"] == theme["id"]
    ]
    assert {row.pop("group"): row for row in by_item}["m1"] == saying(shop, "blurry", item="m1")
    assert shop.label("laptop", "Such a blurry screen")["clauses"][0]["themes"] == [theme["label"]]
    with pytest.raises(NotFoundError, match="no theme 999"):
        shop.quotes("laptop", theme=999)


def test_new_reviews_join_between_fits_and_ids_outlive_fits_and_rollbacks(shop, learn):
    def ids():
        return {(row["aspect"], row["side"]): row["id"] for row in shop.themes("laptop")}

    before, n = ids(), saying(shop, "blurry")["reviews"]
    shop.add("reviews", [{"id": "new", "domain": "laptop", "text": "The screens are blurry."}])
    shop.tick()
    assert saying(shop, "blurry")["reviews"] == n + 1
    learn(list(laptops(200, first=500)))
    assert ids() == before
    shop.roll_back_job(shop.db.value("SELECT job FROM fits WHERE current AND kind = 'opinions'"))
    shop.tick()
    assert ids() == before


@pytest.mark.parametrize("encoder", [True, False])
def test_eighty_snapped_hinges_become_a_theme_and_the_advice_with_no_new_fit(
    shop, monkeypatch, cli, encoder
):
    monkeypatch.setenv("TOPICLOOM_SCHEDULE__QUIET_SECONDS", "0")
    monkeypatch.setenv("TOPICLOOM_ENCODER__ENABLED", str(encoder))
    fit = shop.db.value("SELECT id FROM fits WHERE current AND kind = 'opinions'")
    shop.add("reviews", list(snapped(80)))
    cli("tick")
    assert shop.db.value("SELECT current FROM fits WHERE id = ?", fit)
    theme = saying(shop, "hinge")
    assert (theme["label"], theme["reviews"], theme["lately"]) == ("hinge snapped", 80, "new")
    assert shop.rank("laptop", item="m0")["fix_first"]["theme"] == theme["id"]
    assert shop.rank("laptop", item="m1")["fix_first"]["theme"] != theme["id"]
    assert shop.rank("laptop", until="2025-10-31")["fix_first"]["theme"] != theme["id"]
    first = shop.rank("laptop", item="m0", phrases=True)["aspects"][0]
    assert (first["aspect"], first["complaints"], first["advice"]) == (
        "hinge snapped",
        80,
        "fix first",
    )
    told = {each["kind"]: each for each in shop.summary("laptop", item="m0")["statements"][::-1]}
    assert told["advice"]["themes"] == told["changed"]["themes"] == [theme["id"]]
    assert "hinge" in told["advice"]["quotes"][0]["text"]
    assert "“hinge snapped” is new" in cli("summary", "laptop").out
    assert "hinge snapped" in cli("themes", "laptop").out


def test_a_summary_states_the_figures_of_the_other_commands(shop):
    aspects = {row["aspect"]: row for row in shop.aspects("laptop", stars="1-3")["aspects"]}
    themes = {row["id"]: row for row in shop.themes("laptop", stars="1-3")}
    told = shop.summary("laptop", stars="1-3")["statements"]
    assert {"overall", "dislikes", "advice", "changed"} <= {each["kind"] for each in told}
    for each in told:
        if each["kind"] == "dislikes" and each["aspect"]:
            row = aspects[each["aspect"]]
            assert f"{row['negative']} complaints" in each["text"]
            assert all(
                f"“{themes[i]['label']}” ({themes[i]['reviews']}" in each["text"]
                for i in each["themes"]
            )
            assert [quote["side"] for quote in each["quotes"]] == ["negative"]
    of_screen = shop.summary("laptop", "Screen")["statements"]
    assert {each["aspect"] for each in of_screen} <= {"screen", None}
    assert "blurry screen" in " ".join(each["text"] for each in of_screen)
    assert shop.summary("laptop", "other")["statements"][0]["aspect"] == "other"
    assert "Too few" in shop.summary("laptop", since="2030-01-01")["statements"][0]["text"]


def test_a_pruned_domain_keeps_its_themes_and_loses_their_quotations(shop):
    before = shop.themes("laptop")
    shop.prune(domain="laptop")
    shop.tick(flush=True)
    assert shop.themes("laptop") == [row | {"quotes": []} for row in before]
    assert shop.summary("laptop")["statements"]


@pytest.mark.parametrize(
    ("true", "false", "wording"),
    [
        ("The screen is easy", "The screen is easy to read", "easy screen"),
        ("The maid was rude", "The maid left and was rude", "maid rude"),
    ],
)
def test_an_adjective_is_not_said_of_any_noun_before_it(read, true, false, wording):
    uses = find_uses(read([true, false]))
    assert set(uses.clauses[uses.keys == uses.keys_of([wording])].tolist()) == {0}


def test_names_idioms_and_set_phrases_are_no_themes(store, learn):
    said = [
        "I played Crash Bandicoot on it and it was awful.",
        "Avoid it at all costs.",
        "The hard drive is terrible.",
        "My Kindle freezes.",
    ]
    others = list(laptops(300))
    learn(others + [r | {"id": f"x{i}", "text": said[i % 4]} for i, r in enumerate(snapped(120))])
    labels = " ".join(row["label"] for row in store.themes("laptop"))
    assert "freezes" in labels
    assert not any(word in labels for word in ("crash", "cost", "drive"))
