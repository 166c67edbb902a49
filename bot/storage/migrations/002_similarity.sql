ALTER TABLE lessons ADD COLUMN args TEXT NOT NULL DEFAULT '{}';
UPDATE lessons SET args = coalesce(
    (SELECT json_extract(data, '$.args') FROM requests WHERE requests.id = lessons.request), '{}'
);

-- What the learner generalises from. A row never changes but for its vector, which is a cache.
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sender TEXT NOT NULL,
    chat TEXT NOT NULL,
    request TEXT NOT NULL,
    origin TEXT NOT NULL,
    lesson INTEGER,
    text TEXT NOT NULL,
    literal TEXT NOT NULL,
    skill TEXT,
    args TEXT NOT NULL,
    -- The sender's newest lesson at the time: this example may owe itself to any up to that one.
    after_lesson INTEGER,
    -- The example that this guess rested on, and without which it has no ground.
    source INTEGER REFERENCES examples ON DELETE CASCADE,
    encoder TEXT,
    vector BLOB
);
CREATE INDEX examples_by_sender ON examples (sender, id, origin, skill);
CREATE INDEX examples_by_request ON examples (request);
CREATE INDEX examples_by_lesson ON examples (lesson) WHERE lesson IS NOT NULL;
CREATE INDEX examples_by_source ON examples (source);
CREATE INDEX examples_weak ON examples (sender, literal) WHERE lesson IS NULL;

-- Tells at a glance whether a sender's model or calibration is out of date.
CREATE TABLE learners (
    sender TEXT PRIMARY KEY,
    examples INTEGER NOT NULL DEFAULT 0,
    calibration INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TRIGGER example_added AFTER INSERT ON examples BEGIN
    INSERT INTO learners (sender, examples) VALUES (new.sender, 1)
    ON CONFLICT DO UPDATE SET examples = examples + 1;
END;

CREATE TRIGGER example_removed AFTER DELETE ON examples BEGIN
    UPDATE learners SET examples = examples - 1 WHERE sender = old.sender;
END;

CREATE VIEW lessons_as_examples AS
SELECT sender, chat, request, 'taught' AS origin, id AS lesson, text, literal, skill, args
FROM lessons WHERE active;

INSERT INTO examples (sender, chat, request, origin, lesson, text, literal, skill, args)
SELECT * FROM lessons_as_examples ORDER BY lesson;

-- A lesson is an example for exactly as long as it is active, whichever way that changes.
CREATE TRIGGER lesson_taught AFTER INSERT ON lessons BEGIN
    DELETE FROM examples
    WHERE sender = new.sender AND literal = new.literal AND lesson IS NULL;
    INSERT INTO examples (sender, chat, request, origin, lesson, text, literal, skill, args)
    SELECT * FROM lessons_as_examples WHERE lesson = new.id;
END;

CREATE TRIGGER lesson_switched AFTER UPDATE OF active ON lessons WHEN old.active <> new.active BEGIN
    DELETE FROM examples WHERE lesson = new.id;
    INSERT INTO examples (sender, chat, request, origin, lesson, text, literal, skill, args)
    SELECT * FROM lessons_as_examples WHERE lesson = new.id;
END;

-- What the calibration is fitted on: numbers, no text.
CREATE TABLE guesses (
    sender TEXT NOT NULL,
    encoder TEXT NOT NULL,
    number INTEGER NOT NULL,
    request TEXT NOT NULL UNIQUE,
    margin REAL NOT NULL,
    score REAL NOT NULL,
    examples INTEGER NOT NULL,
    words INTEGER NOT NULL,
    fits_form INTEGER NOT NULL,
    writes INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    PRIMARY KEY (sender, encoder, number)
) WITHOUT ROWID;

ALTER TABLE people ADD COLUMN keeps_examples INTEGER NOT NULL DEFAULT 1;
