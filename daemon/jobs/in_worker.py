"""What a worker process runs around each job. It imports little, so that a worker starts soon."""

import atexit
import gc
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
Converted = TypeVar("Converted")


def prepare(parent: int) -> None:
    """Leave stopping to the parent, and exit if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(100_000)  # jobs make millions of objects and few cycles
    atexit.register(gc.freeze)  # else exiting looks for cycles among all that was loaded
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def then(compute: Callable[[], Result], convert: Callable[[Result], Converted]) -> Converted:
    """For a result that is cheaper to send, or to store, in another form."""
    return convert(compute())


def timed(compute: Callable[[], Result]) -> tuple[Result, float]:
    began = time.perf_counter()
    return compute(), time.perf_counter() - began
