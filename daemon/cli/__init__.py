"""The `topicloom` command."""

import atexit
import gc
import logging
import sqlite3
import sys
from collections.abc import Sequence

import click

from topicloom.daemon.cli import services
from topicloom.daemon.cli.adapter import adapt
from topicloom.daemon.cli.groups import group_for
from topicloom.daemon.logs import start_logging
from topicloom.errors import TopicloomError, UsageError

log = logging.getLogger(__name__)

_SHARED_OPTIONS = ("--db", "--config")


class _Application(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let shared options stand before the command, and read a name of two words as one."""
        shared, args = _split_shared(args)
        if " ".join(args[:2]) in self.commands:
            args = [" ".join(args[:2]), *args[2:]]
        elif args and args[0] not in self.commands:
            family = [name for name in self.commands if name.startswith(f"{args[0]} ")]
            if family:
                raise UsageError(f"choose one of: {', '.join(family)}")
        if not args or args[0].startswith("-"):  # no command, as in `--db FILE --help`
            shared = []
        return super().parse_args(ctx, [*args[:1], *shared, *args[1:]])


def _split_shared(args: list[str]) -> tuple[list[str], list[str]]:
    """The shared options that stand before the command, and the rest."""
    start = 0
    while start < len(args) and args[start].partition("=")[0] in _SHARED_OPTIONS:
        start += 1 if "=" in args[start] else 2
    return args[:start], args[start:]


def build(first_word: str = "") -> click.Group:
    """With every command, or at least those that start with this word."""
    group = group_for(first_word)
    application = _Application(
        "topicloom",
        [
            services.demo,
            services.run,
            services.serve,
            *(adapt(group, *each) for each in group.commands().items()),
        ],
        help="Follow stories through the news, and keep learning from reviews.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    return click.version_option(package_name="topicloom")(application)


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(100_000)  # imports and jobs make millions of objects and few cycles
    atexit.register(gc.freeze)  # else exiting looks for cycles among all that was loaded
    start_logging()
    _, words = _split_shared(sys.argv[1:] if arguments is None else list(arguments))
    try:
        build(*words[:1])(arguments, prog_name="topicloom")
    except (TopicloomError, sqlite3.Error, OSError, OverflowError, UnicodeEncodeError) as error:
        log.error("topicloom: %s", error)
        sys.exit(2 if isinstance(error, UsageError | OverflowError) else 1)
