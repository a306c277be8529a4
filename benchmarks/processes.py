"""Runs the real command, and measures it together with its workers."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-m", "topicloom.daemon"]


@dataclass
class Cost:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0  # resident memory, summed over the process and its workers
    input_mb: float = 0.0

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(
            self.seconds + later.seconds,
            self.cpu_seconds + later.cpu_seconds,
            max(self.peak_mb, later.peak_mb),
        )

    def row(self) -> dict:
        return {"seconds": self.seconds, "CPU s": self.cpu_seconds, "peak MB": self.peak_mb}


def environment(store: Path, **settings: object) -> dict[str, str]:
    named = {"db": store, "http__port": 0, "http__token": "benchmark"} | settings
    own = {f"TOPICLOOM_{name.upper()}": str(value) for name, value in named.items()}
    # As after `pip install`. With no bytecode, each process spends seconds compiling its libraries.
    return os.environ | own | {"PYTHONDONTWRITEBYTECODE": ""}


def write_lines(path: Path, records: Iterable[dict]) -> Path:
    with path.open("w") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)
    return path


def watch(process: subprocess.Popen, done: Callable[[], object]) -> Cost:
    began, root, cpu, peak = time.perf_counter(), psutil.Process(process.pid), {}, 0
    while not done():
        with suppress(psutil.Error):
            family = [root, *root.children(recursive=True)]
            cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
    return Cost(time.perf_counter() - began, sum(cpu.values()), peak / 2**20)


def run(store: Path, *arguments: object, cores: int | None = None, **settings: object) -> Cost:
    """One command, start-up included; with `cores`, confined to that many."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with Path(f"{store}.log").open("w+") as log:
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            env=environment(store, **settings),
            stdout=subprocess.DEVNULL,
            stderr=log,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        before = sum(os.times()[2:4])
        cost = watch(process, lambda: process.poll() is not None)
        # Sampling misses each process's last moments, and this misses workers that it left.
        cost.cpu_seconds = max(cost.cpu_seconds, sum(os.times()[2:4]) - before)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read()[-2000:])
    return cost


def learn(store: Path, kind: str, records: Iterable[dict], **settings: object) -> Cost:
    """From a file to every result."""
    file = write_lines(store.with_suffix(".jsonl"), records)
    cost = run(store, "ingest", kind, file, "--fit", **settings)
    cost.input_mb = file.stat().st_size / 2**20
    file.unlink()
    return cost


@contextmanager
def daemon(
    store: Path, command: str = "run", **settings: object
) -> Iterator[tuple[subprocess.Popen, str]]:
    """A running daemon and its address."""
    log = Path(f"{store}.daemon.log")
    with log.open("w") as output:
        env = environment(store, **settings)
        process = subprocess.Popen([*COMMAND, command], env=env, stderr=output)
    try:
        while not (serving := re.search(r"serving (\S+)\n", log.read_text())):
            if process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.01)
        yield process, serving[1]
    finally:
        process.terminate()
        process.wait()
