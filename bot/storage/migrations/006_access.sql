-- `chat` is a group or a person.
CREATE TABLE grants (
    chat TEXT PRIMARY KEY,
    role TEXT NOT NULL
);

CREATE TABLE codes (
    digest TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    issuer TEXT NOT NULL,
    for_strangers INTEGER NOT NULL,
    expires_at REAL NOT NULL
);

CREATE TABLE wrong_codes (
    sender TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX wrong_codes_by_sender ON wrong_codes (sender);

CREATE TABLE spending (
    day TEXT PRIMARY KEY,
    tokens INTEGER NOT NULL
) WITHOUT ROWID;

-- Has a row from an erasure until the file has been rewritten without what was erased.
CREATE TABLE compactions_due (id INTEGER PRIMARY KEY AUTOINCREMENT);

CREATE INDEX requests_by_time ON requests (at);
