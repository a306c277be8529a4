import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.models.core.links import VerifiedLinks, WordLink
from topicloom.models.opinions.facet import FACET
from topicloom.models.opinions.outline import name_aspects, outline
from topicloom.models.opinions.types import Aspect, KnownAspect, OpinionInputs
from topicloom.models.text.encoder_files import load_encoder
from topicloom.models.text.reviews import RawReview

SEEDS = {"battery": ["battery"], "screen": ["screen"], "strap": ["strap"]}
INN = [
    "The location is {}.",
    "The staff were {}.",
    "The receptionist was {}.",
    "The breakfast was {}.",
    "The neighborhood is {}.",
    "It was expensive for what it is.",
    "The price was {}.",
    "Everything was clean.",
    "The floors were dirty.",
    "This inn is {}.",
    "The inn was {}.",
    "I think the Bellwether is {}.",
    "The problem was {} to find.",
]


@pytest.fixture(scope="module")
def inputs(read, watch_reviews):
    return OpinionInputs(read([review["text"] for review in watch_reviews()]), 3, SEEDS)


@pytest.fixture(scope="module")
def inn(read):
    rng, verdicts = random.Random(0), ["great", "excellent", "awful", "poor", "fine"]
    texts = [
        " ".join(line.format(rng.choice(verdicts)) for line in rng.sample(INN, 3))
        for _ in range(200)
    ]
    return OpinionInputs(read(texts), 24, domain="inn", encode=load_encoder())


@pytest.fixture(scope="module")
def mentioned(read):
    def aspects_of(inputs, *texts):
        fit = FACET.fit(inputs)
        names = outline(inputs, fit, {}).names
        clauses, aspects = FACET.label(fit.parameters, read(texts)).mention_pairs()
        return [{names[k] for k in aspects[clauses == i]} for i in range(len(texts))]

    return aspects_of


def words(aspect, n=4):
    return {word for word, _ in aspect.words[:n]}


def names_of(inputs):
    return sorted(outline(inputs, FACET.fit(inputs), {}).names)


def accuracy(names, labels, records):
    found = zip((names[k] for k in labels.aspects), np.sign(labels.polarity), strict=True)
    gold = (opinion for review in records for opinion in review["gold"])
    return np.mean([a == b for a, b in zip(found, gold, strict=True)])


@pytest.mark.parametrize("encoded", [True, False])
@pytest.mark.parametrize("seeds", [SEEDS, {"screen": ["screen"]}, {}])
def test_planted_opinions_are_found_with_any_seeds_or_none(
    inputs, read, watch_reviews, seeds, encoded
):
    ratings = np.array([review["rating"] for review in watch_reviews()], float)
    encode = load_encoder() if encoded else None
    given_ = replace(inputs, aspect_seeds=seeds, n_aspects=8, ratings=ratings, encode=encode)
    fit = FACET.fit(given_)
    names = outline(given_, fit, {}).names
    assert sorted(names) == ["battery", "screen", "strap"]
    assert {"strap", "buckle"} <= words(fit.aspects[names.index("strap")])
    assert accuracy(names, fit.labels, watch_reviews()) > 0.95
    later = watch_reviews(40, seed=1)
    labels = FACET.label(fit.parameters, read([review["text"] for review in later]))
    assert accuracy(names, labels, later) > 0.95


def test_qualities_are_named_and_the_thing_its_brand_and_vague_nouns_are_not(inn):
    found = set(" ".join(names_of(inn)).split())
    assert {"location", "staff", "breakfast", "price", "cleanliness"} <= found
    assert not found & {"inn", "bellwether", "problem"}


def test_a_clause_mentions_no_aspect_one_or_several_and_need_not_name_it(inn, mentioned):
    texts = "This inn is great.", "So expensive!", "The breakfast and location were poor."
    nothing, implied, both = mentioned(inn, *texts)
    assert (nothing, implied, len(both)) == (set(), {"price"}, 2)


