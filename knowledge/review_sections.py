"""Where in its review each clause stands. A query reads this from the tokens without NumPy."""

import re

from topicloom.knowledge.database import Database

SECTIONS = ("title", "pros", "cons", "text")
_VARINT = re.compile(rb"[\x80-\xff]*[\x00-\x7f]")


def clause_sections(db: Database, review: int) -> list[str]:
    """By the review's key. Empty once it is pruned."""
    clauses = db.value("SELECT clauses FROM review_tokens WHERE review = ?", review) or b""
    return [SECTIONS[number[0] % len(SECTIONS)] for number in _VARINT.findall(clauses)[3::4]]
