"""The examples in docstrings run. Modules are imported under their installed names."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = sorted(
    ".".join(["topicloom", *path.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__")
    for part in ("daemon", "knowledge", "models")
    for path in (ROOT / part).rglob("*.py")
    if ">>> " in path.read_text("utf-8")
)


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_hold(name):
    failed, attempted = doctest.testmod(import_module(name))
    assert attempted
    assert not failed
