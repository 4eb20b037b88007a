-- The decision on each submission of a pair. One that is undone or overruled is deleted: the history has it.
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL DEFAULT 1,
    item INTEGER NOT NULL REFERENCES items,
    author INTEGER NOT NULL REFERENCES users,
    decision TEXT NOT NULL CHECK (decision IN ('accepted', 'returned', 'rejected')),
    note TEXT,
    decider TEXT NOT NULL,
    at TEXT NOT NULL,
    seen TEXT NOT NULL  -- JSON: the words, and the pictures' digests
);
CREATE INDEX verdicts_by_item ON verdicts (item);
CREATE INDEX verdicts_by_author ON verdicts (author, decision);
-- The plus, here and in the queue, keeps the planner from the indexes by state, whose rows it would have to sort.
CREATE INDEX items_to_check ON items (id, author) WHERE author IS NOT NULL AND +state IN ('open', 'text');

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user INTEGER NOT NULL REFERENCES users,
    event INTEGER NOT NULL REFERENCES events,  -- which has its author and time
    kind TEXT NOT NULL,  -- as `ledger.entries.Kind`
    amount INTEGER NOT NULL,
    item INTEGER REFERENCES items,
    reason TEXT NOT NULL,
    reverses INTEGER UNIQUE REFERENCES ledger
);
CREATE INDEX ledger_by_user ON ledger (user, id, amount);
CREATE INDEX ledger_by_item ON ledger (item);
CREATE INDEX ledger_by_event ON ledger (event);
CREATE TRIGGER ledger_unchanged BEFORE UPDATE ON ledger BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER ledger_kept BEFORE DELETE ON ledger BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;

-- An item leaves the core subset with its acceptance, whatever takes that away, and an undo brings both back.
-- One that only waits again is as its record has it, since an imported data set brings a core of its own.
ALTER TABLE items ADD COLUMN core_while TEXT;  -- the state and the time of decision under which it last was core
CREATE TRIGGER core_left AFTER UPDATE OF state ON items
WHEN old.core AND new.state NOT IN ('accepted', 'lost') AND old.state NOT IN (new.state, 'lost') BEGIN
    UPDATE items SET
        core = (SELECT json_extract(body, '$.core') FROM records WHERE id = new.id) AND new.state = 'open',
        core_while = old.state || coalesce(old.decided_at, '')
    WHERE id = new.id;
END;
CREATE TRIGGER core_back AFTER UPDATE OF state ON items
WHEN new.core_while = new.state || coalesce(new.decided_at, '') BEGIN
    UPDATE items SET core = 1, core_while = NULL WHERE id = new.id;
END;
