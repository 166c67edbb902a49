-- A run that may have failed. `ending` is NULL while it is open; `claim` and `report` are JSON.
CREATE TABLE incidents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    trace INTEGER NOT NULL REFERENCES traces (id) ON DELETE CASCADE,
    workflow TEXT NOT NULL,
    sender TEXT NOT NULL,
    at REAL NOT NULL,
    cause TEXT NOT NULL,
    claim TEXT,
    vouched INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    retry_at REAL NOT NULL DEFAULT 0,
    ending TEXT,
    report TEXT,
    is_news INTEGER NOT NULL DEFAULT 0,
    UNIQUE (trace, cause)
);
CREATE INDEX incidents_by_sender ON incidents (sender);
CREATE INDEX incidents_open ON incidents (retry_at) WHERE ending IS NULL;
CREATE INDEX incidents_untold ON incidents (id) WHERE is_news;

-- Every candidate. Only one that has won has a number.
CREATE TABLE patches (
    id TEXT PRIMARY KEY,
    number INTEGER UNIQUE,
    workflow TEXT NOT NULL,
    operator TEXT NOT NULL,
    change TEXT NOT NULL,
    signature TEXT NOT NULL,
    state TEXT NOT NULL,
    why TEXT NOT NULL,
    evidence TEXT NOT NULL,
    incident INTEGER REFERENCES incidents (id) ON DELETE SET NULL,
    was_live INTEGER NOT NULL,
    checked_workflow TEXT NOT NULL,
    checked_folder TEXT NOT NULL,
    is_news INTEGER NOT NULL
);
CREATE INDEX patches_by_workflow ON patches (workflow, state, number);
CREATE INDEX patches_by_incident ON patches (incident);
CREATE INDEX patches_untold ON patches (number) WHERE is_news;

-- Questions that got a suggestion, until it is answered or they are passed on.
CREATE TABLE held_questions (
    request TEXT PRIMARY KEY,
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    guest INTEGER NOT NULL,
    question TEXT NOT NULL,
    at REAL NOT NULL
);

CREATE TABLE repair_marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL);

CREATE INDEX traces_by_workflow ON traces (workflow);
