-- The accounts of people who have two. `person` is the id of one of them, and `chat` the private
-- chat in which the account last wrote.
CREATE TABLE links (
    account TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    chat TEXT NOT NULL,
    wrote_last INTEGER NOT NULL
) WITHOUT ROWID;
