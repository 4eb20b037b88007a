"""Writing in the ledger. No entry is changed or removed: a later one of the opposite amount reverses it."""

from typing import Literal

from veredit.studio import users
from veredit.studio.changes import Change
from veredit.studio.database import Row
from veredit.studio.errors import ConflictError, InvalidError
from veredit.studio.ledger import standing, terms
from veredit.studio.project import Project
from veredit.studio.texts import brief, typed
from veredit.studio.users import User

Manual = Literal["adjustment", "payout"]
Kind = Literal["accepted", "first_time", "high_rate"] | Manual

_IN_FORCE = "reverses IS NULL AND NOT EXISTS (SELECT 1 FROM ledger later WHERE later.reverses = ledger.id)"


def settle(project: Project, change: Change, pair: Row, *, undoing: int | None = None) -> None:
    """Make the ledger agree with a pair as it now is: paid once if it is accepted, and otherwise not at all.

    `undoing` is the event that the change takes back. What that reversed is restored at its old amounts.
    """
    paid = change.db.rows(f"SELECT * FROM ledger WHERE item = ? AND {_IN_FORCE}", [pair["id"]])
    if pair["state"] != "accepted":
        for entry in paid:
            _reverse(change, entry, "Undone." if undoing else "Overruled.")
    elif paid:
        return
    elif undoing:
        for entry in change.db.rows("SELECT * FROM ledger WHERE event = ? AND reverses", [undoing]):
            _add(change, entry["user"], entry["kind"], -entry["amount"], "Restored.", item=pair["id"])
    else:
        for kind, amount in _earnings(project, pair).items():
            if amount:
                _add(change, pair["author"], kind, amount, item=pair["id"])


def enter(
    project: Project, admin: User, to: int, kind: Manual, amount: int, reason: str, *, seen_balance: int
) -> Change:
    """A payout's amount is positive, and comes off the balance. An adjustment's has either sign.

    Raises ConflictError unless the balance is as seen, so that two administrators never pay out the same.
    """
    admin.require("admin")
    reason = typed(reason, "the reason", longest=500, required=True)
    if not 0 < (amount if kind == "payout" else abs(amount)) <= terms.LARGEST_AMOUNT:
        signs = "" if kind == "payout" else ", with a minus to take it off"
        raise InvalidError(f"Give a whole amount from 1 to {terms.LARGEST_AMOUNT:,}{signs}.")
    with project.change(admin, f"rewards.{kind}") as change:
        name, unit = users.get(project.db, to).name, terms.current(project)[0].unit
        if (balance := standing.balance(project.db, to)) != seen_balance:
            raise ConflictError(
                f"{name}'s balance is now {balance:,} {unit}, not {seen_balance:,}. Nothing was entered. "
                "Reload the page, and repeat this if it still holds."
            )
        if kind == "payout" and amount > balance:
            raise InvalidError(
                f"{name} has only {balance:,} {unit}. Pay out less, or adjust the balance first."
            )
        _add(change, to, kind, -amount if kind == "payout" else amount, reason)
        deed = f"paid out {amount:,} {unit} to {name}"
        if kind == "adjustment":
            deed = f"adjusted {name}'s balance by {amount:+,} {unit}"
        change.describe(f"{deed}: {brief(reason)}", f"/rewards?user={to}")
    return change


def take_back(change: Change, event: int) -> None:
    """Reverse the adjustment or the payout of an event that is being undone."""
    for entry in change.db.rows(f"SELECT * FROM ledger WHERE event = ? AND {_IN_FORCE}", [event]):
        _reverse(change, entry, "Undone.")


def _earnings(project: Project, pair: Row) -> dict[Kind, int]:
    now, db = terms.current(project)[0], project.db
    was_returned = db.value("SELECT 1 FROM verdicts WHERE item = ? AND decision = 'returned'", [pair["id"]])
    return {
        "accepted": now.accepted,
        "first_time": 0 if was_returned else now.first_time,
        "high_rate": now.high_rate if standing.decisions(db, pair["author"]).is_high(now) else 0,
    }


def _reverse(change: Change, entry: Row, why: str) -> None:
    _add(
        change, entry["user"], entry["kind"], -entry["amount"], why, item=entry["item"], reverses=entry["id"]
    )


def _add(change: Change, user: int, kind: Kind, amount: int, reason: str = "", **links: int | None) -> None:
    # Not `change.insert`, whose rows an undo deletes.
    change.db.insert("ledger", user=user, event=change.id, kind=kind, amount=amount, reason=reason, **links)
