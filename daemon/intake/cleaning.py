"""Leaves in a record only what a person wrote, and names its language."""

from functools import partial

from topicloom.daemon.intake.languages import language_to_store
from topicloom.daemon.intake.sheets import Sheet
from topicloom.daemon.intake.values import own_text, present

MAX_CHARACTERS = {"news": 1_000_000, "reviews": 200_000}  # of all of a record's text
TEXT_FIELDS = ("title", "pros", "cons", "text")


def clean(sheet: Sheet, kind: str, default_language: str) -> None:
    columns = sheet.columns
    for name in columns.keys() & TEXT_FIELDS:
        columns[name] = [(text and own_text(text)) or None for text in columns[name]]
    if kind == "news":
        sheet.each(partial(_take_lesser_text, sheet), sheet.lacking("text"))
    if "item" in columns:  # or it would be another item that looks the same
        columns["item"] = [item and item.replace("\xa0", " ") for item in columns["item"]]
    written = [columns[name] for name in TEXT_FIELDS if name in columns or name == "text"]
    texts = [" ".join(filter(None, parts)) for parts in zip(*written, strict=True)]
    limit = MAX_CHARACTERS[kind]

    def language(text: str, tokens: str | None, declared: str | None) -> str | None:
        if len(text) + (len(tokens) // 2 if tokens else 0) > limit:
            raise ValueError(f"the text is longer than the limit of {limit:,} characters")
        return declared if tokens else language_to_store(text, declared, default_language)

    columns["language"] = sheet.mapped(language, texts, columns["tokens"], columns["language"])


def _take_lesser_text(sheet: Sheet, row: int) -> None:
    """An API may give only the summary."""
    outranked, content = sheet.plans[row].outranked, sheet.contents[row]
    lesser = (content[column] for column, name in outranked.items() if name == "text")
    sheet.columns["text"][row] = next(filter(None, map(_as_text, lesser)), None)


def _as_text(value: object) -> str:
    value = present(value)
    return own_text(value).encode("utf-8", "replace").decode() if isinstance(value, str) else ""
