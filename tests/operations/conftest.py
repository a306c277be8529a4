import os
import subprocess
import sys

import pytest


@pytest.fixture
def unprivileged():
    """Runs a command that file permissions bind, which as root takes dropping its capabilities."""
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []

    def run(*arguments, **options):
        command = [*drop, sys.executable, "-m", "topicloom.daemon", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **options)

    return run
