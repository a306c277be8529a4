-- Where the daemon last sent things. A webhook's address is a secret, so only its digest is here.
CREATE TABLE destinations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL UNIQUE,  -- 'kafka', or that digest
    name TEXT NOT NULL,
    prefix TEXT NOT NULL DEFAULT (lower(hex(randomblob(6)))),  -- of its messages' ids
    n_sent INTEGER NOT NULL DEFAULT 0,
    n_dropped INTEGER NOT NULL DEFAULT 0,
    failing_since REAL,
    error TEXT
) STRICT;

-- A row names a thing that has changed, and its message is made when it is sent. So the outbox
-- holds no text, and never more than one row for a thing and a destination.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    destination INTEGER NOT NULL REFERENCES destinations ON DELETE CASCADE,
    kind TEXT NOT NULL,
    domain TEXT NOT NULL,  -- a review's; else empty
    subject TEXT NOT NULL,  -- the thing's id
    later INTEGER NOT NULL,  -- rows with less go first, so that a re-fit holds no new record up
    queued_at REAL NOT NULL DEFAULT ((julianday('now') - 2440587.5) * 86400)
) STRICT;
CREATE INDEX outbox_in_order ON outbox (destination, later);
CREATE INDEX outbox_by_thing ON outbox (subject, domain, kind, destination);

-- What the results topic was last told of each thing, so that nothing unchanged is sent again.
CREATE TABLE sent_results (
    kind TEXT NOT NULL,
    domain TEXT NOT NULL,
    subject TEXT NOT NULL,
    digest INTEGER NOT NULL,
    PRIMARY KEY (kind, domain, subject)
) STRICT, WITHOUT ROWID;

-- The triggers in knowledge/outputs/changes.py write here, and exist only with a results topic.
CREATE VIEW changed_results (kind, domain, subject, later) AS SELECT '', '', '', 0 WHERE 0;
CREATE TRIGGER queueing_result INSTEAD OF INSERT ON changed_results BEGIN
    INSERT INTO outbox (destination, kind, domain, subject, later)
    SELECT id, new.kind, new.domain, new.subject, min(new.later, ifnull((
        SELECT later FROM outbox INDEXED BY outbox_by_thing WHERE subject = CAST(new.subject AS TEXT)
        AND domain = new.domain AND kind = new.kind AND destination = destinations.id), 1))
    FROM destinations WHERE identity = 'kafka';
    DELETE FROM outbox WHERE subject = CAST(new.subject AS TEXT) AND domain = new.domain
        AND kind = new.kind AND destination = (SELECT id FROM destinations WHERE identity = 'kafka')
        AND id < last_insert_rowid();
END;

-- A webhook hears of an alert once, when it is or becomes timely.
CREATE TRIGGER alert_raised AFTER INSERT ON raised_alerts WHEN new.timely BEGIN
    INSERT INTO outbox (destination, kind, domain, subject, later)
    SELECT id, 'alert', '', new.id, 0 FROM destinations WHERE identity != 'kafka';
END;
CREATE TRIGGER alert_became_timely AFTER UPDATE OF timely ON raised_alerts
WHEN new.timely > old.timely BEGIN
    INSERT INTO outbox (destination, kind, domain, subject, later)
    SELECT id, 'alert', '', new.id, 0 FROM destinations WHERE identity != 'kafka';
END;
