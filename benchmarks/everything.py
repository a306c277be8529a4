"""Runs every benchmark in turn, each with its defaults."""

import subprocess
import sys
from pathlib import Path

from datasets import arguments

HELPERS = {"datasets", "processes", "everything"}

if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    failed = []
    for script in sorted(Path(__file__).parent.glob("*.py")):
        if script.stem not in HELPERS:
            print(f"## {script.name}\n", flush=True)
            if subprocess.run([sys.executable, script, "--data", data]).returncode:
                failed.append(script.name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
