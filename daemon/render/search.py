"""A search's result as tables: briefly for a terminal, or whole for CSV, which takes the first."""

from collections import Counter
from datetime import date

from topicloom.daemon.render import news
from topicloom.daemon.render.output import counted, without_empty_columns
from topicloom.errors import NOTHING_FITTED
from topicloom.knowledge.database import Row
from topicloom.knowledge.search.results import MatchCount, SearchResult

MOST_BARS = 60


def search_tables(found: SearchResult, brief: bool) -> Row | list[Row] | str:
    if not brief:
        return [dict(row) for row in found["articles"] or found["reviews"]]
    waiting = f"{found['n_waiting']} records wait for a tick, and may be missed."
    note = waiting * bool(found["n_waiting"])
    if not (found["n_matches"] or found["chains"]):
        return f"Nothing matches. {note}".strip() if found["indexed"] or note else NOTHING_FITTED
    spread = f", in {counted(found['n_chains'], 'chain')}"
    spread += f" and {found['n_unchained']} in none" * bool(found["n_unchained"])
    return {
        "matches": f"{found['n_matches']}{spread * bool(found['n_chains'])}",
        "over_time": _over_time(found["days"]),
        "note": note,
        "groups": found["groups"],
        "chains": news.chains_table(found["chains"], brief),
        "events": [
            {**row, "first_published": row["first_published"][:10]} for row in found["events"]
        ],
        "items": [
            {"item": r["value"], "n_matches": r["n_matches"]} for r in found["items"] if r["value"]
        ],
        "articles": news.headlines_table(found["articles"], "chain_id"),
        "reviews": without_empty_columns(
            [{**row, "published": (row["published"] or "")[:10]} for row in found["reviews"]]
        ),
    }


def _over_time(days: list[MatchCount]) -> str:
    counts = {date.fromisoformat(row["value"]): row["n_matches"] for row in days if row["value"]}
    if len(counts) < 2:
        return ""
    first, last = min(counts), max(counts)
    step = (last - first).days // MOST_BARS + 1
    binned = Counter[int]()
    for day, n in counts.items():
        binned[(day - first).days // step] += n
    drawn = news.bars([binned[i] for i in range(max(binned) + 1)])
    each = "a day" if step == 1 else f"in {step} days"
    return f"{first} {drawn} {last} (up to {max(binned.values())} {each})"
