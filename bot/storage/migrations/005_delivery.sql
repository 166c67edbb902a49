-- How often a message was taken up after a start. Only a crash leaves it waiting with a count.
ALTER TABLE inbox ADD COLUMN attempts INTEGER NOT NULL DEFAULT 0;

-- A report about something given up is not reported in its turn.
ALTER TABLE outbox ADD COLUMN is_report INTEGER NOT NULL DEFAULT 0;

-- Messages that would have blocked their chat. `data` is the row's JSON as it was.
CREATE TABLE set_aside (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    sender TEXT NOT NULL,
    at REAL NOT NULL,
    cause TEXT NOT NULL,
    data TEXT NOT NULL
);
