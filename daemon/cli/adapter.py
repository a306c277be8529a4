"""Turns one of the store's methods into a command-line command."""

import inspect
import logging
import sys
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer

from topicloom.daemon import output
from topicloom.daemon.store import Store
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge.commands import NOTHING_FITTED, Command, Help, parameters_of

log = logging.getLogger(__name__)

TABLE_ROWS = 100  # shown when no --limit is given; JSON and CSV are never cut

Db = Annotated[Path, typer.Option(envvar="TOPICLOOM_DB", help="The store")]
Config = Annotated[Path | None, typer.Option(envvar="TOPICLOOM_CONFIG", help="Settings, in TOML")]
DEFAULT_DB = Path("topicloom.db")


def adapt(command: Command, method: Callable[..., Any]) -> Callable[..., None]:
    """Positional parameters become arguments, and keyword-only ones options."""
    parameters = list(parameters_of(method))
    from_file = [parameter.name for parameter, _, described in parameters if described.from_file]

    def run(
        *,
        as_json: Annotated[bool, typer.Option("--json", help="Print JSON")] = False,
        as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV")] = False,
        db: Db = DEFAULT_DB,
        config: Config = None,
        **arguments: Any,
    ) -> None:
        if as_json and as_csv:
            raise UsageError("choose one of --json and --csv")
        arguments |= {name: _read(arguments[name]) for name in from_file if arguments[name]}
        if any((arguments.get(name) or 0) < 0 for name in ("limit", "offset")):
            raise UsageError("--limit and --offset cannot be negative")
        capped = not (as_json or as_csv) and arguments.get("limit", 0) is None
        if capped:
            arguments["limit"] = TABLE_ROWS
        missing = command.access == "query" and not db.exists()
        if missing:  # a mistyped path must not leave an empty store behind
            log.info("There is no store at %s. %s", db, NOTHING_FITTED)
        with Store(":memory:" if missing else db, config=config) as store:
            result = method(store, **arguments)
        if as_json:
            output.print_json(result)
        elif as_csv:
            output.write_csv(result, sys.stdout)
        else:
            output.print_text(result)
        if result == [] and not missing:
            log.info(command.when_empty)
        if capped and isinstance(result, list) and len(result) == TABLE_ROWS:
            log.info("These are the first %d. For more, use --limit, --json or --csv.", TABLE_ROWS)

    *shared, _ = inspect.signature(run).parameters.values()
    own = [_for_typer(*parameter) for parameter in parameters]
    vars(run)["__signature__"] = inspect.Signature([*own, *shared])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    run.__doc__ = method.__doc__
    return run


def _for_typer(parameter: Parameter, kind: Any, described: Help) -> Parameter:
    if described.from_file:
        kind = Path if parameter.default is Parameter.empty else Path | None
    if parameter.kind is Parameter.KEYWORD_ONLY:
        flag = "--" + parameter.name.strip("_").replace("_", "-")
        flag += f"/--no-{flag[2:]}" if parameter.default is True else ""
        marker = typer.Option(flag, help=described.text)
    else:
        marker = typer.Argument(help=described.text)
    return parameter.replace(annotation=Annotated[kind, marker])


def _read(path: Path) -> str:
    try:
        raw = sys.stdin.buffer.read() if path == Path("-") else path.read_bytes()
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise TopicloomError(f"{path} is not UTF-8 text ({error}); save it as UTF-8") from None
