-- One row for each happening. It is updated while it lasts, then closed, and never deleted unless
-- its domain is.
CREATE TABLE raised_signals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    domain TEXT REFERENCES domains ON DELETE CASCADE,  -- NULL for the news
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    words TEXT NOT NULL,  -- JSON
    quoted_id TEXT,  -- the record that gave the label
    item TEXT,
    aspect TEXT,
    event_id INTEGER,
    chain_id INTEGER,
    since TEXT NOT NULL,
    until TEXT NOT NULL,
    n INTEGER NOT NULL,
    n_of INTEGER NOT NULL,
    expected REAL NOT NULL,
    strength REAL NOT NULL,
    raised_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    closed_at REAL
) STRICT;
CREATE INDEX signals_by_day ON raised_signals (domain, until);

-- By users' ids, so that they outlive a record's being sent again.
CREATE TABLE signal_records (
    signal_id INTEGER NOT NULL REFERENCES raised_signals ON DELETE CASCADE,
    record_id TEXT NOT NULL,
    PRIMARY KEY (signal_id, record_id)
) STRICT, WITHOUT ROWID;

-- When the news or a domain was last searched for signals, and how it stood.
CREATE TABLE signal_looks (
    domain TEXT UNIQUE REFERENCES domains ON DELETE CASCADE,
    changes INTEGER NOT NULL,
    until TEXT,  -- NULL if no record had a date
    looked_at REAL NOT NULL
) STRICT;

CREATE VIEW signals AS
SELECT id, domain, kind, label, item, aspect, event_id, chain_id, since, until, n, n_of, expected,
    strength, iif(closed_at ISNULL, 'open', 'closed') AS state,
    strftime('%Y-%m-%dT%H:%M:%SZ', raised_at, 'unixepoch') AS raised
FROM raised_signals;
