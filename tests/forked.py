"""Daemons forked from one process that has done the imports, so that a thousand can be started."""

import multiprocessing
import os

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["topicloom.daemon.cli", "topicloom.daemon.service"])


def _run(environment, log):
    from topicloom.daemon.cli import main

    os.environ.update(environment)
    with log.open("wb") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    main(["run"])


def fork_daemon(store_path, log, **settings):
    """`topicloom run`, with settings as `section__key=value`."""
    settings |= {"db": store_path, "http__port": 0}
    environment = {f"TOPICLOOM_{name.upper()}": str(value) for name, value in settings.items()}
    log.write_bytes(b"")
    daemon = _context.Process(target=_run, args=(environment, log))
    daemon.start()
    return daemon
