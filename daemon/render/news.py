"""News results as tables: briefly for a terminal, or whole for CSV, which takes the first."""

from collections.abc import Mapping, Sequence

from topicloom.errors import NOTHING_FITTED
from topicloom.knowledge.database import Row
from topicloom.knowledge.news.results import Chain, Found, Headline, Story, Timeline

NO_CHAINS = "No chain matches, or nothing is fitted yet: `topicloom slices` shows which."
SHOWN_SLICES = 40  # of a chain, in a terminal

Table = Sequence[Mapping[str, object]]


def chains_table(rows: list[Chain], brief: bool) -> Table:
    if not brief:
        return rows
    return [
        {name: value for name, value in row.items() if name != "provisional"}
        | {"trend": " ".join(filter(None, [row["trend"], row["provisional"] * "(provisional)"]))}
        for row in rows
    ]


def chain_tables(chain: Story, brief: bool) -> Row:
    if not brief:
        return {"articles": chain["articles"], **chain}
    timeline = chain["timeline"][-SHOWN_SLICES:]
    cut = len(timeline) < len(chain["timeline"])
    shifts = [
        {
            "slice": f"{shift['starts']} #{shift['topic']}",
            "from": f"{shift['earlier_starts']} #{shift['earlier_topic']}",
            "rising_names": shift["names"],
            "headline": next((article["title"] for article in shift["headlines"]), None),
        }
        for shift in chain["shifts"]
        if shift["starts"] >= timeline[0]["starts"]
    ]
    hidden = {"automatic_label": None} if chain["label"] == chain["automatic_label"] else {}
    return (
        dict(chain)
        | hidden
        | {
            "note": f"the last {SHOWN_SLICES} slices are shown; for more, use --until or --json"
            * cut,
            "timeline": timeline,
            "shifts": shifts,
            "articles": _without_links(chain["articles"]),
        }
    )


def search_tables(found: Found, brief: bool) -> Row | str:
    if brief and not (found["n_matches"] or found["chains"]):
        return "Nothing matches." if found["indexed"] else NOTHING_FITTED
    if not brief:
        return {"articles": found["articles"], **found}
    articles = _without_links(found["articles"])
    return {
        "matches": f"{found['n_matches']}{' or more' * found['more_matches']}",
        "chains": chains_table(found["chains"], brief),
        "articles": articles,
    }


def timeline_table(timeline: Timeline, brief: bool) -> list[Row] | str:
    if not brief:
        return [
            {"chain_id": chain["id"], "label": chain["label"], **volume}
            for chain in timeline["chains"]
            for volume in chain["volumes"]
        ]
    if not timeline["chains"]:
        return NO_CHAINS
    days = [row["starts"] for row in timeline["slices"]][-SHOWN_SLICES:]
    rows = []
    for chain in timeline["chains"]:
        counts = {volume["starts"]: volume["n_articles"] for volume in chain["volumes"]}
        most = max([1, *counts.values()])
        bars = "".join("·▁▂▃▄▅▆▇█"[-(-8 * counts.get(day, 0) // most)] for day in days)
        shown = {k: v for k, v in chain.items() if k in ("id", "label", "kind", "n_in_range")}
        rows.append(shown | ({f"{days[0]} to {days[-1]}": bars} if days else {}))
    return rows


def _without_links(articles: list[Headline]) -> list[Row]:
    return [{k: v for k, v in row.items() if k not in ("url", "source")} for row in articles]
