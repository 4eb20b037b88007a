"""Secrets in links and cookies. The database holds only their hashes."""

import hashlib
import secrets


def new() -> str:
    return secrets.token_urlsafe(24)


def hashed(token: str, purpose: str = "") -> str:
    return hashlib.sha256(f"{purpose}:{token}".encode(errors="replace")).hexdigest()


def are_equal(given: str, token: str) -> bool:
    return secrets.compare_digest(hashed(given), hashed(token))
