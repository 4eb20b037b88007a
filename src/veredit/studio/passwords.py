"""Argon2id hashes, and the limit on guesses."""

import threading
import unicodedata
from datetime import timedelta
from functools import cache

from veredit.studio import clock, tokens
from veredit.studio.database import Database
from veredit.studio.errors import InvalidError, TooManyError

SHORTEST, LONGEST = 10, 200
WINDOW = timedelta(minutes=15)
MOST_GUESSES = {"account": 5, "address": 30}
"""Wrong ones within `WINDOW`."""

_hashing = threading.Semaphore(2)  # each hash takes 64 MB


def hashed(password: str) -> str:
    from argon2 import PasswordHasher

    if not SHORTEST <= len(password) <= LONGEST:
        raise InvalidError(f"Choose a password of {SHORTEST} to {LONGEST} characters.")
    with _hashing:
        return PasswordHasher().hash(_bytes(password))


def is_right(db: Database, stored: str | None, password: str, *, account: str, address: str) -> bool:
    """Takes as long for an account that does not exist. Raises TooManyError after too many wrong guesses."""
    from argon2 import PasswordHasher
    from argon2.exceptions import VerificationError

    keys = {"account": tokens.hashed(account, "account"), "address": tokens.hashed(address, "address")}
    with db.transaction():  # counted before it is checked, or guesses made at once would all get through
        db.execute("DELETE FROM attempts WHERE at < ?", [clock.after(-WINDOW)])
        for kind, key in keys.items():
            if db.value("SELECT count(*) FROM attempts WHERE key = ?", [key]) >= MOST_GUESSES[kind]:
                raise TooManyError(
                    f"Too many wrong passwords. Wait {WINDOW.seconds // 60} minutes, or ask an administrator "
                    "for a link that resets yours."
                )
        attempts = [db.insert("attempts", key=key, at=clock.now()) for key in keys.values()]
    target = stored or _decoy()
    try:
        with _hashing:
            PasswordHasher().verify(target, _bytes(password))
    except VerificationError:
        return False
    with db.transaction():
        db.execute("DELETE FROM attempts WHERE rowid IN (?, ?)", attempts)
        forgive(db, account)
    return True


def forgive(db: Database, account: str) -> None:
    db.execute("DELETE FROM attempts WHERE key = ?", [tokens.hashed(account, "account")])


def stored_for(db: Database, user: int | None) -> str | None:
    return db.value("SELECT hash FROM passwords WHERE user = ?", [user])


def _bytes(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


@cache
def _decoy() -> str:
    return hashed(tokens.new())