def test_a_waste_of_money_is_a_verdict_on_the_whole_and_not_on_the_price(read, mentioned):
    verdicts = ["I wasted my money.", "It is not worth the hassle.", "A cheap piece of junk."]
    prices = ["The price is good.", "It was cheap.", "Worth the money.", "Too expensive."]
    shop = OpinionInputs(read([*verdicts, *prices] * 20), 24, encode=load_encoder())
    assert mentioned(shop, *verdicts, "The price is good.") == [set(), set(), set(), {"price"}]
    unseen = ["Avoid at all costs.", "A waste of time and money.", "Spend your money elsewhere."]
    assert mentioned(shop, *unseen) == [set()] * 3


def test_cheap_as_a_complaint_is_of_the_build_unless_it_is_a_seed(read, mentioned):
    rng, builds = random.Random(0), ["It is sturdy.", "It is flimsy.", "The quality is poor."]
    prices = ["The price is good.", "The price is cheap.", "Good value.", "Too expensive."]
    texts = [f"{rng.choice(prices)} {rng.choice(builds)}" for _ in range(100)]
    seeds = {"price": ["price"], "build": ["sturdy", "flimsy"]}
    shop = OpinionInputs(read(texts), 2, seeds, encode=load_encoder())
    said = "It looks cheap.", "Nice and cheap.", "Sadly not cheap."
    assert mentioned(shop, *said) == [{"build"}, {"price"}, {"price"}]
    seeded = replace(shop, aspect_seeds=seeds | {"price": ["price", "cheap"]})
    assert mentioned(seeded, "It looks cheap.") == [{"price"}]


def test_a_phrase_seed_that_nobody_uses_leaves_its_name_to_find_the_aspect(inputs, mentioned):
    seeded = replace(inputs, aspect_seeds=SEEDS | {"battery": ["battery life"]})
    assert mentioned(seeded, "The battery is awful") == [{"battery"}]


def test_a_seed_matches_its_form_in_ing_and_its_compounds(read, mentioned):
    text = read(["Charging is slow.", "The charge time is long.", "The lid is good."] * 5)
    seeded = OpinionInputs(text, 2, {"power": ["charge"], "lid": ["lid"]})
    assert mentioned(seeded, "Charging is slow", "The charge time is long") == [{"power"}] * 2


def test_a_few_reviews_bear_out_no_aspect_and_one_long_review_none(read):
    few = read(["The speakers are loud. The case is thin.", "The screen is good.", "Nice!"])
    long = read(["The screen is great. " * 200, "The lid is good.", "It came today."])
    assert names_of(OpinionInputs(few, 24)) == names_of(OpinionInputs(long, 24)) == []


def test_another_language_needs_no_encoder_and_its_minority_is_not_forced_in(read, mentioned):
    def never(texts):
        raise AssertionError("the encoder reads only English")

    lines = ["Der Akku ist schwach.", "Die Kamera ist gut.", "Dieses Handy ist toll."]
    german = [RawReview(text=line, language="de") for line in lines] * 10
    assert names_of(OpinionInputs(read(german), 24, encode=never)) == ["akku", "kamera"]
    mixed = OpinionInputs(read([*german, *["The delivery was slow."] * 40]), 24)
    assert mentioned(mixed, german[0], "The delivery was slow.") == [set(), {"delivery"}]


def test_each_aspect_has_its_own_words_of_praise_and_complaint(inputs):
    strap = FACET.fit(inputs).aspects[2]
    assert {word for word, _ in strap.praise[:2]} == {"perfect", "good"}
    assert {word for word, _ in strap.complaint[:2]} == {"flimsy", "useless"}


def test_one_sentence_holds_two_opinions_even_as_the_only_review(read):
    seeds = {"food": ["food"], "service": ["service"]}
    labels = FACET.fit(OpinionInputs(read(["Good food but slow service"]), 2, seeds)).labels
    assert labels.aspects.tolist() == [0, 1]
    assert np.sign(labels.polarity).tolist() == [1, -1]
    assert labels.mentions().all()


