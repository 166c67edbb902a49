-- Times are seconds since 1970. Ids that people see, or that undo refers to, are never reused.

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    sender TEXT NOT NULL,
    request TEXT NOT NULL,
    text TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE INDEX notes_by_chat ON notes (chat);

CREATE TABLE note_words (
    chat TEXT NOT NULL,
    word TEXT NOT NULL,
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    PRIMARY KEY (chat, word, note)
) WITHOUT ROWID;
CREATE INDEX note_words_by_note ON note_words (note);

CREATE VIRTUAL TABLE note_trigrams USING fts5 (text, tokenize = 'trigram');

CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    request TEXT NOT NULL,
    text TEXT NOT NULL,
    pattern TEXT NOT NULL,
    key TEXT NOT NULL,
    literal TEXT NOT NULL,
    term TEXT,
    term_places TEXT NOT NULL,
    skill TEXT,
    wrong_skill TEXT,
    hits INTEGER NOT NULL DEFAULT 0,
    active INTEGER NOT NULL DEFAULT 1,
    superseded_by INTEGER,
    created_at REAL NOT NULL
);
CREATE INDEX lessons_by_key ON lessons (sender, key) WHERE active;
CREATE INDEX lessons_by_literal ON lessons (sender, literal) WHERE active;
CREATE INDEX lessons_by_sender ON lessons (sender);
CREATE INDEX lessons_by_request ON lessons (request);
CREATE INDEX lessons_by_successor ON lessons (superseded_by) WHERE superseded_by IS NOT NULL;

CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    at REAL NOT NULL,
    unplaced_as TEXT,
    data TEXT NOT NULL
);
CREATE INDEX requests_unplaced ON requests (unplaced_as) WHERE unplaced_as IS NOT NULL;

CREATE TABLE conversations (
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    sender TEXT NOT NULL,
    question TEXT,
    question_sent_at REAL,
    interrupted INTEGER NOT NULL DEFAULT 0,
    data TEXT NOT NULL,
    PRIMARY KEY (chat, thread, sender)
);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    request TEXT NOT NULL,
    skill TEXT NOT NULL,
    state TEXT NOT NULL,
    amends TEXT NOT NULL
);
CREATE INDEX changes_by_sender ON changes (sender, chat);
CREATE INDEX changes_by_request ON changes (request);

CREATE TABLE people (
    sender TEXT PRIMARY KEY,
    language TEXT,
    private_chat TEXT
);

CREATE TABLE strangers (
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    told_at REAL NOT NULL,
    PRIMARY KEY (sender, chat)
);

CREATE TABLE moved_chats (
    old TEXT PRIMARY KEY,
    new TEXT NOT NULL
);

CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;

-- A handled message keeps its row without its text, so that a second delivery is recognised.
CREATE TABLE inbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    origin TEXT NOT NULL,
    message_id TEXT NOT NULL,
    received_at REAL NOT NULL,
    message TEXT,
    UNIQUE (origin, message_id)
);
CREATE INDEX inbox_waiting ON inbox (chat, position) WHERE message IS NOT NULL;

CREATE TABLE channel_state (
    channel TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (channel, key)
);

CREATE TABLE outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    request TEXT,
    is_last_part INTEGER NOT NULL,
    outgoing TEXT NOT NULL,
    uncertain_attempts INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX outbox_by_chat ON outbox (chat);

CREATE TABLE sent (
    chat TEXT NOT NULL,
    message_id TEXT NOT NULL,
    thread TEXT NOT NULL,
    request TEXT,
    question TEXT,
    PRIMARY KEY (chat, message_id)
);
