"""The small words by which a noun, and a verdict on it, can be told. Model-written."""

from typing import NamedTuple

from topicloom.models.text.review_text import ReviewText

_LEAST_SHARE = 0.03  # of a text's words; real prose has about three times as many


class FunctionWords(NamedTuple):
    language: str
    the: list[str]
    this: list[str]
    my: list[str]
    copulas: list[str]


_WORDS = {
    "en": "the its their | this these | my | is was are were seems feels looks works",
    "de": "der die das den dem | dieser diese dieses diesen diesem | mein meine meinen meinem"
    " | ist war sind waren",
    "es": "el la los las | este esta estos estas | mi mis | es era fue son eran está estaba",
    "fr": "le la les l | ce cet cette ces | mon ma mes | est était sont étaient",
    "it": "il lo la i gli le l | questo questa questi | mio mia miei | è era sono erano",
    "nl": "de het | deze dit | mijn | is was zijn waren",
    "pt": "o a os as | este esta esse essa | meu minha | é era foi são eram está estava",
}
_LANGUAGES = [
    FunctionWords(code, *map(str.split, lists.split("|"))) for code, lists in _WORDS.items()
]


def function_words(text: ReviewText) -> FunctionWords:
    """Those of the language that most of the text is in; empty lists if none of these fits."""
    if 2 * text.english.sum() > len(text.english):
        return _LANGUAGES[0]
    words = text.words
    counts = dict(zip(words.vocabulary, words.word_counts().tolist(), strict=True))

    def uses(language: FunctionWords) -> int:
        return sum(counts.get(word, 0) for word in (*language.the, *language.copulas))

    likeliest = max(_LANGUAGES, key=uses)
    fits = uses(likeliest) > _LEAST_SHARE * len(words.tokens)
    return likeliest if fits else FunctionWords("", [], [], [], [])
