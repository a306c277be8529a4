"""Logs go to standard error."""

import logging
import sys


class _StandardError(logging.Handler):
    """Looks `sys.stderr` up for each line, so that lines print above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def start_logging() -> None:
    logging.basicConfig(format="%(message)s", handlers=[_StandardError()], force=True)
    logging.getLogger("topicloom").setLevel(logging.INFO)
