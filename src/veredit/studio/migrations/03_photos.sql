CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    file TEXT NOT NULL UNIQUE REFERENCES files,
    title TEXT NOT NULL,
    source TEXT,  -- where it came from, such as "Unsplash"
    state TEXT NOT NULL DEFAULT 'new' CHECK (state IN ('new', 'kept', 'swapped')),
    curator INTEGER REFERENCES users  -- who kept or swapped it
);
