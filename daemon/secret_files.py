"""Secrets that the daemon makes for itself."""

import logging
import os
from pathlib import Path

log = logging.getLogger(__name__)


def kept_secret(path: Path, mode: int, what: str, new: str) -> str:
    """The one in the file, or else `new`, which is written there."""
    with open(path, "a+", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        path.chmod(mode)
        file.seek(0)
        if not (secret := file.read().strip()):
            file.write(f"{(secret := new)}\n")
    log.info("%s is in %s", what, path)
    return secret
