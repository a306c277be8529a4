"""Logs go to standard error."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Literal

from topicloom.daemon.render.output import for_terminal

Style = Literal["plain", "timed", "json"]


class _StandardError(logging.Handler):
    def __init__(self, style: Style) -> None:
        super().__init__()
        self.style = style

    def emit(self, record: logging.LogRecord) -> None:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = self.format(record)
        if self.style == "json":
            entry = {"time": time, "level": record.levelname, "logger": record.name}
            line = json.dumps(entry | {"message": line})
        elif self.style == "timed":
            line = f"{time} {record.levelname} {line}"
        try:  # `sys.stderr` is looked up each time, so that lines print above a progress bar
            print(for_terminal(line), file=sys.stderr, flush=True)
        except OSError:
            self.handleError(record)


def start_logging(style: Style = "plain") -> None:
    logging.basicConfig(format="%(message)s", handlers=[_StandardError(style)], force=True)
    logging.getLogger("topicloom").setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it warns whenever a tick is long
