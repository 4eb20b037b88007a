"""Chat models and hosted editors give advice in the flags of `verify` and `edit`. Benchmarks have others."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from veredit.core.errors import VereditError

FOR_EDITORS = {"--base-url": "--editor-url"}
FOR_JUDGES = {"--base-url": "--judge-url"}
FOR_POOLED_JUDGES = FOR_JUDGES | {"--concurrency": "--judge-concurrency"}
FOR_HANDEDIT = {"--base-url": "--vlm-base-url", "--concurrency": "--vlm-concurrency"}


@contextmanager
def naming(flags: Mapping[str, str]) -> Iterator[None]:
    """Errors from the block name each of these flags as it maps."""
    try:
        yield
    except VereditError as error:
        error.args = (reworded(str(error), flags),)
        raise


def reworded(advice: str, flags: Mapping[str, str]) -> str:
    for theirs, ours in flags.items():
        advice = advice.replace(theirs, ours)
    return advice
