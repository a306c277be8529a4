"""Where tables that are made from libraries' data are kept. None holds anything of users'."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """That of the compiled kernels, if one is named. It may not exist, or be read-only."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or os.path.expanduser("~/.cache/topicloom"))  # noqa: PTH111
