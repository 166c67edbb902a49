-- A guest's conversation with the staff. `number` is that of its hand-offs, and `staff` who last wrote.
CREATE TABLE live_chats (
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    number INTEGER NOT NULL,
    staff TEXT,
    personal INTEGER NOT NULL,
    asked INTEGER NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (sender, chat, thread)
);
CREATE INDEX live_chats_by_number ON live_chats (number);
CREATE INDEX hand_offs_by_sender ON hand_offs (sender, chat);
CREATE INDEX conversations_by_sender ON conversations (sender);
