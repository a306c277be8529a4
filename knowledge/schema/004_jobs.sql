CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'done', 'parked', 'cancelled', 'rolled back')),
    requested INTEGER NOT NULL,  -- by a person, as against found due
    model TEXT,  -- a person's choice, over the settings
    changes INTEGER NOT NULL DEFAULT 0,  -- the target's, when the job was last tried or stopped
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    queued_at REAL NOT NULL,
    not_before REAL NOT NULL DEFAULT 0,
    started_at REAL,
    finished_at REAL
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state, kind, target);
CREATE INDEX jobs_by_end ON jobs (finished_at);
CREATE INDEX jobs_by_target ON jobs (kind, target);

-- Results reference their fit with ON DELETE CASCADE, and views show those of current fits.
CREATE TABLE fits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    current INTEGER NOT NULL DEFAULT 0,
    job INTEGER NOT NULL,
    tick INTEGER NOT NULL,  -- a target's fits of one tick are rolled back together
    model TEXT NOT NULL,
    chosen INTEGER NOT NULL,  -- a person chose the model, so automatic re-fits keep it
    settings TEXT NOT NULL,
    seed INTEGER NOT NULL,
    knowledge_version INTEGER,
    changes INTEGER NOT NULL,
    n_records INTEGER NOT NULL,
    seconds REAL NOT NULL,
    fitted_at REAL NOT NULL
) STRICT;
CREATE UNIQUE INDEX one_current_fit ON fits (kind, target) WHERE current;
CREATE INDEX fits_by_target ON fits (target, kind);

-- Totals that outlive the rows above, for metrics.
CREATE TABLE job_totals (
    kind TEXT PRIMARY KEY,
    runs INTEGER NOT NULL,
    seconds REAL NOT NULL,
    failures INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Commands waiting for whoever holds the runner's lock to complete a tick.
CREATE TABLE tick_requests (id INTEGER PRIMARY KEY AUTOINCREMENT, flush INTEGER NOT NULL) STRICT;
