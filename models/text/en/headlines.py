"""The wording of headlines that report nothing themselves. Model-written."""

import re

# A question, a quotation or a second part marks comment and explainers.
ASIDE = re.compile(r"[?:|]|\s[–—-]\s|^['\"‘“]|^(?:How|What|Why|Who)\b")

_CALL_OUT = r"""(?:^|:\s)(?:(?:tell|send|show|ask)\sus|share\syour|have\syour\ssay
    |we(?:['’]d|\swould|\swant)(?:\slike|\slove)?\sto\shear)\b"""
_LIVE_PAGE = r"""\bas\sit\shappen(?:ed|s)\b|\blive\s?(?:blog|updates|coverage)\b
    |(?:^|\s)live:|[–—|-]\s(?:\w+\s){0,2}live(?:\sreaction)?!?$"""
_ROUND_UP = r"""^[\w ]{0,24}(?:briefing|round-?up|newsletter):
    |[–—|-]\s(?:podcast|cartoon|letters?|in\spictures)$"""
NO_REPORT = re.compile(f"{_CALL_OUT}|{_LIVE_PAGE}|{_ROUND_UP}", re.IGNORECASE | re.VERBOSE)
