CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    file TEXT NOT NULL UNIQUE REFERENCES files,
    title TEXT NOT NULL,
    source TEXT,  -- where it came from, such as "Unsplash"
    state TEXT NOT NULL DEFAULT 'new' CHECK (state IN ('new', 'kept', 'swapped')),
    curator INTEGER REFERENCES users,  -- who kept or swapped it
    reason TEXT,  -- why it was swapped
    -- Measured when it came in. Flags are these, held against the thresholds of the moment.
    side INTEGER,  -- the shorter one, in pixels
    blur REAL,
    content REAL,
    twin INTEGER REFERENCES photos ON DELETE SET NULL  -- the earlier photo that it nearly duplicates
);
CREATE INDEX photos_by_state ON photos (state, id);
CREATE INDEX photos_by_twin ON photos (twin) WHERE twin IS NOT NULL;

CREATE TABLE photo_tallies (state TEXT PRIMARY KEY, n INTEGER NOT NULL DEFAULT 0);
INSERT INTO photo_tallies (state) VALUES ('new'), ('kept'), ('swapped');
CREATE TRIGGER photo_added AFTER INSERT ON photos BEGIN
    UPDATE photo_tallies SET n = n + 1 WHERE state = new.state;
END;
CREATE TRIGGER photo_removed AFTER DELETE ON photos BEGIN
    UPDATE photo_tallies SET n = n - 1 WHERE state = old.state;
END;
CREATE TRIGGER photo_moved AFTER UPDATE OF state ON photos BEGIN
    UPDATE photo_tallies SET n = n + (state = new.state) - (state = old.state);
END;

-- Here, and not only in the library, so that an undo obeys it too.
CREATE VIEW photos_in_use AS SELECT photo, author FROM drafts WHERE state = 'held';
CREATE TRIGGER photo_stays_kept BEFORE UPDATE OF state ON photos
WHEN old.state = 'kept' AND new.state != 'kept' AND EXISTS (SELECT 1 FROM photos_in_use WHERE photo = old.id)
BEGIN
    SELECT RAISE(ABORT, 'the photo has a draft');
END;

CREATE TABLE fingerprints (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    code BLOB NOT NULL,  -- float32
    sketch BLOB NOT NULL  -- JPEG
);

-- What a vision-language model made of a photo: 1 for a fault, 0 for none, null for no usable answer.
CREATE TABLE opinions (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    model TEXT NOT NULL,
    artifacts INTEGER,
    quality INTEGER,
    content INTEGER,
    problem TEXT  -- why an answer is missing
);
