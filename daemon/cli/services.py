"""Commands that keep running, or that make a store of their own."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from topicloom.daemon.cli.adapter import DEFAULT_DB, Config, Db
from topicloom.errors import NotFoundError

JsonLogs = Annotated[
    bool, typer.Option("--json-logs", envvar="TOPICLOOM_JSON_LOGS", help="Log as JSON lines")
]


def add_services(app: typer.Typer, run_command: Callable[[list[str]], None]) -> None:
    @app.command()
    def demo(
        serving: Annotated[
            bool, typer.Option("--serve/--no-serve", help="Then serve the page")
        ] = True,
        folder: Annotated[Path | None, typer.Option(help="Keep the sample and store here")] = None,
    ) -> None:
        """Run the real pipeline on a synthetic sample, print what it found, and serve the page."""
        from topicloom.daemon.demo.tour import run_demo
        from topicloom.daemon.service import run_daemon
        from topicloom.daemon.settings import load_settings

        with tempfile.TemporaryDirectory(prefix="topicloom-demo-") as scratch:
            store = run_demo(folder or Path(scratch), run_command)
            if serving:
                run_daemon(store, load_settings(), kafka=False)

    @app.command()
    def run(db: Db = DEFAULT_DB, config: Config = None, json_logs: JsonLogs = False) -> None:
        """The daemon: Kafka if configured, the scheduler, fits and HTTP."""
        from topicloom.daemon.logs import start_logging
        from topicloom.daemon.service import run_daemon
        from topicloom.daemon.settings import load_settings

        start_logging("json" if json_logs else "timed")
        run_daemon(db, load_settings(config))

    @app.command()
    def serve(db: Db = DEFAULT_DB, config: Config = None, json_logs: JsonLogs = False) -> None:
        """Serve the page and the HTTP interface for a store, without the daemon."""
        from topicloom.daemon.logs import start_logging
        from topicloom.daemon.service import serve_only
        from topicloom.daemon.settings import load_settings

        if not db.exists():
            raise NotFoundError(f"there is no store at {db}; name one with --db")
        start_logging("json" if json_logs else "timed")
        serve_only(db, load_settings(config))
