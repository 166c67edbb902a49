-- What is ticked off or deleted keeps its row for a while, so that undo and old buttons need only ids.

-- `stem` is the start of the name, which all its spellings share. Names are not unique here: a chat
-- that moves to a new id must not replace a list there.
CREATE TABLE lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    sender TEXT NOT NULL,
    request TEXT NOT NULL,
    name TEXT NOT NULL,
    stem TEXT NOT NULL,
    created_at REAL NOT NULL,
    removed_at REAL
);
CREATE INDEX lists_by_chat ON lists (chat);
CREATE INDEX lists_removed ON lists (removed_at) WHERE removed_at IS NOT NULL;

CREATE TABLE list_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    list INTEGER NOT NULL REFERENCES lists ON DELETE CASCADE,
    sender TEXT NOT NULL,
    request TEXT NOT NULL,
    text TEXT NOT NULL,
    key TEXT NOT NULL,
    created_at REAL NOT NULL,
    removed_at REAL,
    removing_request TEXT
);
CREATE INDEX list_items_by_list ON list_items (list, key);
CREATE INDEX list_items_removed ON list_items (removed_at) WHERE removed_at IS NOT NULL;

-- The list that a sender last changed from this chat: what "die Liste" means.
CREATE TABLE list_uses (
    chat TEXT NOT NULL,
    sender TEXT NOT NULL,
    list INTEGER NOT NULL REFERENCES lists ON DELETE CASCADE,
    at REAL NOT NULL,
    PRIMARY KEY (chat, sender)
) WITHOUT ROWID;
CREATE INDEX list_uses_by_list ON list_uses (list);
