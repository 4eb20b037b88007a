"""How a chain runs. Importing this loads nothing heavy."""

from dataclasses import dataclass

from veredit.core.errors import UsageError

DEFAULT_RETRIES = 3


@dataclass(frozen=True, kw_only=True)
class ChainSettings:
    candidates: int = 1
    retries: int = DEFAULT_RETRIES
    verify: bool = True
    paste: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if self.candidates < 1:
            raise UsageError(f"A step needs 1 candidate or more, not {self.candidates}.")
        if self.retries < 0:
            raise UsageError(f"The retries must be 0 or more, not {self.retries}.")
        if self.candidates > 1 and not self.verify:
            raise UsageError(
                "Nothing could choose among the candidates. Leave out --no-verify or --candidates."
            )
