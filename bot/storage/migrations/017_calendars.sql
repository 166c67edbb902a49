-- Calendar feeds: the last good copy of each, and the reminders that follow their events.
ALTER TABLE reminders ADD COLUMN feed TEXT NOT NULL DEFAULT '';

-- `feed` is a hash of the address. `calendar` holds the events as JSON, expanded from `content`.
CREATE TABLE feed_copies (
    feed TEXT PRIMARY KEY,
    content BLOB NOT NULL,
    calendar TEXT NOT NULL,
    expanded_at REAL NOT NULL
);

-- The chats that have been given a feed's configured lead time. One that cancels it stays here.
CREATE TABLE feed_subscriptions (
    chat TEXT NOT NULL,
    feed TEXT NOT NULL,
    sender TEXT NOT NULL,
    leads TEXT NOT NULL,
    PRIMARY KEY (chat, feed)
) WITHOUT ROWID;
