"""Where the page shows an alert."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode


def page_address(base: str, alert: Mapping[str, Any]) -> str:
    """
    >>> page_address("https://example.com/", {"signal_id": 4})
    'https://example.com/signal?id=4'
    """
    if alert["signal_id"]:
        view, query = "signal", {"id": alert["signal_id"]}
    elif alert["kind"] == "match" and alert["event_id"]:
        view, query = "event", {"id": alert["event_id"]}
    elif alert["kind"] == "match" and alert["domain"] and alert["record_id"]:
        view, query = "review", {"domain": alert["domain"], "id": alert["record_id"]}
    else:
        view, query = "alerts", {"watch": alert["watch"]}
    return f"{base.rstrip('/')}/{view}?{urlencode(query)}"
