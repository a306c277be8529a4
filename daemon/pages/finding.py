"""Options for a field, as it is typed in."""

from collections.abc import Iterable
from itertools import islice
from typing import NotRequired

from typing_extensions import TypedDict

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.phrasing import folded

OFFERED = 12


class Option(TypedDict):
    value: str  # what the form sends
    label: str
    note: NotRequired[str]


def matching(typed: str, options: Iterable[Option]) -> list[Option]:
    """The first that hold every typed word, in any case and with or without accents."""
    words = folded(typed).split()
    texts = ((option, folded(f"{option['label']} {option['value']}")) for option in options)
    return list(islice((o for o, text in texts if all(w in text for w in words)), OFFERED))


def domains(store: Viewed, typed: str = "") -> list[Option]:
    return matching(typed, ({"value": r["name"], "label": r["name"]} for r in store.domains()))


FINDERS = (domains,)
