"""Writes commands.md and settings.md from the code. A test fails when they are out of date."""

import json
from itertools import groupby
from pathlib import Path

import click

from topicloom.daemon.cli import build
from topicloom.daemon.commands.filters import Filters, ReviewFilters
from topicloom.daemon.settings import describe_settings
from topicloom.daemon.store import Store

SHARED_OPTIONS = {"as_json", "as_csv", "db", "config"}
# Options that many commands have are explained once. The largest group that fits is taken.
GROUPS = {
    "review filters": set(ReviewFilters.__annotations__),
    "filters": set(Filters.__annotations__),
    "dates": {"since", "until"},
    "paging": {"limit", "offset"},
}

COMMANDS = """\
# Commands

`topicloom COMMAND --help` explains each option. Below, *filters* are `--since`, `--until`,
`--source` and `--where`, and *review filters* add `--item` and `--stars`: see
[filters](search.md#filters). *Dates* are the first two alone, and *paging* is `--limit` and
`--offset`.

`--db` or `TOPICLOOM_DB` names the store (default `topicloom.db`), and `--config` or
`TOPICLOOM_CONFIG` the [settings](settings.md). Results go to standard output as a table, or whole
with `--json` or `--csv`. Of a result with several tables, CSV holds the first, and text that a
spreadsheet would run as a formula gets an apostrophe. Logs and progress go to standard error. The
exit code is 0 on success, 1 on failure and 2 on wrong usage.

In Python each command is a method that returns what `--json` prints. It has the command's name,
with underscores, unless another stands in brackets below.
Options are keyword arguments, and where a command reads a seeds file or an expert review the method
takes the text. Errors are `topicloom.TopicloomError`.

```python
import topicloom

with topicloom.open("topicloom.db") as store:
    store.add("reviews", [{"domain": "camera", "text": "Sharp photos, but a weak battery."}])
    store.tick(flush=True)
    print(store.chains(trend="rising"), store.aspects("camera", item="lumo-x1"))
```

| Command | Does | Options |
|---|---|---|
"""

SETTINGS = """\
# Settings

A TOML file, named by `--config`, overridden by `TOPICLOOM_<SECTION>__<KEY>`. An unknown key is an
error. [deploy/topicloom.toml](../deploy/topicloom.toml) is an example.

A change touches only new fits, and `status` lists those made under other settings. Once anything is
fitted, a changed `news.slice_days`, `news.language` or `reviews.language` is refused until
`topicloom refit all --rebuild`.
"""


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def _options(command):
    flags = {p.name: p.opts[0] for p in command.params if isinstance(p, click.Option)}
    left, groups = flags.keys() - SHARED_OPTIONS, []
    for group, members in GROUPS.items():
        if members <= left:
            left -= members
            groups.append(group)
    return ", ".join([f"`{flag}`" for name, flag in flags.items() if name in left] + groups)


def commands_page():
    methods = {command.name: method.__name__ for command, method in Store.commands().items()}
    rows = []
    for name, command in sorted(build().commands.items()):
        context = click.Context(command)
        usage = " ".join([name, *command.collect_usage_pieces(context)[1:]])
        usual = name.replace(" ", "_")
        method = "" if methods.get(name, usual) == usual else f" (`{methods[name]}`)"
        cells = f"`{usage}`{method}", command.help, _options(command)
        rows.append(f"| {' | '.join(map(_cell, cells))} |\n")
    return COMMANDS + "".join(rows)


def settings_page():
    page = SETTINGS
    for section, rows in groupby(describe_settings(), lambda row: row[0].split(".")[0]):
        page += f"\n## {section}\n\n| Setting | Default | Meaning |\n|---|---|---|\n"
        for name, default, meaning in rows:
            shown = "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`"
            page += f"| `{name}` | {shown} | {_cell(meaning)} |\n"
    return page


PAGES = {"commands.md": commands_page, "settings.md": settings_page}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (Path(__file__).parent / name).write_text(write(), "utf-8")
