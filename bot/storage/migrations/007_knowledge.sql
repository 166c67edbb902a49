-- `question` is what the run asked the folder, for a follow-up to build on.
CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow TEXT NOT NULL,
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    request TEXT NOT NULL,
    at REAL NOT NULL,
    question TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX traces_by_sender ON traces (sender, chat);

-- One row each time that a question was handed to the admins. Those with one `number` ask the same.
CREATE TABLE hand_offs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    number INTEGER NOT NULL,
    key TEXT NOT NULL,
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    guest INTEGER NOT NULL,
    question TEXT NOT NULL,
    at REAL NOT NULL,
    answer TEXT
);
CREATE INDEX hand_offs_by_number ON hand_offs (number);
CREATE INDEX hand_offs_open ON hand_offs (key) WHERE answer IS NULL;
