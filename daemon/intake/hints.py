"""What the words in a column's name suggest. A column is chosen only if its values agree."""

import re
from collections.abc import Sequence

from topicloom.daemon.intake.values import WRAPPER_KEYS

NEVER = -100

_WORDS = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_PEOPLE = "users?|authors?|reviewers?|customers?|consumers?|members?|profile|account|requester"
_REPLIES = r"repl(?:y|ies|ied)|respon\w+|answer\w*"
_LABELS = "gold|label|labels|sentiment|polarity|predicted|prediction|target|split|class"
_COLLECTED = (
    r"crawl\w*|scrap\w+|fetch\w*|retriev\w+|collect\w*|ingest\w*|export\w*|index\w*|import\w*"
)
_THINGS = (
    "product|item|hotel|app|application|game|business|restaurant|place|model|movie|film|book|"
    "listing|airline|company|store|shop|course|drug|venue|property|car|vehicle|package|"
    "produkt|produit|producto|prodotto|produto|artikel"
)
_OUTLETS = (
    "source|publisher|outlet|media|site|website|domain|newspaper|provider|publication|feed|host"
)

# Per field, patterns of whole words, and what each adds where it is found.
_HINTS = {
    "published": {
        r"\w*publi\w+|pub": 5,
        r"post\w*|written|submitted|review\w*": 4,
        r"creat\w+|added": 2,
        r"\w*date|\w*time|timestamp|ts|at|day|utc|datum|fecha|data": 1,
        r"updat\w+|modified|edited|seen\w*|last": -3,
        r"stay\w*|visit\w*|experience\w*|purchase\w*|travel\w*|order\w*|flown|check": -4,
        _COLLECTED: -8,
        rf"{_PEOPLE}|{_REPLIES}|birth\w*|dob|joined|since|expir\w+|releas\w+|launch\w*|id": NEVER,
    },
    "rating": {
        r"ratings?|rated|stars?|score|grade|note|satisfaction|csat|nps|bewertung|sterne|"
        r"puntuaci\w+|valoraci\w+|calificaci\w+|estrellas|voto|nota": 3,
        r"recommend\w*|voted|liked|thumbs?": 2,
        r"(?:overall|review|reviewer|user|customer) (?:ratings?|stars?|score)": 2,
        rf"average|avg|mean|total|count|number|num|helpful\w*|useful\w*|votes|weighted|max|best|"
        rf"worst|scale|id|likes|{_LABELS}|{_THINGS}|{_REPLIES}": NEVER,
    },
    "item": {
        rf"(?:{_THINGS})(?: unit| display)*(?: name| title| id| handle| slug| code)?$": 2,
        rf"(?:{_THINGS})(?: unit| display)* (?:name|title|handle)$": 1,
        rf"{_PEOPLE}|{_REPLIES}|{_LABELS}|country|nationality|address|location|city|region|state|"
        r"version|category|type|kind|status|verified|brand|maker|manufacturer|size|colou?r|style|"
        r"source|platform|device|channel|language|lang|gender|age|segment|topic|aspect|room|tags?|"
        r"group|team|agent|plan|tier|priority|reason|month|day|season|purpose|travel\w*": NEVER,
    },
    "source": {
        rf"(?:{_OUTLETS})(?: name| title)?$": 2,
        rf"(?:{_OUTLETS}) (?:name|title)$": 1,
        rf"{_PEOPLE}|{_LABELS}|\w*country|byline|section\w*|category|topic|type|kind|status|"
        r"lang\w*|region|city|state|place|location|desk|pillar\w*|tags?|image|id": NEVER,
    },
    "url": {
        r"url|link|permalink|uri": 2,
        rf"{_PEOPLE}|{_OUTLETS}|\w*image|img|thumb\w*|photo|picture|icon|logo|mobile|api": NEVER,
    },
    "title": {
        r"(?:title|headline|heading|subject|titel|titre|t[ií]tulo|titolo|überschrift)$": 2,
        r"review|article|story|post": 1,
        rf"{_PEOPLE}|{_REPLIES}|{_THINGS}|{_OUTLETS}|job|section|raw|image|seo": NEVER,
    },
    "text": {
        r"text|texte|texto|testo|body|content|review|comments?|feedback|message|description|"
        r"opini[oó]n|verbatim|snippet|selftext|kommentar|commentaire|comentario|avis": 2,
        r"full|body": 1,
        r"translated|translation|html|raw|trail": -1,
        rf"{_REPLIES}|{_LABELS}|address|tags?|keywords?|bio|name|title|headline|url|caption|"
        rf"copyright|agent|(?:{_THINGS}) (?:description|details|info|features)": NEVER,
    },
    "pros": {r"pros?|positives?|likes?|liked|advantages?|strengths?|vorteile": 2, _LABELS: NEVER},
    "cons": {
        r"cons?|negatives?|dislikes?|disliked|disadvantages?|weaknesses|drawbacks?|nachteile": 2,
        _LABELS: NEVER,
    },
    "id": {rf"(?:parent )?asin$|(?:{_THINGS}) (?:id|code|number)$|gtin|ean|upc|isbn|handle": 2},
    "name": {rf"(?:{_THINGS}|display) (?:name|title)$": 2},
}
_PATTERNS = {
    field: {re.compile(rf"\b(?:{pattern})\b"): weight for pattern, weight in hints.items()}
    for field, hints in _HINTS.items()
}
COLLECTION_TIME = -5  # at or below it, a date says when someone fetched the record


def words_of(path: Sequence[str]) -> str:
    """
    >>> words_of(["businessUnit", "displayName"]), words_of(["im:rating", "label"])
    ('business unit display name', 'im rating')
    """
    if len(path) > 1 and path[-1] in WRAPPER_KEYS[:8]:
        path = path[:-1]
    return " ".join(_WORDS.findall(" ".join(key[:100] for key in path))).lower()


def suggestion(field: str, words: str) -> int:
    """Above 0 if the words suggest the field, and far below if they rule it out."""
    return sum(weight for pattern, weight in _PATTERNS[field].items() if pattern.search(words))
