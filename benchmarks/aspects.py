"""How true the default model's aspects are to their names, and what knowledge and examples add.

The score is the mean F1, over a set's aspects, of the sentences that are counted under a name
that a reader would take for that aspect. People labelled the sentences. The patterns that gather
their labels into aspects, and the accepted names, are model-written.
"""

import random
import re
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from datasets import arguments, print_table, read

from topicloom.models.core.arrays import owners
from topicloom.models.opinions.aspects import finding
from topicloom.models.opinions.corrections import Example
from topicloom.models.opinions.facet import learn_aspects, read_aspects
from topicloom.models.opinions.polarity import UNTAUGHT, read_polarity
from topicloom.models.opinions.types import ClauseLabels, OpinionInputs
from topicloom.models.text.encoder_files import load_encoder
from topicloom.models.text.reviews import RawReview, tokenise_reviews

SMALL, POOL = 450, 100  # sentences in a small domain; and those set aside for examples
FEW, AMPLE = 40, 2500  # whole reviews
# Per aspect, a pattern of its labels, and its accepted names. The first three are its seeds.
ASPECTS = {
    "restaurant": {
        "food": ("FOOD#(QUAL|STYLE|GEN)", "food dish menu meal taste portion flavor"),
        "service": ("SERVICE", "service staff waiter waitress server"),
        "ambience": ("AMBIENCE", "atmosphere decor ambience ambiance music appearance noise"),
        "price": ("PRICES", "price value cost money"),
        "drinks": ("DRINKS", "drink wine beer cocktail"),
    },
    "laptop": {
        "price": ("price|cost|value", "price value cost"),
        "screen": ("screen|display|monitor|resolution|graphic", "screen display graphics"),
        "battery": ("batter|charg|power supply", "battery charger power"),
        "keyboard": ("keyboard|keys?$", "keyboard key typing"),
        "software": (
            "software|program|windows|\\bos\\b|applic|operating|vista|iphoto|itunes|iwork|apps",
            "software program application os windows operating",
        ),
        "speed": ("perform|speed|processor|runs|boot|cpu", "performance speed processor"),
        "support": ("warr|service|support|tech", "support service warranty customer"),
        "mouse": ("mouse|pad", "mouse touchpad trackpad"),
        "sound": ("speaker|sound|audio|volume", "sound speaker audio"),
        "storage": ("drive|memory|ram|storage", "drive memory storage hard ram"),
        "size": ("size|weight|portab|carry", "size weight portability"),
        "ease of use": ("^use$|navigat|interface|usab", "ease usability intuitive"),
    },
    "camera": {
        "picture": ("pic|photo|image|print|color|resol", "picture photo image shot color"),
        "size": ("size|small|weight|compact", "size weight small portability"),
        "ease of use": (
            "^use|ease|control|menu|button|interface",
            "ease control menu button usability",
        ),
        "software": ("software", "software program driver"),
        "battery": ("batter", "battery charger charge"),
        "lens": ("zoom|lens|focus", "lens zoom focus"),
        "screen": ("lcd|LCD|screen|viewfinder|display", "lcd screen viewfinder display"),
        "price": ("price|cost|value|money", "price value cost"),
        "flash": ("flash", "flash"),
    },
    "mp3 player": {
        "software": (
            "software|iTunes|mediasource|explorer|firmware|install",
            "software program firmware",
        ),
        "sound": ("sound|eax|volume|audio|bass", "sound audio volume"),
        "size": ("size|weight|small", "size weight small portability"),
        "battery": ("batter", "battery charger charge"),
        "price": ("price|cost|value", "price value cost"),
        "storage": ("storage|capacity|memory|space", "storage capacity memory space"),
        "ease of use": (
            "interface|naviga|^use|scroll|control|touchpad|button|menu",
            "interface control navigation ease button touchpad scroll menu",
        ),
        "look": ("look|design|color|style", "design look color appearance style"),
        "screen": ("screen|display|lcd", "screen display lcd"),
        "headphones": ("headphones?$|earbud|earphone", "headphone earbud earphone"),
        "case": ("case", "case"),
    },
    "phone": {
        "size": ("size|weight|small", "size weight small"),
        "battery": ("batter", "battery charger charge"),
        "screen": ("screen|display", "screen display lcd"),
        "sound": ("speaker|volume|sound|ringtone", "sound speaker volume speakerphone ringtone"),
        "camera": ("camera|picture|video", "camera picture photo"),
        "signal": ("recept|signal", "reception signal coverage"),
        "radio": ("radio", "radio fm"),
        "bluetooth": ("luetooth", "bluetooth"),
        "ease of use": ("interface|menu|^use", "menu interface ease"),
    },
}
PRODUCTS = {"camera": "Canon|Nikon", "mp3 player": "Creative|Micro|ipod", "phone": "Nokia"}

