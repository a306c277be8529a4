"""The manual names everything, its links lead somewhere, and its examples run."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from topicloom.daemon.cli import main

ROOT = Path(__file__).parents[1]
PARTS = ("docs", "benchmarks", "models", "tests")
NOTES = [page for part in PARTS for page in (ROOT / part).rglob("*.md")]
PAGES = [ROOT / "README.md", *sorted(NOTES)]
PUBLIC_TABLES = [
    "articles",
    "reviews",
    "objects",
    "slices",
    "domains",
    "rejections",
    "jobs",
    "fits",
]


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def test_every_command_and_setting_is_documented():
    for name, write in runpy.run_path(str(ROOT / "docs/write_reference.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text("utf-8") == write(), "run docs/write_reference.py"


def test_every_sql_name_is_documented_with_columns_that_it_has(store):
    rows = re.findall(r"(?m)^\| `(\w+)` \| (.*?) \|", (ROOT / "docs/sql.md").read_text("utf-8"))
    views = store.db.column(  # less those that only exist to fire a trigger or serve another
        """SELECT name FROM sqlite_master WHERE type = 'view' AND name != 'review_texts'
        EXCEPT SELECT tbl_name FROM sqlite_master WHERE type = 'trigger'"""
    )
    assert {*views, *PUBLIC_TABLES} - {name for name, _ in rows} == set()
    for name, listed in rows:
        columns = set(store.db.column("SELECT name FROM pragma_table_xinfo(?)", name))
        documented = set(re.findall(r"`(\w+)`", listed))
        assert documented == columns if name in views else documented <= columns, name


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:console|python)")], ids=name_of)
def test_the_examples_run(page, demo_folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(demo_folder, tmp_path / "demo"))
    for block in blocks(page, "console"):
        for line in re.findall(r"(?m)^\$ topicloom (.*)", block.replace("\\\n", "")):
            with pytest.raises(SystemExit) as exited:
                main(shlex.split(line, comments=True))
            out, err = capsys.readouterr()
            assert not exited.value.code, f"{line}: {err}"
            assert out or err, line
    for block in blocks(page, "python"):
        exec(block, {"__name__": "example"})
