CREATE TABLE quiz_attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    user INTEGER NOT NULL REFERENCES users,
    at TEXT NOT NULL,
    score INTEGER NOT NULL,
    out_of INTEGER NOT NULL,
    needed INTEGER NOT NULL,
    reread TEXT NOT NULL,  -- JSON: the ids of the tutorial's sections that the wrong answers belong to
    answers TEXT NOT NULL  -- JSON: each question's id, with the words of the choice
);
CREATE INDEX quiz_attempts_by_user ON quiz_attempts (user, id);

-- Chosen, and not yet handed in.
CREATE TABLE quiz_answers (
    user INTEGER REFERENCES users,
    question TEXT,
    choice TEXT NOT NULL,
    PRIMARY KEY (user, question)
);
