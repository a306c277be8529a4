"""Memory that one kind of work has freed goes back to the system before the next kind begins."""

import ctypes
import sys


def give_back_memory() -> None:
    """glibc alone keeps it, for each thread apart, so every thread's peak would add up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
