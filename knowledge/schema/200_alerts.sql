ALTER TABLE raised_signals ADD COLUMN dismissed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE signal_records ADD COLUMN quote TEXT;  -- the sentence of a review that says it
CREATE INDEX open_signals ON raised_signals (domain) WHERE closed_at ISNULL;

CREATE TABLE saved_watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,
    query TEXT NOT NULL,
    domain TEXT REFERENCES domains ON DELETE CASCADE,  -- NULL for the news
    bursts INTEGER NOT NULL,  -- it fires on a burst, and not on each match
    language TEXT,
    filter TEXT NOT NULL,  -- JSON: the fields of knowledge.filters.Filter that have no date
    added_at REAL NOT NULL,
    checked_key INTEGER NOT NULL,  -- records with later keys are new to it
    checked_at REAL NOT NULL DEFAULT 0
) STRICT;

-- An alert holds no record's text: it is quoted from the record, or from the signal, when read.
CREATE TABLE raised_alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL CHECK (kind IN ('signal', 'match', 'many matches', 'burst')),
    domain TEXT,
    signal_id INTEGER UNIQUE REFERENCES raised_signals ON DELETE CASCADE,
    watch INTEGER REFERENCES saved_watches ON DELETE CASCADE,
    raised_at REAL NOT NULL,
    timely INTEGER NOT NULL,  -- its records were recent by the clock; no other alert is sent on
    -- Only a watch's alerts have these. A signal keeps its own.
    since TEXT,
    until TEXT,
    n INTEGER,
    expected REAL,
    spellings TEXT,  -- JSON: what the search looked for, to quote a review at its match
    dismissed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX alerts_by_watch ON raised_alerts (watch, kind, raised_at) WHERE watch NOTNULL;

INSERT INTO raised_alerts (kind, domain, signal_id, raised_at, timely)
SELECT 'signal', domain, id, raised_at, 0 FROM raised_signals ORDER BY id;

-- What a watch has told of, by users' ids, so that a record that is sent again is no news.
CREATE TABLE alert_records (
    id INTEGER PRIMARY KEY,  -- an alert quotes its first
    alert INTEGER NOT NULL REFERENCES raised_alerts ON DELETE CASCADE,
    watch INTEGER NOT NULL,
    record_id TEXT NOT NULL,
    event INTEGER,
    UNIQUE (watch, record_id)
) STRICT;
CREATE INDEX records_by_alert ON alert_records (alert);
CREATE INDEX alerted_events ON alert_records (watch, event) WHERE event NOTNULL;

CREATE VIEW watches AS
SELECT id, name, query, domain, bursts,
    strftime('%Y-%m-%dT%H:%M:%SZ', added_at, 'unixepoch') AS added
FROM saved_watches;

CREATE VIEW alerts AS
SELECT alert.id, strftime('%Y-%m-%dT%H:%M:%SZ', alert.raised_at, 'unixepoch') AS raised,
    alert.kind, alert.domain, signal_id, name AS watch,
    ifnull(signal.since, alert.since) AS since, ifnull(signal.until, alert.until) AS until,
    ifnull(signal.n, alert.n) AS n, round(ifnull(signal.expected, alert.expected), 2) AS expected,
    ifnull(signal.dismissed, alert.dismissed) AS dismissed
FROM raised_alerts AS alert
LEFT JOIN raised_signals AS signal ON signal.id = signal_id
LEFT JOIN saved_watches ON saved_watches.id = alert.watch;
