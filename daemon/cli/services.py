"""Commands that keep running, or that make a store of their own."""

import os
from pathlib import Path

import click

from topicloom.daemon.cli.adapter import config_option, db_option
from topicloom.daemon.logs import start_logging
from topicloom.errors import NotFoundError

json_logs_option = click.option(
    "--json-logs", is_flag=True, envvar="TOPICLOOM_JSON_LOGS", help="Log as JSON lines"
)


@click.command()
@click.option("--no-serve", is_flag=True, help="Exit without serving the page")
@click.option("--folder", type=click.Path(path_type=Path), help="Keep the sample and store here")
@click.pass_context
def demo(context: click.Context, no_serve: bool, folder: Path | None) -> None:
    """Run the real pipeline on a synthetic sample, print what it found, and serve the page."""
    import tempfile

    from topicloom.daemon.demo.tour import run_demo
    from topicloom.daemon.settings import load_settings

    application = context.find_root().command
    with tempfile.TemporaryDirectory(prefix="topicloom-demo-") as scratch:
        store = run_demo(folder or Path(scratch), lambda w: application(w, standalone_mode=False))
        if not no_serve:
            from topicloom.daemon.service import run_daemon

            print("\nOpen the address below in a browser. Ctrl-C stops the demo.", flush=True)
            run_daemon(store, load_settings(os.environ.get("TOPICLOOM_CONFIG")).self_contained())


@click.command()
@db_option
@config_option
@json_logs_option
def run(db: Path, config: Path | None, json_logs: bool) -> None:
    """The daemon: Kafka if configured, the scheduler, fits and HTTP."""
    from topicloom.daemon.service import run_daemon
    from topicloom.daemon.settings import load_settings

    start_logging("json" if json_logs else "timed")
    run_daemon(db, load_settings(config))


@click.command()
@db_option
@config_option
@json_logs_option
@click.option("--create", is_flag=True, help="Start an empty store if there is none")
def serve(db: Path, config: Path | None, json_logs: bool, create: bool) -> None:
    """Serve the page and the HTTP interface for a store, without the daemon."""
    from topicloom.daemon.service import serve_only
    from topicloom.daemon.settings import load_settings

    if not (create or db.exists()):
        raise NotFoundError(
            f"there is no store at {db}; name one with --db, or start an empty one with --create"
        )
    start_logging("json" if json_logs else "timed")
    serve_only(db, load_settings(config))
