-- An annotator's work on one photo. Once it is submitted, its item's state says how it stands.
CREATE TABLE drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    photo INTEGER NOT NULL REFERENCES photos,
    author INTEGER NOT NULL REFERENCES users,
    item INTEGER UNIQUE REFERENCES items
);
