-- Appointments with lead times, reminders that repeat until done, and reminders for others.
ALTER TABLE reminders ADD COLUMN zone TEXT NOT NULL DEFAULT 'UTC';
ALTER TABLE reminders ADD COLUMN length REAL NOT NULL DEFAULT 0;
ALTER TABLE reminders ADD COLUMN leads TEXT NOT NULL DEFAULT '';
ALTER TABLE reminders ADD COLUMN is_briefing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reminders ADD COLUMN until_done INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reminders ADD COLUMN unanswered INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reminders ADD COLUMN came_at REAL;
ALTER TABLE reminders ADD COLUMN recipient TEXT NOT NULL DEFAULT '';
ALTER TABLE reminders ADD COLUMN recipient_name TEXT NOT NULL DEFAULT '';
ALTER TABLE reminders ADD COLUMN sender_name TEXT NOT NULL DEFAULT '';
ALTER TABLE reminders ADD COLUMN origin TEXT NOT NULL DEFAULT '';
CREATE INDEX reminders_by_origin ON reminders (origin);

CREATE TABLE completions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    sender TEXT NOT NULL,
    text TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX completions_by_chat ON completions (chat, at);

CREATE TABLE default_leads (sender TEXT PRIMARY KEY, leads TEXT NOT NULL) WITHOUT ROWID;

-- `refused` is a sender, or empty for everyone.
CREATE TABLE refusals (
    sender TEXT NOT NULL,
    refused TEXT NOT NULL,
    PRIMARY KEY (sender, refused)
) WITHOUT ROWID;

ALTER TABLE members ADD COLUMN name TEXT NOT NULL DEFAULT '';
CREATE INDEX members_by_chat ON members (chat);

ALTER TABLE list_items ADD COLUMN assignee TEXT NOT NULL DEFAULT '';
