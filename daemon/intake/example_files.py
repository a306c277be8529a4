"""A file of examples: rows of `text`, with the right `aspect`, `polarity`, or both."""

from topicloom.daemon.intake.seed_files import aspect_name
from topicloom.daemon.intake.tables import read_rows
from topicloom.errors import UsageError
from topicloom.models.opinions.corrections import OTHER, Example

MOST_EXAMPLES, _LONGEST = 10_000, 2000  # of a domain; characters
_COLUMNS = "text", "aspect", "polarity"
_SHAPE = "Each row needs a `text`, and an `aspect`, a `polarity` or both."
_POLARITIES = {
    **dict.fromkeys(("positive", "+", "1", "+1", "1.0"), 1),
    **dict.fromkeys(("neutral", "0", "0.0"), 0),
    **dict.fromkeys(("negative", "-", "-1", "-1.0"), -1),
}


def read_examples(content: str) -> list[Example]:
    """Rows with one text are one example, which may so have several aspects."""
    examples: dict[str, Example] = {}
    for number, row in enumerate(read_rows(content.encode(errors="replace"), _COLUMNS), 1):
        text, aspect, side = (_cell(row.get(column), number) for column in _COLUMNS)
        if not (text or aspect or side) and "text" in row:
            continue
        if not text or not (aspect or side):
            lacks = "neither an aspect nor a polarity" if text else "no text"
            raise UsageError(f"example {number} has {lacks}. {_SHAPE}")
        if len(text) > _LONGEST:
            raise UsageError(f"example {number} is over {_LONGEST:,} characters; give one remark")
        if side and side.lower() not in _POLARITIES:
            raise UsageError(
                f"the polarity of example {number} is not positive, negative or neutral"
            )
        _, aspects, polarity = examples.get(text, (text, None, None))
        if side and polarity not in (None, polarity := _POLARITIES[side.lower()]):
            raise UsageError(
                f"example {number} gives its text another polarity than an earlier row"
            )
        if aspect:
            aspects = [
                *(aspects or ()),
                *([] if aspect.casefold() == OTHER else [aspect_name(aspect)]),
            ]
        examples[text] = Example(text, aspects, polarity)
    if not examples:
        raise UsageError(f"the file holds no examples. {_SHAPE}")
    return list(examples.values())


def _cell(value: object, number: int) -> str:
    if isinstance(value, list | dict):
        raise UsageError(f"example {number} has a list in a cell; give each aspect its own row")
    return "" if value is None else " ".join(str(value).split())
