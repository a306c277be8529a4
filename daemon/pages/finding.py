"""Options for a field, as it is typed in."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import NotRequired

from typing_extensions import TypedDict

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.render.output import counted
from topicloom.knowledge.filters import PERIODS
from topicloom.models.search.excerpts import unaccented

OFFERED = 12
_LETTERS = re.compile("[\u00c0-\u04ff\u1e00-\u1fff]")  # Latin, Greek and Cyrillic


class Option(TypedDict):
    value: str  # what the form sends
    label: str
    note: NotRequired[str]


def matching(typed: str, options: Iterable[Option]) -> list[Option]:
    """The first that hold every typed word, in any case and with or without accents."""
    words = unaccented(typed, _LETTERS).lower().split()
    texts = ((o, unaccented(f"{o['label']} {o['value']}", _LETTERS).lower()) for o in options)
    return list(islice((o for o, text in texts if all(w in text for w in words)), OFFERED))


def domains(store: Viewed, typed: str = "") -> list[Option]:
    return matching(typed, (_option(row["name"]) for row in store.domains()))


def sources(store: Viewed, typed: str = "") -> list[Option]:
    rows = store.fields("source", holding=typed, limit=OFFERED)
    return [_option(row["value"], counted(row["n_records"] or 0, "article")) for row in rows]


def field_values(store: Viewed, typed: str = "", domain: str | None = None) -> list[Option]:
    """The names of fields, and after "name=" that field's values."""
    name, equals, part = map(str.strip, typed.partition("="))
    known = store.fields(domain=domain)
    if not equals or name.lower() not in (row["field"].lower() for row in known):
        return matching(name, (_option(f"{r['field']}=", f"such as {r['value']}") for r in known))
    noun = "review" if domain else "article"
    return [
        _option(f"{name}={row['value']}", counted(row["n_records"] or 0, noun))
        for row in store.fields(name, domain=domain, holding=part, limit=OFFERED)
    ]


def groupings(store: Viewed, typed: str = "", domain: str | None = None) -> list[Option]:
    fixed = [*(("item", "stars") if domain else ("source",)), *reversed(PERIODS)]
    own = (_option(r["field"], f"such as {r['value']}") for r in store.fields(domain=domain))
    return matching(typed, chain(map(_option, fixed), own))


def _option(text: str, note: str = "") -> Option:
    return {"value": text, "label": text, "note": note}


FINDERS = (domains, sources, field_values, groupings)
