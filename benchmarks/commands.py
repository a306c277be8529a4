"""The commands that compute, write or touch files, through each interface, beside a daemon.

Each interface makes each change once and then undoes it, in a copy of the store.
"""

import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

from asking import INTERFACES, Question, beside_daemon
from datasets import arguments, print_table
from processes import write_lines
from queries import largest_domain

TEXT = "The staff were kind, but it was noisy and the battery did not last."


def computing(store, domain, folder, interface):
    aspects = [row["aspect"] for row in store.aspects(domain)["aspects"][:5]]
    verdicts = "".join(f"# {aspect}\n\nThe {aspect} is good.\n\n" for aspect in aspects)
    (expert := folder / "expert.md").write_text(verdicts)
    last = date.fromisoformat(store.slices(limit=2)[-1]["starts"])
    yield Question("label", {"domain": domain, "text": TEXT})
    if store.status()["objects"]:
        yield Question("match", {"text": TEXT})
    given = expert if interface == "command line" else verdicts
    yield Question("integrate", {"domain": domain, "expert": given})
    yield Question("watch try", {"query": "price"})
    yield Question(
        "brief", {"since": str(last - timedelta(6)), "until": str(last)}, "of a past week"
    )


def changing(store, domain, interface):
    """Each is asked before the next is made, since some need what the last one did."""
    chain, other = (row["id"] for row in store.chains(limit=2))
    yield Question("chain label", {"id": chain, "label": interface})
    yield Question("chain merge", {"id": other, "into": chain})
    yield Question("corrections undo", {"id": max(row["id"] for row in store.corrections())})
    yield Question("watch add", {"name": "prices", "query": "price"})
    yield Question("watch remove", {"name": "prices"})
    aspect = store.aspects(domain)["aspects"][0]["aspect"]
    yield Question("aspect rename", {"domain": domain, "aspect": aspect, "name": "ours"})
    yield Question("aspect undo", {"domain": domain})
    if interface != "HTTP":  # which does not wait for the work
        store.tick(flush=True)  # or the re-fit would wait for those that the changes made due
        day = store.slices(limit=2)[-1]["starts"]
        yield Question("refit", {"what": "slice", "name": day, "wait": True}, "slice")
        yield Question("tick")


def with_files(domain, folder, interface):
    article = {"id": interface, "published": str(date.today()), "title": "Talks resume"}
    file = write_lines(folder / "news.jsonl", [article])
    yield Question("ingest", {"kind": "news", "files": [file]})
    yield Question("report", {"file": folder / "report.html", "domain": domain})
    yield Question("knowledge export", {"file": folder / "knowledge.json", "replace": True})
    yield Question("backup", {"file": folder / "backup.db", "replace": True})


def time_commands(path):
    """Milliseconds by command and interface."""
    rows = {}
    with (
        tempfile.TemporaryDirectory() as name,
        beside_daemon(Path(shutil.copy(path, name))) as asker,
    ):
        store, folder = asker.store, Path(name)
        domain = largest_domain(store)
        for interface in INTERFACES:
            if interface != "command line":  # a first call also loads the models
                asker.milliseconds(interface, Question("label", {"domain": domain, "text": TEXT}))
            for asked in (
                computing(store, domain, folder, interface),
                changing(store, domain, interface),
                with_files(domain, folder, interface),
            ):
                for question in asked:
                    row = rows.setdefault(question.name, {"command": question.name})
                    row[interface] = asker.milliseconds(interface, question)
    return list(rows.values())


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("store", type=Path, help="one with fitted news and reviews")
    print_table(time_commands(parser.parse_args().store))
