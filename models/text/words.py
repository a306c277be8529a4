"""What a word is. Everything that cuts text into words does it here."""

import re
import unicodedata

HAN, KANA, HANGUL = "\u3400-\u9fff\uf900-\ufaff", "\u3040-\u30ff", "\uac00-\ud7a3"
OTHER_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese, Khmer
UNSPACED = f"{HAN}{KANA}{OTHER_UNSPACED}"
# Combining accents and the vowel signs of Hebrew, Arabic and Indic scripts, which \w leaves out.
_SIGNS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0981-\u0df3"
# A quotation in an unspaced script is passed over, as it would make one sentence-long word.
_LETTERS = rf"[^\W_{UNSPACED}]+(?:[{_SIGNS}]+[^\W_{UNSPACED}]*)*"
WORD = re.compile(f"{_LETTERS}(?:'{_LETTERS})*")

# Pictographs without their skin tones, and the commonest emoticons, in lower case.
EMOJI = re.compile(
    "[\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"
    r"|[:;=]'?-?[()dp](?![\w(])|<3\b"
)
PAUSES = ",:()–—…-"
# A word comes with the punctuation that parts it from the one before.
CLAUSE_WORD = re.compile(rf"{WORD.pattern}|{EMOJI.pattern}|(?:[,:()–—…]|-[- ]) ?{WORD.pattern}")

_SYLLABLES = f"{HAN}{KANA}{HANGUL}"
_NAME_PART = re.compile(rf"[^\W\d_{_SYLLABLES}]+|\d+|[{_SYLLABLES}]|\n")
_ASCII_NAME_PART = re.compile(r"[a-z]+|[0-9]+|\n")
_ACCENTS = re.compile("[\u0300-\u036f'’]")


def normal_form(text: str) -> str:
    """One apostrophe, one code for each accented letter, and no soft hyphens."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.replace("’", "'").replace("\xad", ""))


def folded_words(text: str) -> list[str]:
    """Words and line breaks as names are compared: without case, accents or apostrophes.

    Digits part from letters, and a character of Chinese, Japanese or Korean is a word.

    >>> folded_words("Café d'Or W710"), folded_words("w-710")
    (['cafe', 'dor', 'w', '710'], ['w', '710'])
    """
    if text.isascii():
        return _ASCII_NAME_PART.findall(text.lower().replace("'", ""))
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _NAME_PART.findall(unicodedata.normalize("NFC", bare))


def without_pause(word: str) -> str:
    """Of what CLAUSE_WORD found: ", so" gives "so"."""
    return (
        word
        if not word.startswith(tuple(PAUSES)) or EMOJI.fullmatch(word)
        else word.lstrip(PAUSES + " ")
    )
