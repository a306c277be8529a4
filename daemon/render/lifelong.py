"""Links as a table."""

from typing import Any

DOMAINS_SHOWN = 2


def links_table(rows: list[dict[str, Any]], brief: bool) -> list[dict[str, Any]]:
    """A terminal names a few domains for each link, and CSV names all."""

    def cell(domains: list[str] | dict[str, float]) -> list[str]:
        named = [f"{d} {domains[d]}" if isinstance(domains, dict) else d for d in domains]
        left = len(named) - DOMAINS_SHOWN
        return [*named[:DOMAINS_SHOWN], f"{left} more"] if brief and left > 1 else named

    listing = ("given_by", "accepted_in", "rejected_in")
    shown = [
        name for name in (rows[0] if rows else ()) if not brief or any(r[name] != [] for r in rows)
    ]
    return [{n: cell(row[n]) if n in listing else row[n] for n in shown} for row in rows]
