-- A lesson is a template and its actions. `Lessons.upgrade` fills in `meaning` for older ones.
ALTER TABLE lessons ADD COLUMN kind TEXT NOT NULL DEFAULT 'pick';
ALTER TABLE lessons ADD COLUMN meaning TEXT;
ALTER TABLE lessons ADD COLUMN says TEXT NOT NULL DEFAULT '';
CREATE INDEX lessons_to_upgrade ON lessons (id) WHERE meaning IS NULL;

-- One word of each template, in the spellings by which a message finds it.
CREATE TABLE lesson_anchors (
    lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE,
    anchor TEXT NOT NULL,
    sender TEXT NOT NULL,
    PRIMARY KEY (lesson, anchor)
) WITHOUT ROWID;
CREATE INDEX lesson_anchors_by_sender ON lesson_anchors (sender, anchor);

-- `chat` is a group, or * for everyone.
CREATE TABLE lesson_shares (
    chat TEXT NOT NULL,
    lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE,
    PRIMARY KEY (chat, lesson)
) WITHOUT ROWID;
CREATE INDEX lesson_shares_by_lesson ON lesson_shares (lesson);

-- A similar text could not carry an action's constants, so only picks are examples.
DROP VIEW lessons_as_examples;
CREATE VIEW lessons_as_examples AS
SELECT sender, chat, request, 'taught' AS origin, id AS lesson, text, literal, skill, args
FROM lessons WHERE active AND kind = 'pick';
