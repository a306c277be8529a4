"""Records are validated and stored."""

import hashlib
import json
import time
from collections.abc import Iterable
from datetime import UTC, datetime

from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import ensure_domain
from topicloom.knowledge.slicing import ensure_slice

_FIELDS = {
    "news": "id published slice source url language title tokens text",
    "reviews": "id domain item rating published language title tokens pros cons text",
    "objects": "id name domain attributes",
}


def store_records(db: Database, kind: str, records: Iterable[Row]) -> int:
    names = [*_FIELDS[kind].split(), "digest", "arrived_at"]
    table = "articles" if kind == "news" else kind
    sql = f"INSERT OR IGNORE INTO {table} ({','.join(names)}) VALUES ({','.join('?' * len(names))})"
    stored = 0
    with db.transaction():
        for record in records:
            digest = hashlib.sha256(json.dumps(record, sort_keys=True).encode()).digest()[:16]
            row = {"id": digest.hex(), **record, "digest": digest, "arrived_at": time.time()}
            if row.get("published"):
                moment = datetime.fromisoformat(row["published"])
                moment = moment.astimezone(UTC) if moment.tzinfo else moment
                row["published"] = moment.strftime("%Y-%m-%dT%H:%M:%SZ")
                if kind == "news":
                    row["slice"] = ensure_slice(db, moment.date())
            if kind == "reviews":
                row["domain"] = ensure_domain(db, row["domain"])
            for name in {"tokens", "attributes"} & set(row):
                row[name] = json.dumps(row[name])
            stored += db.run(sql, *map(row.get, names))
    return stored
