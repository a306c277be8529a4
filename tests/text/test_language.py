import pytest

from topicloom.models.text import language
from topicloom.models.text.language import language_named, language_of


@pytest.mark.parametrize("tag", ["en", "EN", "en-GB", "en_US", "English", "eng", None, "und"])
def test_tags_are_normalised(tag):
    assert language_of("It’s raining", tag, "en") is language_named("en")


@pytest.mark.parametrize(
    ("text", "declared", "cause"),
    [
        ("rain", "klingon", "not known"),
        ("東京で大雨が降りました。", None, "Japanese"),
        ("東京大雨", "ja", "cannot be segmented"),
        ("ฝนตกหนักในกรุงเทพมหานคร", "en", "cannot be segmented"),
        ("<p class='a b c d e f g h i j k l m n'>東京で大雨が降りました。</p>", None, "Japanese"),
    ],
)
def test_unreadable_text_is_refused_with_the_remedy(text, declared, cause):
    with pytest.raises(ValueError, match=f"{cause}.*`tokens`"):
        language_of(text, declared, "en")


@pytest.mark.parametrize(
    ("text", "extra"), [("北京下了大雨", "chinese"), ("서울에 비가", "korean")]
)
def test_a_missing_extra_is_named(monkeypatch, text, extra):
    monkeypatch.setattr(language, "find_spec", lambda name: None)
    monkeypatch.setattr(language, "language_named", language_named.__wrapped__)
    with pytest.raises(ValueError, match=rf"`{extra}` extra \(`pip install \w+`\)"):
        language_of(text, None, "en")


def test_english_lemmas_are_modern_words():
    words = ["mixed", "growing", "developed", "hoped", "caring", "eyes", "gone", "making", "aides"]
    lemmas = list(map(language_named("en").lemma, words))
    assert lemmas == ["mix", "grow", "develop", "hope", "care", "eye", "go", "make", "aide"]


def test_vowel_signs_stay_inside_words():
    assert language_named("hi").clause_words("भारत में बारिश।") == ["भारत", "में", "बारिश"]
