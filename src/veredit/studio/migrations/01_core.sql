-- A table with `id` and `version` is changed through `changes.Change`, which makes each change undoable.

CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,  -- the name without its case
    role TEXT NOT NULL CHECK (role IN ('annotator', 'reviewer', 'admin')),
    qualified INTEGER NOT NULL DEFAULT 0,  -- has passed the quiz, or need not
    suspended INTEGER NOT NULL DEFAULT 0,
    joined_at TEXT NOT NULL
);
CREATE TABLE passwords (user INTEGER PRIMARY KEY REFERENCES users, hash TEXT NOT NULL);
CREATE TABLE logins (token_hash TEXT PRIMARY KEY, user INTEGER NOT NULL REFERENCES users, until TEXT NOT NULL);
CREATE TABLE attempts (key TEXT NOT NULL, at TEXT NOT NULL);
CREATE INDEX attempts_by_key ON attempts (key, at);
CREATE TABLE invitations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    token_hash TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    qualified INTEGER NOT NULL DEFAULT 0,
    note TEXT NOT NULL DEFAULT '',
    account INTEGER REFERENCES users,  -- whose password it resets, if it makes no new account
    made_by INTEGER NOT NULL REFERENCES users,
    until TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'used', 'revoked'))
);

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    user INTEGER REFERENCES users,  -- null for the studio itself
    role TEXT,  -- theirs at the time
    action TEXT NOT NULL,
    summary TEXT NOT NULL,
    link TEXT,
    undoable INTEGER NOT NULL,
    undone_by INTEGER REFERENCES events
);
CREATE INDEX events_by_user ON events (user, id);
CREATE TABLE event_rows (
    event INTEGER NOT NULL REFERENCES events,
    name TEXT NOT NULL,  -- of the table
    row NOT NULL,
    before TEXT,  -- JSON of the columns that changed: null for a new row
    after TEXT  -- null for a deleted one
);
CREATE INDEX event_rows_by_event ON event_rows (event);
CREATE INDEX event_rows_by_row ON event_rows (name, row, event);

CREATE TABLE documents (id TEXT PRIMARY KEY, version INTEGER NOT NULL DEFAULT 1, body TEXT NOT NULL);

CREATE TABLE files (
    name TEXT PRIMARY KEY,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    user INTEGER REFERENCES users,
    at TEXT NOT NULL
);

-- One for each edit, whether a machine made it or an annotator.
CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    key TEXT NOT NULL UNIQUE,  -- the record's id
    author INTEGER REFERENCES users,  -- null for a machine's edit
    state TEXT NOT NULL,  -- as `items.State`
    -- From the record:
    kind TEXT NOT NULL CHECK (kind IN ('still', 'clip')),
    title TEXT NOT NULL,
    instruction TEXT NOT NULL,
    task TEXT NOT NULL,  -- the same for the same source and instruction
    editor TEXT,
    robot TEXT,
    verdict TEXT NOT NULL,
    score REAL,
    doubt REAL NOT NULL,
    -- From people:
    category TEXT,
    description TEXT,
    core INTEGER,
    needs_mask INTEGER,
    captions TEXT,  -- JSON, as `record.Captions`
    frames TEXT NOT NULL DEFAULT '[]',  -- JSON: the rejected ranges, each as `record.FrameRun`
    note TEXT,
    decided_by INTEGER REFERENCES users,
    decider TEXT,  -- their name at the time
    decided_at TEXT,
    seen_sha256 TEXT  -- of the result that they saw
);
CREATE INDEX items_by_doubt ON items (state, author, doubt DESC, id);
CREATE INDEX items_by_kind ON items (state, author, kind, doubt DESC, id);
CREATE INDEX items_by_task ON items (task);
CREATE TABLE records (id INTEGER PRIMARY KEY REFERENCES items, version INTEGER NOT NULL DEFAULT 1, body TEXT NOT NULL);

-- What edits.jsonl is known to hold, and the items whose line is out of date.
CREATE TABLE lines (item INTEGER PRIMARY KEY REFERENCES items, digest BLOB, state_when_lost TEXT);
CREATE TABLE unsent (stamp INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL);
CREATE TRIGGER unsent_item AFTER UPDATE ON items BEGIN INSERT INTO unsent (item) VALUES (new.id); END;
CREATE TRIGGER unsent_record AFTER UPDATE ON records BEGIN INSERT INTO unsent (item) VALUES (new.id); END;

-- Counting 50,000 items for each one that is served would take longer than serving it.
CREATE TABLE tallies (is_pair INTEGER, kind TEXT, state TEXT, n INTEGER NOT NULL, PRIMARY KEY (is_pair, kind, state));
CREATE TRIGGER tally_new AFTER INSERT ON items BEGIN
    INSERT INTO tallies VALUES (new.author NOT NULL, new.kind, new.state, 1) ON CONFLICT (is_pair, kind, state) DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER tally_moved AFTER UPDATE OF state, kind ON items BEGIN
    UPDATE tallies SET n = n - 1 WHERE (is_pair, kind, state) = (old.author NOT NULL, old.kind, old.state);
    INSERT INTO tallies VALUES (new.author NOT NULL, new.kind, new.state, 1) ON CONFLICT (is_pair, kind, state) DO UPDATE SET n = n + 1;
END;

CREATE TABLE leases (
    queue TEXT NOT NULL,
    row INTEGER NOT NULL,
    user INTEGER NOT NULL REFERENCES users,
    until TEXT NOT NULL,
    UNIQUE (queue, row)
);
CREATE TABLE skips (queue TEXT, user INTEGER REFERENCES users, row INTEGER, PRIMARY KEY (queue, user, row));

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    lane TEXT NOT NULL,
    subject TEXT NOT NULL,
    user INTEGER REFERENCES users,
    order_json TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    message TEXT NOT NULL DEFAULT '',
    result_json TEXT,
    at TEXT NOT NULL
);
CREATE INDEX jobs_by_state ON jobs (state, lane, id);
CREATE INDEX jobs_by_subject ON jobs (subject, id);
