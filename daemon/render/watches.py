"""Watches and alerts in a terminal."""

from collections.abc import Mapping, Sequence

from topicloom.daemon.render.output import Table, counted, without_empty_columns
from topicloom.knowledge.signals.results import AddedWatch, Alert, LookBack, Watch

NO_WATCHES = "There is no watch. `topicloom watch add NAME QUERY` saves one."
NO_ALERTS = "No alert to list. Signals and watches raise them as new records arrive."


def watches_table(watches: Sequence[Watch], brief: bool) -> Table:
    if not brief:
        return watches
    return without_empty_columns(
        [
            {"name": watch["name"], **_looks_for(watch)}
            | {"alerts": watch["n_alerts"], "last alert": watch["last_alert"]}
            for watch in watches
        ]
    )


def added(watch: AddedWatch, brief: bool) -> Mapping[str, object]:
    if not brief:
        return watch
    return {"watch": watch["name"], **_looks_for(watch), **look_back(watch["look_back"], brief)}


def look_back(found: LookBack, brief: bool) -> Mapping[str, object]:
    if not brief:
        return found
    told = (
        f"From {found['since']} to {found['until']} it matches "
        f"{counted(found['n_matches'], 'record')}, and would have fired "
        f"{counted(found['n_alerts'], 'time')}."
    )
    if not found["n_matches"]:
        told = f"It matches nothing from {found['since']} to {found['until']}."
    latest = [
        {"day": row["day"], "records": row["n"] if row["n"] > 1 else None, "what": row["label"]}
        for row in found["latest"]
    ]
    return {"looking back": told, "latest": without_empty_columns(latest)}


def alerts_table(alerts: Sequence[Alert], brief: bool) -> Table:
    if not brief:
        return alerts
    return [
        {"id": row["id"], "raised": row["raised"], "alert": row["summary"], "what": row["label"]}
        for row in alerts
    ]


def one_alert(alert: Alert, brief: bool) -> Mapping[str, object]:
    return {**alerts_table([alert], brief)[0], "dismissed": alert["dismissed"]}


def _looks_for(watch: Watch) -> Mapping[str, object]:
    only = [
        f"{name}={value}" for name, value in watch.items() if name in ("item", "stars") and value
    ]
    only += [*(f"source={source}" for source in watch["source"]), *watch["where"]]
    each = "each review" if watch["domain"] else "each event"
    return {
        "query": watch["query"],
        "in": watch["domain"] or "the news",
        "only": ", ".join(only) or None,
        "fires on": "a burst" if watch["bursts"] else each,
    }
