"""What is known of English aspect words beforehand."""

import tomllib
from importlib.resources import files
from itertools import combinations

from topicloom.models.core.links import WordLink

_LISTS = tomllib.loads(files(__package__).joinpath("anchor_words.toml").read_text("utf-8"))
_FILLERS = """make take come give feel find need want try know think see keep put seem new little
big long small last"""

VAGUE = frozenset(f"{_LISTS['vague']} {_FILLERS}".split())
SYNONYMS = tuple(
    WordLink(*pair, 1.0)
    for line in _LISTS["synonyms"].splitlines()
    for pair in combinations(sorted(line.split()), 2)
)
