import csv
import random
import runpy
import sqlite3
from contextlib import suppress
from pathlib import Path

import pytest

from veredit.studio import history, items
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError
from veredit.studio.ledger import entries, standing, statements, terms
from veredit.studio.tiers import deciding

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "pairs.py"))["FIXTURES"])


@pytest.fixture
def author(member):
    return member()


@pytest.fixture
def set_terms(project, admin):
    return lambda **values: terms.save(project, admin, terms.Terms(**values), terms.current(project)[1])


@pytest.fixture
def amounts(project, author):
    return lambda: [it["amount"] for it in reversed(statements.page(project, author, author.id))]


def test_bonuses_are_for_a_first_time_and_for_a_high_rate(admin, author, submit, review, set_terms, amounts):
    set_terms(accepted=100, first_time=20, high_rate=3, high_from_percent=75, least_decided=2)
    review(admin, submit(author), "pass", "accept")  # 1 of 1: too few
    review(admin, submit(author, "p"), "pass", "return")
    review(admin, submit(author, "p"), "pass", "accept")  # 2 of 3
    review(admin, submit(author), "pass", "accept")  # 3 of 4
    assert amounts() == [100, 20, 100, 100, 20, 3]


def test_an_undone_acceptance_shows_as_reversed(project, admin, author, submit, review, amounts):
    id = submit(author)
    history.undo(project, admin, review(admin, id, "pass", "accept").id)
    assert amounts() == [10, 2, -10, -2]
    assert [it["reversed_by"] for it in statements.page(project, admin, None)] == [None, None, 4, 3]
    assert standing.of(project.db, author).decisions.rate is None
    review(admin, id, "accept")
    assert standing.balance(project.db, author.id) == 12


def test_new_terms_leave_the_past_and_an_undo_restores_the_old_amounts(
    project, admin, author, submit, review, set_terms, amounts
):
    id = submit(author)
    review(admin, id, "pass", "accept")
    set_terms(accepted=500, first_time=0)
    history.undo(project, admin, review(admin, id, "reject").id)
    review(admin, submit(author), "pass", "accept")
    assert amounts() == [10, 2, -10, -2, 10, 2, 500]


def test_whatever_is_decided_or_undone_a_pair_is_paid_once_or_not_at_all(
    project, admin, author, submit, review, set_terms
):
    set_terms(first_time=0, high_rate=0)
    chance, id, events, met = random.Random(1), submit(author, "p"), [], set()
    for _ in range(200):
        pair = items.get(project, id)
        if events and chance.random() < 0.45:
            with suppress(ConflictError):
                history.undo(
                    project, admin, events.pop(chance.choice([-1, -1, chance.randrange(len(events))]))
                )
                met.add(f"undone to {items.get(project, id)['state']}")
        elif pair["state"] == "returned" and chance.random() < 0.3:
            submit(author, "p")
        else:
            events.append(review(admin, id, chance.choice(deciding.steps(project.db, admin, pair))).id)
        state, now = items.get(project, id)["state"], standing.of(project.db, author)
        assert (now.balance, now.decisions.accepted) == ((10, 1) if state == "accepted" else (0, 0))
        assert now.decisions.rejected == (state == "rejected")
    assert len(met) == 5


def test_the_database_refuses_to_change_an_entry(project, admin, author):
    entries.enter(project, admin, author.id, "adjustment", 5, "A gift", seen_balance=0)
    for sql in ("UPDATE ledger SET amount = 6", "DELETE FROM ledger"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            project.db.execute(sql)


def test_a_payout_is_made_once_and_can_be_reversed(project, admin, author, amounts):
    entries.enter(project, admin, author.id, "adjustment", 50, "Training", seen_balance=0)
    payout = entries.enter(project, admin, author.id, "payout", 20, "May", seen_balance=50)
    with pytest.raises(ConflictError, match="now 30 points, not 50"):
        entries.enter(project, admin, author.id, "payout", 20, "May", seen_balance=50)
    history.undo(project, admin, payout.id)
    assert amounts() == [50, -20, 20]


@pytest.mark.parametrize(
    ("kind", "amount", "reason", "message"),
    [
        ("payout", 1, "May", "has only 0 points"),
        ("payout", -1, "May", "whole amount"),
        ("adjustment", 0, "May", "whole amount"),
        ("adjustment", -(10**30), "May", "whole amount"),
        ("adjustment", 1, " ", "Write the reason"),
    ],
)
def test_entries_that_make_no_sense(project, admin, author, amounts, kind, amount, reason, message):
    with pytest.raises(InvalidError, match=message):
        entries.enter(project, admin, author.id, kind, amount, reason, seen_balance=0)
    assert amounts() == []


def test_a_rate_cannot_be_both_high_and_poor(set_terms):
    with pytest.raises(InvalidError, match="earn the bonus and be flagged"):
        set_terms(high_from_percent=40)


@pytest.mark.parametrize(
    ("counts", "is_poor"), [((0, 0, 0), 0), ((0, 4, 5), 0), ((4, 3, 3), 1), ((5, 0, 5), 0)]
)
def test_the_flag_needs_a_low_rate_and_enough_decisions(counts, is_poor):
    assert standing.Decisions(*counts).is_poor(terms.Terms()) == is_poor


def test_only_administrators_see_or_change_other_peoples(project, author, member):
    reviewer = member("reviewer")
    for attempt in (
        lambda: statements.page(project, reviewer, author.id),
        lambda: statements.page(project, reviewer, None),
        lambda: standing.everyone(project.db, reviewer),
        lambda: terms.save(project, reviewer, terms.Terms(), 1),
        lambda: entries.enter(project, reviewer, reviewer.id, "adjustment", 1, "Me", seen_balance=0),
    ):
        with pytest.raises(ForbiddenError):
            attempt()


def test_spreadsheets_get_text_as_text_and_amounts_as_numbers(
    project, admin, member, submit, review, tmp_path
):
    author = member(name="=1+1")
    review(admin, submit(author), "reject")
    submit(author)
    entries.enter(project, admin, author.id, "adjustment", -5, '@SUM(A1), "x"', seen_balance=0)
    statements.write_entries(project, admin, None, tmp_path / "a.csv")
    statements.write_standings(project, admin, tmp_path / "b.csv")
    (entry,), (one, idle) = (
        csv.DictReader((tmp_path / it).read_text().splitlines()) for it in ("a.csv", "b.csv")
    )
    assert (entry["person"], entry["amount"], entry["reason"]) == ("'=1+1", "-5", '\'@SUM(A1), "x"')
    assert (one["person"], one["submitted"], one["acceptance_rate"]) == ("'=1+1", "2", "0.0")
    assert idle["acceptance_rate"] == ""
