"""Times as the database holds them: ISO 8601 in UTC, which sorts as text."""

from datetime import UTC, datetime, timedelta


def now() -> str:
    return after(timedelta())


def after(span: timedelta) -> str:
    return (datetime.now(UTC) + span).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def in_words(time: str) -> str:
    """
    >>> in_words("2026-03-04T05:06:07.890Z")
    '2026-03-04 05:06:07 UTC'
    """
    return f"{time[:10]} {time[11:19]} UTC"
