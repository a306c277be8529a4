"""An upgrade never runs stale kernels."""

import subprocess
import sys

CALLER = """
from topicloom.models.core.jit import kernel
from lib.middle import twice

@kernel
def total(pair):
    return twice(pair.a)
"""
MIDDLE = """
from topicloom.models.core.jit import kernel
from lib.constants import (
    FACTOR,
)

@kernel
def twice(x):
    return FACTOR * x
"""
PROGRAM = """
from lib.caller import total
from lib.pairs import make
print(total(make(1)), "cached" if total.dispatcher.stats.cache_hits else "compiled")
"""
PAIRS = "from collections import namedtuple\nmake = {0} = namedtuple('{0}', 'a')"


def test_a_kernel_is_compiled_again_when_anything_that_it_uses_changes(tmp_path):
    lib = tmp_path / "lib"
    lib.mkdir()

    def run(**sources):
        for name, text in sources.items():
            (lib / f"{name}.py").write_text(text)
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    first = {"caller": CALLER, "middle": MIDDLE, "pairs": PAIRS.format("Pair")}
    assert run(**first, constants="FACTOR = 2") == "2 compiled"
    assert run() == "2 cached"
    assert run(constants="FACTOR = 3") == "3 compiled"
    assert run(pairs=PAIRS.format("Renamed")) == "3 compiled"
    assert len(list(lib.glob("__pycache__/caller.*.nbi"))) <= 1
