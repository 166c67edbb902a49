-- Who asked the question of a saved answer. `sender` is NULL once the file is due to be erased.
CREATE TABLE saved_answers (
    number INTEGER NOT NULL,
    sender TEXT,
    question TEXT NOT NULL,
    UNIQUE (sender, number, question)
);

-- Which answers were saved was not recorded. Rows without a file are dropped later.
INSERT OR IGNORE INTO saved_answers
SELECT asked.number, asked.sender, saved.question
FROM hand_offs asked
JOIN (SELECT number, question, min(id) FROM hand_offs GROUP BY number) saved USING (number)
WHERE asked.answer != '';
