-- How far a job had come at its last write. A row lives until its message is committed.
CREATE TABLE checkpoints (
    chat TEXT NOT NULL,
    sender TEXT NOT NULL,
    message_id TEXT NOT NULL,
    job TEXT NOT NULL,
    at REAL NOT NULL,
    progress TEXT NOT NULL,
    PRIMARY KEY (chat, message_id, job)
);
