"""The page's styles, scripts and icon."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from topicloom.errors import NotFoundError

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_JOINED = {  # what every view needs comes as one file, since each costs a browser time
    "frame.css": ["page.css", "controls.css", "figures.css"],
    "frame.js": ["page.js", "changes.js", "finder.js", "live.js", "figures.js"],
}


@dataclass(frozen=True)
class Asset:
    text: str
    media_type: str
    digest: str  # as a Content-Security-Policy writes it


@cache
def find(name: str) -> Asset:
    known = {file.name: file for file in (files(__package__) / "static").iterdir()}
    if (parts := _JOINED.get(name, [name]))[0] not in known:
        raise NotFoundError(f"the page has no file {name!r}")
    text = "\n".join(known[part].read_text(encoding="utf-8") for part in parts)
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Asset(text, _MEDIA_TYPES[name.rpartition(".")[2]], f"sha256-{digest}")
