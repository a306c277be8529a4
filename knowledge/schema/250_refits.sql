-- One request to fit again, which people watch and cancel as a whole.
CREATE TABLE refits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    what TEXT NOT NULL,  -- slice, domain, chains or all
    asked_at REAL NOT NULL
) STRICT;

-- A job that still waits when a second request wants it belongs to both.
CREATE TABLE refit_jobs (
    refit INTEGER NOT NULL REFERENCES refits ON DELETE CASCADE,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    PRIMARY KEY (refit, job)
) STRICT, WITHOUT ROWID;
CREATE INDEX refit_jobs_by_job ON refit_jobs (job);

CREATE TRIGGER refit_emptied AFTER DELETE ON refit_jobs BEGIN
    DELETE FROM refits
    WHERE id = old.refit AND NOT EXISTS (SELECT 1 FROM refit_jobs WHERE refit = old.refit);
END;
