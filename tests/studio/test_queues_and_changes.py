import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from veredit.core.errors import RunFolderError
from veredit.studio import accounts, history, items, migrations, queues, screening
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError
from veredit.studio.project import Project


def keys(project, ids):
    return [items.get(project, it)["key"] for it in ids]


def test_the_most_doubtful_come_first(project, admin, add_edit):
    cases = {
        "sure yes": ("accepted", 9.8),
        "sure no": ("rejected", 0.5),
        "no verdict": ("unverified", None),
        "weak yes": ("accepted", 6),
        "weak no": ("rejected", 5),
    }
    for id, (status, score) in cases.items():
        add_edit(id, status=status, score=score)
    order = ["no verdict", "weak no", "weak yes", "sure no", "sure yes"]
    assert keys(project, screening.next_items(project, admin, 9)) == order


def test_reviewers_at_once_share_the_work_and_get_nothing_twice(project, member, add_edit):
    ids = [add_edit(photo=0)["id"] for _ in range(40)]

    def work(user):
        done = []
        while held := screening.next_items(project, user, 2):
            screening.decide(project, user, held[0], 1, "accepted")
            done.append(held[0])
        return done

    with ThreadPoolExecutor(8) as pool:
        shares = list(pool.map(work, [member("reviewer") for _ in range(8)]))
    assert sorted(id for share in shares for id in share) == ids
    assert +items.tally(project, pairs=False) == {"accepted": 40}


def test_a_lease_outlasts_a_reload_but_not_a_closed_page(project, admin, member, add_edit, monkeypatch):
    item, other = add_edit(), member("reviewer")
    assert screening.next_items(project, admin) == screening.next_items(project, admin) == [item["id"]]
    assert screening.next_items(project, other) == []
    assert screening.queue().hold(project.db, other, item["id"]) == admin.name
    monkeypatch.setattr(queues, "LEASE", timedelta(seconds=-1))
    queues.renew(project.db, admin)
    assert screening.next_items(project, other) == [item["id"]]


def test_a_skipped_item_goes_to_others_and_comes_back_on_request(project, admin, member, add_edit):
    first, second, queue = add_edit()["id"], add_edit()["id"], screening.queue()
    queue.skip(project.db, admin, screening.next_items(project, admin)[0])
    assert (screening.next_items(project, admin, 2), queue.skipped(project.db, admin)) == ([second], 1)
    queue.unskip(project.db, admin)
    assert screening.next_items(project, admin, 2) == [second, first]


@pytest.mark.parametrize("kind", [None, "still", "clip"])
def test_the_next_item_is_found_by_an_index_without_sorting(project, kind):
    queue = screening.queue(kind)
    plan = project.db.rows(
        f"EXPLAIN QUERY PLAN SELECT id FROM items WHERE {queue.where} ORDER BY {queue.order}"
    )
    steps = {row["detail"].split()[0] for row in plan}
    assert steps == {"SEARCH", "CORRELATED"}  # and no SCAN, nor a tree to sort in


def test_the_second_of_two_decisions_is_a_conflict_that_names_the_first(project, admin, member, add_edit):
    item, other = add_edit(), member("reviewer", "second")
    screening.decide(project, other, item["id"], item["version"], "rejected")
    with pytest.raises(ConflictError, match=r"second rejected photo-0\.png in the meantime, at .* not saved"):
        screening.decide(project, admin, item["id"], item["version"], "accepted")
    assert items.get(project, item["id"])["state"] == "rejected"
    assert [it["author"] for it in history.events(project, admin)] == ["second"]


def test_changes_are_undone_latest_first_and_once(project, admin, member, add_edit):
    item, reviewer = add_edit(), member("reviewer")
    first = screening.decide(project, reviewer, item["id"], 1, "rejected", "no")
    second = screening.decide(project, admin, item["id"], 2, "accepted")
    with pytest.raises(ConflictError, match="can no longer be undone"):
        history.undo(project, reviewer, first.id)
    with pytest.raises(ForbiddenError):
        history.undo(project, reviewer, second.id)
    undo = history.undo(project, admin, second.id)
    history.undo(project, reviewer, first.id)
    assert items.get(project, item["id"]) == item | {"version": 5}
    with pytest.raises(ConflictError, match="already"):
        history.undo(project, reviewer, first.id)
    with pytest.raises(InvalidError):
        history.undo(project, admin, undo.id)
    assert len(history.events(project, reviewer, author=admin.id)) == 2


def test_a_refused_undo_names_what_is_still_in_the_way(project, admin, member, add_edit):
    id = add_edit()["id"]
    first = screening.decide(project, admin, id, 1, "accepted")
    screening.decide(project, member("reviewer", "second"), id, 2, "rejected")
    history.undo(project, admin, screening.decide(project, admin, id, 3, "accepted").id)
    with pytest.raises(ConflictError, match=r"^second rejected"):
        history.undo(project, admin, first.id)


def test_a_demoted_administrator_cannot_undo_what_they_did_as_one(project, admin, member):
    former, annotator = member("admin"), member()
    change = accounts.update(project, former, annotator.id, None, suspended=True)
    accounts.update(project, admin, former.id, None, role="annotator", qualified=True)
    with pytest.raises(ForbiddenError, match="role"):
        history.undo(project, accounts.users.get(project.db, former.id), change.id)


def test_an_upgrade_keeps_the_data_and_a_copy(project, admin):
    steps = migrations.scripts()
    migrations.migrate(project.db, [*steps, "ALTER TABLE users ADD COLUMN colour TEXT DEFAULT 'red';"])
    assert project.db.row("SELECT name, colour FROM users") == {"name": admin.name, "colour": "red"}
    copy = sqlite3.connect(f"{project.db.path}.v{len(steps)}")
    assert copy.execute("PRAGMA user_version").fetchone() == (len(steps),)
    assert copy.execute("SELECT name FROM users").fetchall() == [(admin.name,)]
    copy.close()
    with pytest.raises(RunFolderError, match="Upgrade Veredit"):
        Project(project.folder.path)


def test_a_failed_upgrade_changes_nothing(project):
    steps = migrations.scripts()
    with pytest.raises(RunFolderError, match="is unchanged"):
        migrations.migrate(project.db, [*steps, "CREATE TABLE new (a);", "DROP TABLE absent;"])
    assert project.db.value("PRAGMA user_version") == len(steps)
    assert project.db.value("SELECT 1 FROM sqlite_master WHERE name = 'new'") is None
    assert project.db.value("PRAGMA journal_mode") == "wal"


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "review").mkdir()
    (tmp_path / "review/studio.db").write_text("not a database" * 100)
    with pytest.raises(RunFolderError, match=r"studio\.db cannot be used.*backup"):
        Project(tmp_path)
    assert (tmp_path / "review/studio.db").read_text() == "not a database" * 100
