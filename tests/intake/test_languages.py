import pytest

from topicloom.daemon.intake.languages import detect

GERMAN = "Die Lampe ist hell und der Schirm sieht gut aus."
JAPANESE = "このランプはとても明るくて使いやすいです。"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (GERMAN, "de"),
        ("Muy buena lámpara", "es"),
        ("<p class='the and'>La lampe est très belle mais elle chauffe</p>", "fr"),
        ("Очень хорошая лампа", "ru"),
        ("Nicht\x07 gut, leider kaputt", "de"),
    ],
)
def test_other_languages_are_told(text, code):
    assert detect(text, "en") == code


@pytest.mark.parametrize(
    "text", ["Pro", "ok", "Canon EOS 5D", "aux cable", "Rio de Janeiro shuts port", "🙂", "5/5"]
)
def test_names_and_scraps_are_not_taken_for_other_languages(text):
    assert detect(text, "en") in ("en", None)


def test_each_record_is_read_in_its_language_or_set_aside_and_counted(store):
    texts = ["The lamp is bright.", "Nice", GERMAN, JAPANESE]
    reviews = [{"text": text} for text in texts] + [{"text": "Hell", "language": "German"}]
    assert store.add("reviews", reviews, domain="x")["detected_languages"] == {"de": 1}
    assert [tuple(row.values())[1:] for row in store.status()["languages"]] == [
        ("de", 2, 0),
        ("en", 2, 0),
        ("ja", 0, 1),
    ]


def test_a_tag_that_is_not_known_gives_way_to_the_text(store):
    text = "O candeeiro é muito bonito mas não funciona bem"
    store.add("reviews", [{"text": text, "language": "brazilian"}], domain="x")
    assert store.db.value("SELECT language FROM reviews") == "pt"


def test_a_text_that_only_begins_with_noise_is_not_set_aside():
    noise = "Bwarrrngaroo beoooghreaeaugh meedle wee weee dooobleee roo roor orroo juh uh duh "
    said = "That is how it sounds. I would buy this again if they had one, but for now it will do."
    assert detect(noise * 4 + said, "en") in ("en", None)
