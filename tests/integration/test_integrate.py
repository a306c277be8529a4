import csv
import io
import json
import tracemalloc

import numpy as np
import pytest
from markdown_it import MarkdownIt

from topicloom.errors import NotFoundError, UsageError
from topicloom.models.core.links import WordLink
from topicloom.models.integration import sentences, stance
from topicloom.models.integration.anchored import align
from topicloom.models.integration.expert import read_expert
from topicloom.models.integration.method import METHODS, UNPLACED
from topicloom.models.integration.problem import Public, pose
from topicloom.models.integration.sentences import Remarks
from topicloom.models.opinions.polarity import UNTAUGHT, read_polarity
from topicloom.models.text.encoder_files import EncoderOnFirstUse
from topicloom.models.text.reviews import RawReview, tokenise_reviews


def opinions(aspect):
    return [o for kind in ("similar", "supplementary", "opinions") for o in aspect.get(kind, [])]


def sources(aspect):
    return [review for opinion in opinions(aspect) for review in opinion["review_ids"]]


def polarity_of(text):
    return read_polarity(UNTAUGHT, text).clauses


def sentences_of(*texts):
    text = tokenise_reviews([RawReview(text=text) for text in texts])
    return Remarks.of(text, polarity_of(text))


@pytest.fixture
def phones(fill, planted):
    return fill(planted.reviews)


@pytest.mark.parametrize(("model", "least"), [("anchored", 40), ("plsa", 30)])
def test_planted_aspects_are_recovered(phones, planted, model, least):
    summary = phones.integrate("phone", planted.expert, extra=1, model=model)
    found = [*summary["aspects"], *summary["extra"]]
    for aspect, name in zip(found, ["Battery", "Screen", "extra"], strict=True):
        assert sum(review.startswith(name) for review in sources(aspect)) >= least
        assert aspect["support"] == sum(opinion["support"] for opinion in opinions(aspect))
    assert sum(len(sources(aspect)) for aspect in found) == 120
    assert set(summary["extra"][0]["name"].split(", ")) == {"courier", "parcel"}


def test_only_what_agrees_with_the_expert_is_similar(phones, planted):
    aspects = phones.integrate("phone", planted.expert)["aspects"]
    similar = [[opinion["text"] for opinion in aspect["similar"]] for aspect in aspects]
    assert similar == [["The battery is great on a trip."], ["The screen is horrible in sunlight."]]


def test_each_point_is_agreed_with_disputed_or_added_to(fill):
    said = {
        "The battery life is great.": 3,
        "The battery life is amazingly short.": 9,
        "The battery is removable.": 2,
        "The screen is very bright.": 8,
        "The screen is dim.": 1,
        "The screen cracked.": 4,
    }
    texts = [text for text, n in said.items() for _ in range(n)]
    store = fill([{"id": str(i), "domain": "phone", "text": t} for i, t in enumerate(texts)])
    expert = "Screen\nThe screen is bright.\nBattery\nBattery life is excellent. It is sealed."
    summary = store.integrate("phone", expert)
    assert {
        o["text"]: (o["stance"], o["point"]) for a in summary["aspects"] for o in opinions(a)
    } == dict(zip(said, [("agrees", 0), ("disputes", 0), ("adds", None)] * 2, strict=True))
    assert [(a["agree"], a["dispute"], a["add"]) for a in summary["aspects"]] == [
        (8, 1, 4),
        (3, 9, 2),
    ]
    assert [(d["aspect"], d["text"], d["dispute"]) for d in summary["differences"]] == [
        ("Battery", "Battery life is excellent.", 9)
    ]
    report = store.integrate("phone", expert, markdown=True)
    assert report.index("differ most") < report.index("## Battery") < report.index("## Screen")


def test_the_filter_narrows_the_owners(fill, planted):
    store = fill([review | {"rating": 1 + i % 5} for i, review in enumerate(planted.reviews)])
    assert store.integrate("phone", planted.expert, stars="1-2")["sentences"] == 48


def test_the_encoder_places_words_that_the_expert_never_used(fill):
    texts = [
        "The fish was fresh.",
        "Our waiter was kind.",
        "Salmon and tuna.",
        "The waitress smiled.",
    ]
    store = fill([{"id": str(i), "domain": "cafe", "text": t} for i, t in enumerate(texts)])
    summary = store.integrate("cafe", "# Fish\nThe fish is good.\n# Waiter\nThe waiter is good.")
    assert [sorted(sources(aspect)) for aspect in summary["aspects"]] == [["0", "2"], ["1", "3"]]


def test_with_no_extra_aspects_unrelated_sentences_are_left_out(phones, planted):
    summary = phones.integrate("phone", planted.expert, extra=0)
    assert (summary["unplaced"], summary["extra"]) == (40, [])


