"""Signing in and out."""

from datetime import timedelta

from veredit.studio import clock, passwords, tokens
from veredit.studio.database import Database
from veredit.studio.errors import ForbiddenError, SignedOutError
from veredit.studio.users import SUSPENDED, User, folded

LIFETIME = timedelta(hours=12)


def sign_in(db: Database, name: str, password: str, address: str) -> str:
    """Gives the token for the cookie."""
    row = db.row("SELECT * FROM users WHERE folded = ?", [folded(name)])
    stored = passwords.stored_for(db, row["id"] if row else None)
    if not (passwords.is_right(db, stored, password, account=folded(name), address=address) and row):
        raise SignedOutError("The name or the password is wrong.")
    if row["suspended"]:
        raise ForbiddenError(SUSPENDED)
    return start(db, User.of(row))


def start(db: Database, user: User) -> str:
    token = tokens.new()
    with db.transaction():
        db.execute("DELETE FROM logins WHERE until < ?", [clock.now()])
        db.insert("logins", token_hash=tokens.hashed(token), user=user.id, until=clock.after(LIFETIME))
    return token


def user_of(db: Database, token: str) -> User | None:
    row = db.row(
        "SELECT users.* FROM logins JOIN users ON users.id = user WHERE token_hash = ? AND until > ?",
        [tokens.hashed(token), clock.now()],
    )
    return User.of(row) if row else None


def end(db: Database, user: User, token: str) -> None:
    with db.transaction():
        db.execute("DELETE FROM logins WHERE token_hash = ?", [tokens.hashed(token)])
        db.execute("DELETE FROM leases WHERE user = ?", [user.id])


def csrf_token(token: str) -> str:
    """What a page sends with each change. Another site can neither read it nor work it out."""
    return tokens.hashed(token, "csrf")
