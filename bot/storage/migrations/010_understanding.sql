ALTER TABLE people ADD COLUMN written_language TEXT;

CREATE TABLE note_vectors (
    note INTEGER PRIMARY KEY REFERENCES notes ON DELETE CASCADE,
    encoder TEXT NOT NULL,
    vector BLOB NOT NULL
);
-- Apart from note_vectors, which every question reads in full.
CREATE TABLE note_word_vectors (
    note INTEGER PRIMARY KEY REFERENCES notes ON DELETE CASCADE,
    vectors BLOB NOT NULL
);