def test_a_must_link_bridges_words_that_never_meet(planted):
    said = sentences_of("The battery died.", "The screen cracked.", "The panel flickers.")
    segments = read_expert(planted.expert)
    for links, panel in (((), UNPLACED), ([WordLink("panel", "screen", 1.0)], 1)):
        public = Public("phone", said, [], "en", polarity_of, must_links=links)
        assert align(pose(segments, public)[0]).tolist() == [0, 1, panel]


def test_paragraphs_are_named_by_their_words(phones):
    summary = phones.integrate("phone", "The battery is fine.\n\nThe screen is dim.")
    assert [aspect["name"] for aspect in summary["aspects"]] == ["battery", "screen"]


def test_an_item_has_its_own_reviews_and_its_sure_matches(fill, planted):
    store = fill([*planted.reviews, {"id": "x-1", "domain": "phone", "text": "The battery died."}])
    store.db.run("INSERT INTO sure_matches SELECT key, 'p1' FROM reviews WHERE item IS NULL")
    battery, _ = store.integrate("phone", planted.expert, item="p1", extra=0)["aspects"]
    assert sorted(sources(battery)) == sorted(["x-1", *(f"Battery-{i}" for i in range(1, 40, 2))])


def test_a_query_keeps_the_most_relevant_sentences(monkeypatch):
    said = sentences_of(
        "Kim won.", "Rain fell.", "Kim Lee won.", "Lee lost a long hard race.", "Kim"
    )
    assert len(said.retrieve({"kim", "lee"})) == 3
    monkeypatch.setattr(sentences, "RETRIEVED", 1)
    best = said.retrieve({"kim", "lee"})
    assert best.texts == ["Kim Lee won."]
    assert "kim" not in best.terms.vocabulary


