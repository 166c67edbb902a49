ALTER TABLE people ADD COLUMN zone TEXT;

CREATE TABLE displays (
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    sender TEXT NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX displays_by_chat ON displays (chat, thread, at);

CREATE TABLE groups (
    chat TEXT PRIMARY KEY,
    title TEXT NOT NULL
);

-- Who has written in a group. Whether they are still in it, only the messenger knows.
CREATE TABLE members (
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    PRIMARY KEY (sender, chat)
) WITHOUT ROWID;

-- A call with an outside effect that has begun, until its message is committed.
CREATE TABLE effects (
    chat TEXT NOT NULL,
    sender TEXT NOT NULL,
    message_id TEXT NOT NULL,
    skill TEXT NOT NULL,
    PRIMARY KEY (chat, message_id)
);

-- `due` is the occurrence at hand, `send_at` the next attempt to deliver it.
CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    sender TEXT NOT NULL,
    request TEXT NOT NULL,
    text TEXT NOT NULL,
    rule TEXT NOT NULL,
    due REAL NOT NULL,
    send_at REAL,
    attempts INTEGER NOT NULL,
    delivered INTEGER NOT NULL,
    put_off_from INTEGER,
    changed_at REAL NOT NULL
);
CREATE INDEX reminders_to_send ON reminders (send_at, chat) WHERE send_at IS NOT NULL;
CREATE INDEX reminders_by_chat ON reminders (chat, send_at);
