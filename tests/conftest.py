import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache, wraps
from itertools import count
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import settings
from pydantic import TypeAdapter

import topicloom
from topicloom.daemon.cli import main
from topicloom.daemon.commands.command import result_of
from topicloom.daemon.store import Store

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def checked(method):
    """The command, failing unless its result has exactly the declared keys and types."""
    declared = cache(lambda: TypeAdapter(result_of(method)))

    @wraps(method)
    def run(*arguments, **options):
        result = method(*arguments, **options)
        try:
            declared().validate_python(result, strict=True, extra="forbid")
        except ValueError as error:
            pytest.fail(f"{method.__qualname__} does not return what it declares: {error}")
        return result

    return run


# mypy cannot see SQL's columns, so every call of a command in every test checks them.
for group in Store.__mro__:
    for name, member in list(vars(group).items()):
        if hasattr(member, "command"):
            setattr(group, name, checked(member))


@pytest.fixture(autouse=True, scope="session")
def no_outside_settings():
    for name in list(os.environ):
        if name.startswith("TOPICLOOM_") and not name.startswith("TOPICLOOM_TEST_"):
            del os.environ[name]
    os.environ["COLUMNS"] = "160"  # tables wrap by it


@pytest.fixture
def store_path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture(scope="session")
def new_store(tmp_path_factory):
    """Opens an empty store. Copying one is far quicker than running the migrations."""
    folder, numbers = tmp_path_factory.mktemp("empty"), count()
    topicloom.open(folder / "store.db").close()

    def open_copy(path=None):
        path = path or folder / f"{next(numbers)}.db"
        return topicloom.open(path if path.exists() else shutil.copy(folder / "store.db", path))

    return open_copy


@pytest.fixture
def store(new_store, store_path):
    """An empty store. It reads TOPICLOOM_* variables when it first needs its settings."""
    with new_store(store_path) as opened:
        yield opened


@pytest.fixture
def cli(store_path, capsys):
    """Runs a command on the test's store, in this process, and checks its exit code."""

    def run(*arguments, code=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exited:
            main(["--db", str(store_path), *map(str, arguments)])
        out, err = capsys.readouterr()
        assert (exited.value.code or 0) == code, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """The demo's files, store and output, made once for all tests. Leave it unchanged."""
    run = tmp_path_factory.getbasetemp()
    folder = (run.parent if "PYTEST_XDIST_WORKER" in os.environ else run) / "demo"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            command = [sys.executable, "-m", "topicloom.daemon", "demo", "--no-serve", "--folder"]
            output = subprocess.check_output([*command, folder], text=True)
            (folder / "output.txt").write_text(output)
    return folder


@pytest.fixture
def demo_store(demo_folder, store_path):
    """A copy of the demo's store, as the test's store."""
    shutil.copy(demo_folder / "topicloom.db", store_path)
    with topicloom.open(store_path) as opened:
        yield opened


@pytest.fixture
def spawn(store_path, tmp_path, wait_until):
    """Starts a command as a process of its own, with settings as `section__key=value`."""
    started = []

    def start(*arguments, **overrides):
        env = {f"TOPICLOOM_{name.upper()}": str(value) for name, value in overrides.items()}
        env = os.environ | {"TOPICLOOM_DB": str(store_path), "TOPICLOOM_HTTP__PORT": "0"} | env
        log = tmp_path / f"process-{len(started)}.log"
        with log.open("wb") as output:
            command = [sys.executable, "-m", "topicloom.daemon", *map(str, arguments)]
            process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
        process.log = log
        process.address = lambda: wait_until(
            lambda: re.search(r"serving (\S+?)\"?}?\n", log.read_text())
        )[1]
        started.append(process)
        return process

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            process.kill()
        process.wait()


@pytest.fixture
def unprivileged():
    """Runs a command that file permissions bind, which as root takes dropping its capabilities."""
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []

    def run(*arguments, **options):
        command = [*drop, sys.executable, "-m", "topicloom.daemon", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **options)

    return run
