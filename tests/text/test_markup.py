import pytest

from topicloom.models.text.markup import plain_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<h1>Storm</h1><p>It <em>rain</em>ed.<br>Hard</p>", "Storm\nIt rained.\nHard"),
        ("<style>p{}</style><!-- x --><a href='y'>AT&amp;T</a><script>z()</script>", "AT&T"),
        ("fish &amp; chips &#233; R&D &copy=1", "fish & chips é R&D &copy=1"),
        ("<p>One</p><script src='a.js' /><p>Two</p>", "One\nTwo"),
        ("<iframe src='a'/><p>One</p><iframe src='b'><b>Two</b></iframe>", "One\nTwo"),
        ("Acme <ACME.L> rose, as 3 < 4 and a <b or c > d", None),
    ],
)
def test_markup_is_reduced_and_other_text_left_alone(text, expected):
    assert plain_text(text) == (expected or text)


def test_deep_nesting_loses_no_text():
    assert plain_text("<div>word " * 50_000).split() == ["word"] * 50_000
