"""Where tables that are made from libraries' data are kept. None holds anything of users'."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def cache_folder() -> Path:
    """That of the compiled kernels, if one is named. It may not exist, or be read-only."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or os.path.expanduser("~/.cache/topicloom"))  # noqa: PTH111


def cached_table(name: str, make: Callable[[], dict[str, str]]) -> dict[str, str]:
    """For one that a library is slow to give. The name must change with that library's version."""
    copy = cache_folder() / f"{name}.json"
    with suppress(OSError, ValueError):
        table: dict[str, str] = json.loads(copy.read_bytes())
        return table
    table = make()
    with suppress(OSError):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(json.dumps(table))
    return table
