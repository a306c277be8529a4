from textwrap import fill

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.errors import UsageError
from topicloom.models.integration.expert import Segment, read_expert


def aspects(source):
    return [part for part in read_expert(source) if part.kind == "aspect"]


BOTH = [Segment("Battery", "It lasts all day."), Segment("Screen", "It is dim.")]


@pytest.mark.parametrize(
    "source",
    [
        "# Battery\n\nIt lasts\nall day.\n\n# Screen\n\nIt is dim.\n",
        "\ufeff# Battery\r\nIt lasts all day.\r\n# Screen #\r\nIt is dim.",
        "Battery\n-------\nIt lasts all day.\n\nScreen\n------\nIt is dim.",
        "# Our review\n\nBy a critic.\n\n## Battery\nIt lasts all day.\n## Screen\nIt is dim.",
        "# Our review\n# Battery\nIt lasts all day.\n# Screen\nIt is dim.",
        "---\ntitle: Review\n---\n# Battery\nIt lasts all day.\n# Screen\nIt is dim.",
        "# Power\n## Battery\nIt lasts all day.\n# Looks\n## Screen\nIt is dim.",
        "# **Battery**\nIt *lasts* [all day](x).![a](b)\n# Screen\n```\n# no\n```\nIt is dim.",
        "Battery\n\nIt lasts all day.\n\nScreen\n\nIt is dim.",
        "Battery\nIt lasts all day.\nScreen:\nIt is dim.",
        "Our review\n\n**Battery**\nIt lasts all day.\n\n**Screen**\nIt is dim.",
        "Battery: It lasts all day.\n\nScreen: It is dim.",
        "- Battery: It lasts all day.\n- Screen: It is dim.",
        "Lumo 3\nA phone.\n1. Battery\nIt lasts all day.\n2. Screen\nIt is dim.\nVerdict\nGood.",
        "The phone that does nearly all that we asked of it, and more\nMarch 4, 2024\n"
        "Battery\nIt lasts\nall day.\nAdvertisement\nScreen\nIt is dim.",
        "<nav>Home</nav><h1>Lumo</h1><p>Hello.</p><h2><b>Battery</b></h2><p>It lasts\nall day.</p>"
        "<h2>\nScreen</h2><div>It is dim.</div><footer>Ours</footer>",
        "<p><strong>Battery</strong><br>It lasts all day.</p><p><b>Screen</b></p><p>It is dim.</p>",
    ],
)
def test_files_as_people_save_them(source):
    assert aspects(source) == BOTH


@pytest.mark.parametrize(
    "source",
    [
        "It lasts all day.\n\nIt is dim.\n\nIt is cheap.",
        "It lasts all day.\nIt is dim.\nIt is cheap.",
        "    It lasts all day.\n\nIt is dim.\n\nIt is cheap.",
        "# Our review\n\nIt lasts all day.\n\nIt is dim.\n\nIt is cheap.",
        "Our review\n\nIt lasts all day.\n\nIt is dim.\n\nIt is cheap.",
        "Lumo review\nBy A. Critic\nThe Lumo is here.\nIt lasts all day.\nIt is dim.\nIt is cheap.",
    ],
)
def test_plain_paragraphs_are_aspects(source):
    texts = ["It lasts all day.", "It is dim.", "It is cheap."]
    assert aspects(source) == [Segment("", text) for text in texts]


def test_what_is_left_out_is_named():
    source = (
        "Lumo review\nBy A. Critic\nHere it is.\nLens\nSharp.\nGrip\nSmall.\nConclusion\nBuy it."
    )
    assert [(part.kind, part.text) for part in read_expert(source)] == [
        ("title", "Lumo review"),
        ("byline", "By A. Critic"),
        ("introduction", "Here it is."),
        ("aspect", "Sharp."),
        ("aspect", "Small."),
        ("conclusion", "Buy it."),
    ]


@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("width", [60, 80, 100])
def test_lines_wrapped_for_their_width_stay_in_their_paragraph(width, between):
    texts = [
        "The battery lasted for nine hours in our test, which is good. Google says that it will "
        "last for ten, and it charges over USB. Fine.",
        "The screen is bright and sharp, and it can be read in the sun. Colours are a little cold "
        "out of the box, but they can be tuned, as ever.",
    ]
    source = between.join(fill(text, width) for text in texts)
    assert [part.text for part in read_expert(source)] == texts


def test_an_outline_is_enough():
    assert [s.heading for s in read_expert("# Lens\n# Grip\n# Price")] == ["Lens", "Grip", "Price"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "empty"),
        (" \n#\n<!-- to do -->", "empty"),
        ("a" * 200_001, "longer than"),
        ("".join(f"# {i}\n" for i in range(101)), "the limit is 100"),
    ],
    ids=["nothing", "only markup", "long", "many"],
)
def test_unusable_text_is_refused_with_the_cause(source, cause):
    with pytest.raises(UsageError, match=cause):
        read_expert(source)


@given(st.text("#=-*:. \nAb", max_size=30))
def test_any_text_gives_aspects_or_is_called_empty(source):
    try:
        assert all(segment.heading or segment.text for segment in read_expert(source))
    except UsageError as error:
        assert "empty" in str(error)


def test_bullets_under_a_plain_heading_are_its_points():
    source = "Battery:\n- Lasts all day\n- Charges fast\n\nScreen\n* Very dim"
    assert aspects(source) == [
        Segment("Battery", "Lasts all day\nCharges fast"),
        Segment("Screen", "Very dim"),
    ]
    for title in ("", "Lumo X1\n"):
        assert [part.heading for part in aspects(f"{title}- Lens\n- Grip")] == ["Lens", "Grip"]


@pytest.mark.parametrize("stop", "。！？")
def test_a_chinese_sentence_is_no_heading(stop):
    source = f"电池\n电池很耐用{stop}\n屏幕\n屏幕太暗了{stop}"
    assert [part.heading for part in aspects(source)] == ["电池", "屏幕"]


@pytest.mark.parametrize("line", ["By far the best we tested", "Updated firmware helps"])
def test_a_remark_that_opens_like_a_byline_stays_in_its_aspect(line):
    parts = read_expert(f"Updated 3 May 2025\n\n## Battery\n{line}\n## Screen\nIt is dim.")
    assert [(part.kind, part.text) for part in parts][:2] == [
        ("byline", "Updated 3 May 2025"),
        ("aspect", line),
    ]


def test_a_page_that_is_one_form_is_read_without_its_fields():
    body = "<h2>Lens</h2><p>Sharp.</p><h2>Grip</h2><p>Small.</p><label>Your name</label><input>"
    parts = read_expert(f"<html><form>{body}</form></html>")
    assert [(part.heading, part.text) for part in parts] == [("Lens", "Sharp."), ("Grip", "Small.")]