def test_a_bare_verdict_and_unknown_words_mention_nothing(inputs, mentioned):
    assert mentioned(inputs, "Lovely!", "Happy birthday", "So it is") == [set()] * 3


def test_a_known_aspect_needs_less_evidence_but_some(read):
    texts = ["The lid is good."] * 30 + ["The spout is poor."] * 3 + ["My cat is fine."]
    known = [[KnownAspect("spout", ("spout",)), KnownAspect("hinge", ("hinge",))]]
    alone = OpinionInputs(read(texts), 24)
    assert (names_of(alone), names_of(replace(alone, known=known))) == (["lid"], ["lid", "spout"])
    assert [aspect.name for aspect in FACET.fit(replace(alone, known=known)).evidence] == ["lid"]


def test_ample_text_overrules_what_other_domains_know(read):
    texts = ["The lid is good.", "It came today.", "Thank you.", "Buy it.", "Why not?"] * 1500
    ample = OpinionInputs(read([*texts, *["The spout is poor."] * 11]), 24)
    known = [[KnownAspect("spout", ("spout",)), KnownAspect("lid", ("lid", "today"))]] * 9
    plain, informed = (FACET.fit(inputs) for inputs in (ample, replace(ample, known=known)))
    assert [(a.title, a.words) for a in informed.aspects] == [("lid", plain.aspects[0].words)]


def test_in_thin_text_a_must_link_brings_a_word_in(read, mentioned):
    thin = OpinionInputs(read(["The lid is good."] * 8 + ["I hate the cap", "A cap, sadly"]), 24)
    known = [[KnownAspect("lid", ("lid", "a", "b", "cap"))]] * 5
    assert mentioned(thin, "The cap is poor") == [set()]
    assert mentioned(replace(thin, known=known), "The cap is poor") == [{"lid"}]


def test_in_thin_text_a_cannot_link_holds_a_related_word_off(read):
    texts = ["The lid is good.", "The lid is good with a cap."] * 8
    thin = OpinionInputs(read([*texts, *["It came today.", "Thank you.", "Buy it now."] * 20]), 24)
    known = [[KnownAspect("lid", ("lid",)), KnownAspect("top", ("top", "cap"))]] * 5
    plain, informed = (
        dict(FACET.fit(inputs).aspects[0].words) for inputs in (thin, replace(thin, known=known))
    )
    assert informed.get("cap", 0) < 0.9 * plain["cap"]


def test_a_word_in_passing_is_no_mention_unless_it_is_a_seed(inn, mentioned):
    texts = "Lovely breakfast", "Breakfast ends at nine", "We met Ann in the breakfast queue"
    assert mentioned(inn, *texts) == [{"breakfast"}, {"breakfast"}, set()]
    assert mentioned(replace(inn, aspect_seeds={"food": ["breakfast"]}), texts[2]) == [{"food"}]


def test_a_seeded_aspect_has_its_qualitys_words_and_no_phrase_swallows_a_seed(inn, mentioned):
    seeded = replace(inn, aspect_seeds={"tariff": ["price"], "grounds": ["area"]})
    assert mentioned(seeded, "So expensive!", "I like the area") == [{"tariff"}, {"grounds"}]


def test_a_mixed_department_does_not_take_its_goods_for_aspects(read):
    judged = ["The handle is good.", "The hose is poor."] * 10
    goods = "rake", "spade", "mower", "feeder", "trap", "sprayer", "shed", "barrow"

    def names(things):
        texts = [*judged, *(f"I like this {thing}." for thing in things * 8)]
        return names_of(OpinionInputs(read(texts), 24, encode=load_encoder()))

    assert (names(goods[5:6]), names(goods)) == (["handle", "hose"], ["handle"])


