"""The demo: the sample goes through the same commands that a user would type."""

from collections.abc import Callable
from pathlib import Path

from topicloom.daemon.demo.sample import DEFECT, SEEDED_DOMAIN, write_sample
from topicloom.errors import UsageError

STORE_NAME = "topicloom.db"

SETUP = (
    "watch add Wildfires wildfire",
    "ingest news {folder}/news.jsonl",
    "ingest objects {folder}/objects.jsonl",
    "ingest reviews {folder}/reviews.jsonl",
    "seeds set {domain} {folder}/seeds.toml",
    "tick --flush",
)
SIGHTS = (
    "chains",
    "topics tablet",
    "links battery --limit 8",
    "aspects {domain} --quotes 0",
    "compare {domain} lumo-x1 optica-z5 --quotes 0",
    "rank {domain} --item lumo-x1",
    "brief --days 10",
    "signals --domain laptop",
    "alerts",
)


def run_demo(folder: Path, run: Callable[[list[str]], None]) -> Path:
    """Make the sample and its store in a new or empty folder, and return the store's path."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty; give the demo a new or empty folder")
    write_sample(folder)
    print("This sample is synthetic: its people, products and events are invented.")
    print(f"A new fault is planted in the last {len(DEFECT['lines'])} reviews of one laptop.")
    for line in (*SETUP, *SIGHTS):
        print(f"\n$ topicloom {line.format(folder='.', domain=SEEDED_DOMAIN)}", flush=True)
        words = [word.format(folder=folder, domain=SEEDED_DOMAIN) for word in line.split()]
        run([*words, "--db", str(folder / STORE_NAME)])
    return folder / STORE_NAME
