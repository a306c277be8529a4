"""The page's styles, scripts and icon."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from topicloom.errors import NotFoundError

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@dataclass(frozen=True)
class Asset:
    text: str
    media_type: str
    digest: str  # as a Content-Security-Policy writes it


@cache
def find(name: str) -> Asset:
    known = {file.name: file for file in (files(__package__) / "static").iterdir()}
    if name not in known:
        raise NotFoundError(f"the page has no file {name!r}")
    text = known[name].read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Asset(text, _MEDIA_TYPES[name.rpartition(".")[2]], f"sha256-{digest}")
