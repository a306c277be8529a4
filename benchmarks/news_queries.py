"""How many trends chance alone makes, in a year of the Guardian."""

import random
import tempfile
from pathlib import Path

from datasets import arguments, print_table, read

import topicloom


def trends_by_chance(store):
    """The trends as of every tenth day, with the articles' own dates and with dates dealt anew."""
    db = store.db
    days = db.column("SELECT date(ends, '-1 day') FROM slices ORDER BY starts")[3:]

    def found():
        return sum(bool(row["trend"]) for day in days for row in store.chains(until=day))

    own = found()
    keys, times = zip(*db.execute("SELECT article, published FROM filings"), strict=True)
    db.run("BEGIN")
    db.executemany(
        "UPDATE filings SET published = ? WHERE article = ?",
        zip(random.Random(1).sample(times, len(times)), keys, strict=True),
    )
    db.run("UPDATE chain_summaries SET first_slice = '', last_slice = 'z'")
    shuffled = found()
    db.rollback()
    return {"periods": len(days), "trends": own, "with dates shuffled": shuffled}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--store", type=Path, help="one fitted on news-guardian/fulltext already")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        topicloom.open(given.store or Path(folder, "year.db")) as year,
    ):
        if not given.store:
            year.add("news", read("news-guardian/fulltext", given.data))
            year.tick(flush=True)
        print_table([trends_by_chance(year)])