Sentence = tuple[str, set[str]]  # with its true aspects


def labelled_sets(data: Path) -> dict[str, list[Sentence]]:
    def sentences(reviews, key: str) -> list[tuple[str, list[str]]]:
        within = (s for review in reviews for s in review["gold"]["sentences"])
        return [
            (s["text"], [o[key] for o in s["opinions"]])
            for s in within
            if not s.get("out_of_scope")
        ]

    newer, older = (read(f"reviews-semeval/semeval{year}", data) for year in (2015, 2014))
    gadgets = read("reviews-hu-liu/reviews", data)
    sets = {
        "restaurant": sentences((r for r in newer if r["domain"] == "restaurant"), "category"),
        "laptop": [
            (r["text"], [term["term"].lower() for term in r["gold"]["terms"]])
            for r in older
            if r["domain"] == "laptop"
        ],
    }
    for name, pattern in PRODUCTS.items():
        sets[name] = sentences((r for r in gadgets if re.search(pattern, r["domain"])), "target")
    return {
        name: [
            (
                text,
                {
                    a
                    for a, (p, _) in ASPECTS[name].items()
                    if any(map(re.compile(p).search, labels))
                },
            )
            for text, labels in labelled
        ]
        for name, labelled in sets.items()
    }


@cache
def encoded(texts: tuple[str, ...]) -> np.ndarray:
    return load_encoder()(texts)


@cache
def inputs_of(domain: str, texts: tuple[str, ...]) -> OpinionInputs:
    text = tokenise_reviews([RawReview(text=each) for each in texts])
    return OpinionInputs(text, 24, domain=domain, encode=lambda some: encoded(tuple(some)))


def mentions(inputs: OpinionInputs):
    """The domain's aspects, and the clause and the aspect of each mention."""
    found, parameters = learn_aspects(inputs)
    polarity = read_polarity(UNTAUGHT, inputs.text)
    aspects, confidence, further = read_aspects(parameters, inputs.text, polarity)
    labels = ClauseLabels(aspects, confidence, confidence, confidence, further)
    return found, *labels.mention_pairs()


def score(domain: str, sentences: list[Sentence], *, seeded=False, examples=None, **given) -> float:
    """With `examples`, that many are drawn from a pool, and the whole pool is left unscored."""
    names = {aspect: accepted.split() for aspect, (_, accepted) in ASPECTS[domain].items()}
    inputs = replace(inputs_of(domain, tuple(text for text, _ in sentences)), **given)
    if seeded:
        seeds = {accepted[0]: accepted[:3] for accepted in names.values()}
        inputs = replace(inputs, aspect_seeds=seeds, n_aspects=len(seeds) + 4)
    pool = [] if examples is None else np.random.default_rng(2).permutation(len(sentences))[:POOL]
    shown = [sentences[i] for i in pool[:examples]]
    inputs = replace(
        inputs, examples=[Example(t, [names[a][0] for a in true], None) for t, true in shown]
    )

    found, clauses, aspects = mentions(inputs)
    said, meant = defaultdict(set), [taken_for(group.name, names) for group in found.aspects]
    for sentence, k in zip(
        owners(inputs.text.words.document_starts)[clauses], aspects, strict=True
    ):
        said[meant[k]].add(sentence)
    scored, f1 = set(range(len(sentences))) - set(pool), []
    for aspect in names:
        true = {i for i in scored if aspect in sentences[i][1]}
        f1.append(2 * len(said[aspect] & true) / max(len(said[aspect] & scored) + len(true), 1))
    return float(np.mean(f1))


