"""The `topicloom` command."""

import os
import sqlite3
import sys
from collections.abc import Sequence

import typer

from topicloom.daemon.cli.adapter import adapt
from topicloom.daemon.cli.services import add_services
from topicloom.daemon.logs import start_logging
from topicloom.daemon.output import for_terminal
from topicloom.daemon.store import Store
from topicloom.errors import TopicloomError, UsageError

_SHARED_OPTIONS = ("--db", "--config")


def build(only: str | None = None) -> typer.Typer:
    """The application; given a store command's name, with no other of those, to start sooner."""
    app = typer.Typer(
        help="Follow stories through the news, and keep learning from reviews.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(lambda: None)
    add_services(app, _run_nested)
    commands = Store.commands()
    for command in [command for command in commands if command.name == only] or commands:
        app.command(command.name)(adapt(command, commands[command]))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    words = _command_first(list(sys.argv[1:] if arguments is None else arguments))
    start_logging()
    try:
        build(words[0] if words else None)(words, prog_name="topicloom")
    except BrokenPipeError:  # as after `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (TopicloomError, sqlite3.Error, OSError) as error:
        print(f"topicloom: {for_terminal(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _run_nested(arguments: list[str]) -> None:
    words = _command_first(arguments)
    build(words[0])(words, standalone_mode=False)


def _command_first(words: list[str]) -> list[str]:
    """Let shared options stand before the command, and join a name of two words into one."""
    shared: list[str] = []
    while words and words[0].partition("=")[0] in _SHARED_OPTIONS:
        length = 1 if "=" in words[0] else 2
        shared, words = shared + words[:length], words[length:]
    names = [command.name for command in Store.commands()]
    if " ".join(words[:2]) in names:
        return [" ".join(words[:2]), *shared, *words[2:]]
    family = [name for name in names if words and name.startswith(f"{words[0]} ")]
    if family and words[0] not in names:
        print(f"topicloom: choose one of: {', '.join(family)}", file=sys.stderr)
        sys.exit(0 if "--help" in words else 2)
    return [*words[:1], *shared, *words[1:]]