def test_a_query_narrows_a_domain(phones, planted):
    battery, screen = phones.integrate("phone", planted.expert, query="trips")["aspects"]
    assert (battery["support"] > 0, screen["support"]) == (True, 0)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"expert": "# Soup\nThe broth has leeks.\n# Wine\nA red."}, UsageError, "off topic"),
        ({"expert": "# The\nIt is."}, UsageError, "off topic"),
        ({"expert": " "}, UsageError, "empty"),
        ({"item": "p9"}, NotFoundError, "no item"),
        ({"query": "giraffe"}, NotFoundError, "mentions"),
        ({"query": "the"}, UsageError, "stop words"),
        ({"extra": -1}, UsageError, "--extra"),
        ({"model": "lda"}, UsageError, "anchored or plsa"),
        ({"news": True, "item": "p1"}, UsageError, "--item"),
    ],
)
def test_bad_requests_name_their_cause(phones, planted, options, error, cause):
    with pytest.raises(error, match=cause):
        phones.integrate("phone", **{"expert": planted.expert} | options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", METHODS)
@pytest.mark.parametrize(
    "texts", [["battery"], ["The battery is ok."] * 9, ["It is.", "A screen."]]
)
def test_tiny_collections_are_summarised(fill, planted, model, texts):
    store = fill([{"id": str(i), "domain": "phone", "text": t} for i, t in enumerate(texts)])
    summary = store.integrate("phone", planted.expert, model=model)
    placed = np.sum([aspect["support"] for aspect in summary["aspects"] + summary["extra"]])
    assert placed + summary["unplaced"] == summary["sentences"] > 0


def test_a_review_stays_text_in_the_report(fill, planted):
    text = "The battery | [is](x) *very* `odd` at http://example.org ![a](b)"
    store = fill([{"id": "a_b_", "domain": "phone", "text": text}])
    report = store.integrate("phone", planted.expert, markdown=True)
    assert f"<td>{text}</td>" in MarkdownIt("commonmark").enable("table").render(report)


def test_the_command_prints_a_table_json_and_csv(phones, planted, cli, tmp_path):
    (expert := tmp_path / "expert.md").write_text(planted.expert)
    assert "Where they differ most" in cli("integrate", "phone", expert).out
    summary = json.loads(cli("integrate", "phone", expert, "--json").out)
    assert {"text", "support", "review_ids"} <= set(summary["aspects"][0]["similar"][0])
    rows = csv.DictReader(io.StringIO(cli("integrate", "phone", expert, "--csv").out))
    assert sum(int(row["support"]) for row in rows) == 120 - summary["unplaced"]


def test_the_three_tasks_are_scored_on_a_users_labels(phones, planted, tmp_path):
    (labels := tmp_path / "labels.csv").write_text(
        "Text,Aspect,Similar\n"
        "The battery is great on a trip.,battery,yes\n"
        "One charge did the trip.,Battery,no\n"
        "A screen of few pixels.,Screen,\n"
        "The screen has a lovely resolution.,Battery,\n"
        "The courier left the parcel.,extra,\n"
    )
    default, _ = phones.evaluate_integration("phone", planted.expert, labels, extra=1)
    scores = [default[task] for task in ("extra_recall", "extra_precision", "alignment", "similar")]
    assert scores == [1, 1, 0.75, 1]
    labels.write_text("text,aspect\nIt rings.,Sound\n")
    with pytest.raises(UsageError, match="'Sound' is not one of Battery, Screen"):
        phones.evaluate_integration("phone", planted.expert, labels)


def test_the_news_is_read_by_query(store):
    said = {
        "tax": "Mayor Okafor will cut the tax on rents. The weather was mild.",
        "tram": "Okafor opened the tram to the harbour. Trams are popular.",
        "other": "The governor raised the tax.",
    }
    store.add(
        "news", [{"id": id_, "published": "2025-03-01", "text": t} for id_, t in said.items()]
    )
    store.tick()
    expert = "# Taxes\nShe favours a lower tax.\n# Transport\nShe backs the tram."
    summary = store.integrate("Okafor", expert, news=True)
    assert [sources(aspect) for aspect in summary["aspects"]] == [["tax"], ["tram"]]
    assert summary["sentences"] == 2
    with pytest.raises(NotFoundError, match="No article mentions 'Nobody Known'"):
        store.integrate("news", expert, query="Nobody Known", news=True)


def test_a_short_expert_text_does_not_swallow_other_subjects(fill, planted):
    parts = ["refund", "invoice", "coupon", "receipt", "voucher", "courier"]
    unrelated = [f"The {a} and the {b} took a day." for a in parts for b in parts if a != b]
    others = [{"id": f"x-{i}", "domain": "phone", "text": text} for i, text in enumerate(unrelated)]
    store = fill(planted.reviews + others)
    (battery,) = store.integrate("phone", "# Battery\nIt lasts a day.", extra=0)["aspects"]
    assert {review.split("-")[0] for review in sources(battery)} == {"Battery"}


def test_unlike_sentences_lend_no_support(fill, planted):
    words = [f"{a}{b}ot" for a in "bdfgklmnp" for b in "aeiou"]
    texts = [f"The battery has a {word} and a {word}ix." for word in words]
    store = fill([{"id": str(i), "domain": "phone", "text": text} for i, text in enumerate(texts)])
    *distinct, rest = store.integrate("phone", planted.expert)["aspects"][0]["supplementary"]
    assert {opinion["support"] for opinion in distinct} == {1}
    assert (rest["miscellaneous"], rest["support"]) == (True, len(texts) - len(distinct))


@pytest.mark.parametrize("encode", [None, EncoderOnFirstUse(None)], ids=["nouns", "encoder"])
def test_a_link_between_words_that_only_go_together_names_no_subject(encode):
    said = sentences_of("The sound is loud.", "I like the tablet.", "The speaker is great.")
    links = [WordLink("like", "sound", 1.0), WordLink("sound", "speaker", 1.0)]
    public = Public("tablet", said, [], "en", polarity_of, encode, links)
    problem, _ = pose(read_expert("# Sound\nThe sound is poor."), public)
    words = np.array(said.terms.vocabulary)[problem.synonyms]
    assert words.tolist() == [["sound", "speaker"], ["speaker", "sound"]]
    assert align(problem)[1] == UNPLACED


def test_a_brand_is_no_extra_aspect():
    things = ["sound"] * 6 + ["Quill"] * 9 + ["strap"] * 6
    said = sentences_of(*(f"I noticed the {thing} on day{n}." for n, thing in enumerate(things)))
    public = Public("tablet", said, [], "en", polarity_of)
    problem, _ = pose(read_expert("# Sound\nThe sound is poor."), public, extra=1)
    assert {thing for thing, at in zip(things, align(problem), strict=True) if at == 1} == {"strap"}


def test_a_long_section_is_compared_with_many_sentences_in_little_memory(monkeypatch):
    said = sentences_of(*["The screen is bright.", "The screen is dim.", "It fell."] * 700)
    public = Public("phone", said, [], "en", polarity_of)
    problem, _ = pose(read_expert("# Screen\n" + "The screen is bright. " * 500), public)
    members = np.arange(len(said))
    at_once = stance.stances(problem, 0, members)
    monkeypatch.setattr(stance, "_PAIRS", 20_000, raising=False)
    tracemalloc.start()
    in_blocks = stance.stances(problem, 0, members)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * len(said) * 500  # one table of every sentence by every point
    assert set(in_blocks.sides) == {1, 0, -1} and np.array_equal(in_blocks, at_once)
