ALTER TABLE people ADD COLUMN wants_speech INTEGER NOT NULL DEFAULT 0;

-- The guest's message, as JSON, if it has a file that is to go along with the question.
ALTER TABLE held_questions ADD COLUMN with_file TEXT;