def test_the_text_verifies_or_rejects_other_domains_links(inputs):
    known = [[KnownAspect("strap", ("strap", "buckle", "pixel")), KnownAspect("a", ("screen",))]]
    fit = FACET.fit(replace(inputs, known=known))
    verdicts = {check[:3]: check.accepted for check in fit.checks}
    assert verdicts["must", "buckle", "strap"]
    assert verdicts["cannot", "screen", "strap"]
    assert not verdicts["must", "pixel", "strap"]
    assert "pixel" not in words(fit.aspects[2], 30)


@pytest.mark.parametrize("seeds", [SEEDS, {}])
@pytest.mark.parametrize("pair", [("strap", "wrist"), ("leather", "wrist")])
def test_a_cannot_link_parts_two_words(inputs, seeds, pair):
    links = VerifiedLinks(cannot=(WordLink(*pair, 1, pinned=True),))
    fit = FACET.fit(replace(inputs, aspect_seeds=seeds, links=links))
    assert not any(set(pair) <= words(aspect, 30) for aspect in fit.aspects)


@pytest.mark.parametrize("seeds", [SEEDS, {}])
@pytest.mark.parametrize("pair", [("glass", "strap"), ("glass", "wrist")])
def test_a_pin_joins_two_words_against_the_text(inputs, seeds, pair):
    links = VerifiedLinks(must=(WordLink(*pair, 1, pinned=True),))
    fit = FACET.fit(replace(inputs, aspect_seeds=seeds, links=links))
    assert any(set(pair) <= words(aspect, 8) for aspect in fit.aspects)


def test_names_pass_to_the_most_alike_aspects_and_never_clash():
    def aspect(*terms, name=None):
        return Aspect(tuple((term, 1.0) for term in terms), name=name)

    earlier = {"power": aspect("battery", "charge").words, "fit": aspect("size").words}
    aspects = [
        aspect("x", name="Lens"),
        aspect("lens", "cap"),
        aspect("charge", "battery"),
        aspect(),
    ]
    assert name_aspects([*aspects, aspect()], earlier) == (
        "Lens",
        "lens, cap",
        "power",
        "unnamed",
        "unnamed 2",
    )


_WORDS = st.sampled_from(["the lid", "is", "not", "good", "bad", "but", ".", "a_b", "5", "très"])
_TEXTS = st.lists(_WORDS, max_size=8).map(" ".join)


@given(
    st.lists(st.tuples(_TEXTS, _TEXTS, st.sampled_from([1, 3, 5, np.nan])), max_size=7),
    st.sampled_from([{}, {"lid": ["lid"], "gone": ["absent"]}, {"gone": ["absent"]}]),
    st.integers(0, 2),
    st.booleans(),
)
def test_any_small_domain_fits_with_finite_labels(read, reviews, seeds, extra, encoded):
    text = read([RawReview(cons=cons, text=body) for cons, body, _ in reviews])
    ratings = np.array([rating for *_, rating in reviews], float)
    encode = load_encoder() if encoded else None
    inputs = OpinionInputs(text, len(seeds) + extra, seeds, ratings=ratings, encode=encode)
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        fit = FACET.fit(inputs)
        later = FACET.label(fit.parameters, text)
    names = outline(inputs, fit, {}).names
    assert len(set(names)) == len(fit.aspects) <= inputs.n_aspects
    for labels in (fit.labels, later):
        assert (len(labels.aspects), len(labels.review_polarity)) == (
            len(text.clauses),
            len(reviews),
        )
        assert np.all(np.abs([labels.polarity, labels.confidence]) <= 1 + 1e-6)
        assert "gone" not in {names[k] for k in labels.mention_pairs()[1]}


def test_one_endless_word_does_not_swell_the_stored_model(read):
    fit = FACET.fit(OpinionInputs(read(["x" * 100_000, "7" * 100_000, "The lid is good"]), 2))
    assert sum(array.nbytes for array in fit.parameters.values()) < 10_000


def test_at_this_price_does_not_make_price_the_thing_reviewed(demo_store):
    assert "price" in [row["aspect"] for row in demo_store.aspects("laptop")["aspects"]]
