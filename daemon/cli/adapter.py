"""Turns one of the store's methods into a command-line command."""

import logging
import sys
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import click

from topicloom.daemon.commands.command import Command, Help, parameters_of
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render import output
from topicloom.errors import NOTHING_FITTED, TopicloomError, UsageError

log = logging.getLogger(__name__)

TABLE_ROWS = 100  # shown when no --limit is given; JSON and CSV are never cut

_NEED_A_STORE = ("forget", "knowledge export")  # an empty one would mislead
_PATH = click.Path(path_type=Path, readable=False)
db_option = click.option(
    "--db", type=_PATH, default="topicloom.db", envvar="TOPICLOOM_DB", help="The store"
)
config_option = click.option(
    "--config", type=_PATH, envvar="TOPICLOOM_CONFIG", help="Settings, in TOML"
)


def adapt(group: type[Session], command: Command, method: Callable[..., Any]) -> click.Command:
    """Positional parameters become arguments, and keyword-only ones options."""
    parameters = list(parameters_of(method))
    from_file = [parameter.name for parameter, _, described in parameters if described.from_file]

    @click.command(
        command.name, params=[_for_click(*each) for each in parameters], help=method.__doc__
    )
    @click.option("--json", "as_json", is_flag=True, help="Print JSON")
    @click.option("--csv", "as_csv", is_flag=True, help="Print CSV")
    @db_option
    @config_option
    def run(as_json: bool, as_csv: bool, db: Path, config: Path | None, **given: Any) -> None:
        if as_json and as_csv:
            raise UsageError("choose one of --json and --csv")
        arguments: dict[str, Any] = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in given.items()
            if value not in (None, ())
        }
        arguments |= {name: _read(arguments[name]) for name in from_file if name in arguments}
        capped = not (as_json or as_csv) and given.get("limit", 0) is None
        if capped:
            arguments["limit"] = TABLE_ROWS
        if command.name.startswith(_NEED_A_STORE):
            group(db)._require_store()
        missing = command.access == "query" and not db.exists()
        if missing:  # a mistyped path must not leave an empty store behind
            log.info("There is no store at %s. %s", db, NOTHING_FITTED)
        with group(":memory:" if missing else db, config=config) as store:
            result = method(store, **arguments)
        if as_json:
            print(output.as_json(result, indent=1))
        elif as_csv:
            output.write_csv(command.tabulate(result, brief=False), sys.stdout)
        else:
            output.print_text(command.tabulate(result, brief=True))
        if result == [] and not missing:
            paged = given.get("offset") or given.get("limit") == 0
            log.info("No row is within this --offset and --limit." if paged else command.when_empty)
        if capped and isinstance(result, list) and len(result) == TABLE_ROWS:
            log.info("These are the first %d. For more, use --limit, --json or --csv.", TABLE_ROWS)

    arguments = [(p.name, d.text) for p, _, d in parameters if p.kind is not p.KEYWORD_ONLY]
    lines = "\n".join(f"{name.upper()}: {text}" for name, text in arguments)
    run.epilog = f"\b\n{lines}" if lines else None
    return run


def _for_click(parameter: Parameter, kind: Any, described: Help) -> click.Parameter:
    if get_origin(kind) in (Union, UnionType):
        kind = next(choice for choice in get_args(kind) if choice is not NoneType)
    many = get_origin(kind) is list
    kind = get_args(kind)[0] if many else kind
    if get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind))
    elif kind is Path or described.from_file:
        kind = _PATH
    required = parameter.default is Parameter.empty
    shared: dict[str, Any] = {"type": kind, "required": required}
    if not required and parameter.default is not None:
        shared["default"] = parameter.default
    if parameter.kind is not Parameter.KEYWORD_ONLY:
        return click.Argument([parameter.name], nargs=-1 if many else 1, **shared)
    flag = "--" + parameter.name.strip("_").replace("_", "-")
    flag += f"/--no-{flag[2:]}" if parameter.default is True else ""
    shared |= {"is_flag": True} if kind is bool else {"show_default": True, "multiple": many}
    return click.Option([flag, parameter.name], help=described.text, **shared)


def _read(path: Path) -> str:
    try:
        raw = sys.stdin.buffer.read() if path == Path("-") else path.read_bytes()
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise TopicloomError(f"{path} is not UTF-8 text ({error}); save it as UTF-8") from None
