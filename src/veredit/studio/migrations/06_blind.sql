-- Blind comparisons and ratings. Triggers raise the questions as edits arrive, so nothing is ever searched for.

CREATE VIEW judgeable AS
SELECT id AS item, task || ' ' || kind || ' ' || coalesce(robot, '') AS contest FROM items
WHERE state IN ('open', 'text', 'accepted', 'rejected', 'replaced') AND verdict != 'failed';

-- The judgeable items. Those of one contest stand in a ring, at random places.
CREATE TABLE entrants (
    item INTEGER PRIMARY KEY REFERENCES items,
    contest TEXT NOT NULL,
    place INTEGER NOT NULL DEFAULT (random())
);
CREATE INDEX entrants_by_place ON entrants (contest, place);

CREATE TABLE blind_questions (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('compare', 'rate')),
    first INTEGER NOT NULL REFERENCES items,
    second INTEGER REFERENCES items,
    live INTEGER NOT NULL DEFAULT 1,
    place INTEGER NOT NULL DEFAULT (random()),
    lot INTEGER NOT NULL DEFAULT (abs(random() % 100)),  -- it is repeated if this is under the plan's share
    turn INTEGER  -- null until someone gets it, and then raised whenever it may want another rater
);
CREATE INDEX blind_questions_by_first ON blind_questions (first);
CREATE INDEX blind_questions_by_second ON blind_questions (second) WHERE second NOT NULL;
CREATE INDEX blind_questions_fresh ON blind_questions (kind, place) WHERE live AND turn IS NULL;
CREATE INDEX blind_questions_by_turn ON blind_questions (turn) WHERE turn NOT NULL;
-- No question before this turn is for this rater, as long as the terms stay the same.
CREATE TABLE bookmarks (
    user INTEGER NOT NULL REFERENCES users,
    kind TEXT NOT NULL,
    terms TEXT NOT NULL,
    turn INTEGER NOT NULL,
    PRIMARY KEY (user, kind)
);

-- Each result that an item has had while it was judged.
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES items,
    task TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    look TEXT,  -- a hash of its pixels
    current INTEGER NOT NULL DEFAULT 0,
    UNIQUE (item, task, sha256)
);
CREATE TABLE rechecks (item INTEGER PRIMARY KEY);

-- One question, put to one rater. A rating's only result is the left one.
CREATE TABLE trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token TEXT NOT NULL UNIQUE,
    question INTEGER NOT NULL REFERENCES blind_questions,
    kind TEXT NOT NULL,
    user INTEGER NOT NULL REFERENCES users,
    flipped INTEGER NOT NULL,  -- the question's second item is on the left
    state TEXT NOT NULL CHECK (state IN ('held', 'answered', 'lapsed', 'skipped', 'unreadable', 'alike')),
    on_left INTEGER REFERENCES sightings,
    on_right INTEGER REFERENCES sightings,
    looks TEXT,  -- the same for the same task and pixels, whichever way round
    outdated INTEGER NOT NULL DEFAULT 0  -- one of its results is no longer its item's
);
CREATE INDEX trials_by_question ON trials (question, user);
CREATE INDEX trials_by_state ON trials (state, kind, user);
CREATE INDEX trials_by_looks ON trials (looks, user);

CREATE TABLE blind_answers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    trial INTEGER NOT NULL UNIQUE REFERENCES trials,
    at TEXT NOT NULL,
    choice TEXT CHECK (choice IN ('left', 'right', 'tie', 'bad')),
    follow INTEGER,
    keep INTEGER,
    quality INTEGER,
    overall INTEGER
);

CREATE TRIGGER entrant_new AFTER INSERT ON items BEGIN
    INSERT INTO entrants (item, contest) SELECT item, contest FROM judgeable WHERE item = new.id;
END;
CREATE TRIGGER entrant_moved AFTER UPDATE OF state, task, kind, robot, verdict ON items BEGIN
    DELETE FROM entrants WHERE item = new.id AND contest IS NOT (SELECT contest FROM judgeable WHERE item = new.id);
    INSERT INTO entrants (item, contest) SELECT item, contest FROM judgeable
    WHERE item = new.id AND NOT EXISTS (SELECT 1 FROM entrants WHERE item = new.id);
END;
CREATE TRIGGER entrant_left AFTER DELETE ON entrants BEGIN
    UPDATE blind_questions SET live = 0 WHERE first = old.item OR second = old.item;
END;
-- A newcomer meets the next three in the ring: every pair of up to four results, and under 3 n pairs of n.
CREATE TRIGGER entrant_came AFTER INSERT ON entrants BEGIN
    UPDATE blind_questions
    SET live = 1, turn = iif(turn IS NULL, NULL, (SELECT max(turn) + 1 FROM blind_questions WHERE turn NOT NULL))
    WHERE (first = new.item OR second = new.item) AND (
        second IS NULL OR new.contest = (SELECT contest FROM entrants WHERE item = first + second - new.item)
    );
    INSERT INTO blind_questions (kind, first) SELECT 'rate', new.item
    WHERE NOT EXISTS (SELECT 1 FROM blind_questions WHERE first = new.item AND second IS NULL);
    INSERT INTO blind_questions (kind, first, second) SELECT 'compare', item, new.item FROM (
        SELECT * FROM (SELECT item FROM entrants WHERE contest = new.contest AND place > new.place ORDER BY place LIMIT 3)
        UNION ALL
        SELECT * FROM (SELECT item FROM entrants WHERE contest = new.contest AND place < new.place ORDER BY place LIMIT 3)
        LIMIT 3
    ) WHERE NOT EXISTS (
        SELECT 1 FROM blind_questions WHERE (first = new.item OR second = new.item) AND live AND kind = 'compare'
    );
END;
CREATE TRIGGER recheck AFTER UPDATE ON records BEGIN
    INSERT INTO rechecks SELECT new.id WHERE NOT EXISTS (SELECT 1 FROM rechecks WHERE item = new.id)
    AND EXISTS (SELECT 1 FROM blind_questions WHERE (first = new.id OR second = new.id) AND turn NOT NULL);
END;

CREATE TRIGGER trial_freed AFTER UPDATE OF state, outdated ON trials
WHEN new.outdated OR new.state NOT IN ('held', 'answered') BEGIN
    UPDATE blind_questions SET turn = (SELECT max(turn) + 1 FROM blind_questions WHERE turn NOT NULL)
    WHERE id = new.question;
END;
CREATE TRIGGER trial_answered AFTER INSERT ON blind_answers BEGIN
    UPDATE trials SET state = 'answered' WHERE id = new.trial;
    DELETE FROM leases WHERE queue = 'blind' AND row = new.trial;
END;
-- After an undo, the rater has the trial again.
CREATE TRIGGER trial_reopened AFTER DELETE ON blind_answers BEGIN
    UPDATE trials SET state = 'held' WHERE id = old.trial;
    INSERT INTO leases SELECT 'blind', id, user, strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '+10 minutes')
    FROM trials WHERE id = old.trial;
END;

INSERT INTO entrants (item, contest) SELECT item, contest FROM judgeable;