def taken_for(name: str, names: dict[str, list[str]]) -> str | None:
    words = [word for each in name.split() for word in (each, each.removesuffix("s"))]
    return next((aspect for word in words for aspect in names if word in names[aspect]), None)


@cache
def ample(domain: str, texts: tuple[str, ...]):
    return mentions(inputs_of(domain, texts))


def agreement(domain: str, texts: tuple[str, ...], first: int, **given) -> tuple[float, float]:
    """The precision and recall of a few reviews' mentions, against those that all reviews give."""
    whole, clauses, aspects = ample(domain, texts)
    start, end = inputs_of(domain, texts).text.words.document_starts[[first, first + FEW]]
    true = {(c - start, k) for c, k in zip(clauses, aspects, strict=True) if start <= c < end}
    terms = whole.grouping.vocabulary.terms
    home = {terms[term]: k for k, group in enumerate(whole.aspects) for term in group.terms}
    found, clauses, aspects = mentions(replace(inputs_of(domain, texts[first:][:FEW]), **given))
    same = [home.get(found.grouping.vocabulary.terms[group.terms[0]]) for group in found.aspects]
    said = {(c, same[k]) for c, k in zip(clauses, aspects, strict=True)}
    return len(said & true) / max(len(said), 1), len(said & true) / len(true)


def without(part: str):
    def checks(*given, check=finding.check_links):
        return [each for each in check(*given) if f"{each.kind}-links" != part]

    def nothing(_, vocabulary):
        return np.zeros(len(vocabulary.vectors))

    if part == "carried aspects":
        return patch.object(finding, "carried_weight", nothing)
    return patch.object(finding, "check_links", checks) if part else nullcontext()


def main() -> None:
    data = arguments(__doc__).parse_args().data
    sets, earlier, later = labelled_sets(data), defaultdict(list), {}
    for review in read("reviews-amazon24/reviews", data):
        earlier[review["domain"]].append(review["text"])
    for name, source in (("tablet", "amazon-tablets"), ("hotel", "opinrank-hotels")):
        texts = [r["text"] for r in read(f"reviews-{source}/reviews", data) if r.get("text")]
        random.Random(0).shuffle(texts)
        earlier[name], later[name] = texts[:AMPLE], tuple(texts[AMPLE : 2 * AMPLE])
    known = [learn_aspects(inputs_of(n, tuple(texts)))[0].evidence for n, texts in earlier.items()]

    def row(title: str, **options) -> dict:
        scores = {name: score(name, sentences, **options) for name, sentences in sets.items()}
        return {"": title, **scores, "mean": float(np.mean([*scores.values()]))}

    def with_small(title: str, **options) -> dict:
        samples = [(n, s[first :: len(s) // SMALL]) for n, s in sets.items() for first in (0, 1)]
        small = float(np.mean([score(*sample, **options) for sample in samples]))
        few = [agreement(*pair, k * FEW, **options) for pair in later.items() for k in range(6)]
        precision, recall = np.mean(few, axis=0).tolist()
        return row(title, **options) | {"small": small, "precision": precision, "recall": recall}

    rows = [with_small("no encoder", encode=None), with_small("a new store")]
    for part in ("", "must-links", "cannot-links", "carried aspects"):
        with without(part):
            rows.append(with_small(f"less {part}" if part else "after 26 domains", known=known))
    print_table(rows)
    print_table([row(f"seeds and {n} examples", seeded=True, examples=n) for n in (0, 20, POOL)])


if __name__ == "__main__":
    main()
