-- An annotator's work on one photo. Once it is submitted, its item's state says how it stands.
CREATE TABLE drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    photo INTEGER NOT NULL REFERENCES photos,
    author INTEGER NOT NULL REFERENCES users,
    item INTEGER UNIQUE REFERENCES items,
    state TEXT NOT NULL DEFAULT 'held' CHECK (state IN ('held', 'abandoned', 'freed')),
    -- Saves overwrite these in place, and make no event:
    revision INTEGER NOT NULL DEFAULT 0,
    tab TEXT,  -- the open page that saved last
    saved_at TEXT NOT NULL DEFAULT '',
    work TEXT NOT NULL DEFAULT '{}'  -- JSON, as `making.work.Work`
);
CREATE UNIQUE INDEX drafts_holding ON drafts (photo) WHERE state = 'held';
CREATE INDEX drafts_by_photo ON drafts (photo, author);
CREATE INDEX drafts_by_author ON drafts (author, state, item, saved_at);

-- The kept photos that nobody holds, so that finding one does not mean passing all that are taken.
CREATE TABLE free_photos (photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE);
INSERT INTO free_photos SELECT id FROM photos WHERE state = 'kept';
CREATE TRIGGER free_new_photo AFTER INSERT ON photos WHEN new.state = 'kept' BEGIN
    INSERT INTO free_photos VALUES (new.id);
END;
CREATE TRIGGER free_curated_photo AFTER UPDATE OF state ON photos BEGIN
    DELETE FROM free_photos WHERE photo = new.id;
    INSERT INTO free_photos SELECT new.id WHERE new.state = 'kept'
        AND NOT EXISTS (SELECT 1 FROM drafts WHERE photo = new.id AND state = 'held');
END;
CREATE TRIGGER free_taken_photo AFTER INSERT ON drafts WHEN new.state = 'held' BEGIN
    DELETE FROM free_photos WHERE photo = new.photo;
END;
CREATE TRIGGER free_dropped_photo AFTER UPDATE OF state ON drafts BEGIN
    DELETE FROM free_photos WHERE photo = new.photo;
    INSERT INTO free_photos SELECT id FROM photos WHERE id = new.photo AND state = 'kept'
        AND NOT EXISTS (SELECT 1 FROM drafts WHERE photo = new.photo AND state = 'held');
END;

CREATE TABLE candidates (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    draft INTEGER NOT NULL REFERENCES drafts,
    job INTEGER,  -- that made it
    at TEXT NOT NULL,
    file TEXT NOT NULL REFERENCES files,  -- a PNG of the crop's size
    crop TEXT NOT NULL,  -- JSON: left, top, right and bottom
    editor TEXT NOT NULL,  -- or "upload"
    prompt TEXT,  -- what the editor was given
    made_for TEXT NOT NULL,  -- JSON, as `making.work.Basis`
    provenance TEXT NOT NULL,  -- JSON
    verdict TEXT  -- JSON, as `making.candidates.Verdict`
);
CREATE INDEX candidates_by_draft ON candidates (draft, id);

-- Each call to an editor that may cost money. It is noted before it is made.
CREATE TABLE editor_calls (id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, user INTEGER REFERENCES users);
