"""The two kinds of judge: a chat model with a benchmark's own forms, or Veredit's verifier."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from veredit import __version__
from veredit.bench import advice
from veredit.bench.cache import ScoreCache, cache_key
from veredit.bench.model import Case, Metric, Opening
from veredit.core.arrays import Rgb
from veredit.core.errors import InputError, UsageError
from veredit.llm import Chat, is_chat_name, load_chat

if TYPE_CHECKING:
    from veredit.verify.verifier import Verifier

EVIDENCE = "evidence"
EVIDENCE_METRICS = (
    Metric(
        name="Verifier score",
        meaning="The score of Veredit's verifier, from 0 to 10.",
        worst=0,
        best=10,
        digits=2,
        is_ours=True,
    ),
    Metric(
        name="Accepted",
        meaning="The share of edits that the verifier accepts. One that it cannot check is not accepted.",
        worst=0,
        best=1,
        digits=2,
        is_ours=True,
    ),
)

_CHOICES = "a vision-language model as openai:MODEL, gemini:MODEL or transformers:MODEL"


@dataclass(frozen=True)
class Rating:
    values: dict[str, float | None]
    details: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Shown:
    """An edit as a judge sees it."""

    case: Case
    source: Rgb
    result: Rgb
    digests: tuple[str, str]
    """Of their files."""


Rate = Callable[[Chat, Shown, int], Rating]
"""A benchmark's way of asking. The number is the seed."""


class Judge(Protocol):
    @property
    def concurrency(self) -> int: ...

    def models(self) -> dict[str, str]: ...

    def __call__(self, shown: Shown) -> Rating:
        """Raises ChatError or InputError where it has no rating."""


def load_judge(
    name: str | None, url: str | None, concurrency: int | None, opening: Opening, rate: Rate, papers: str
) -> Judge:
    """`papers` is the official judge, as a name for `--judge`."""
    if not name or not (name == EVIDENCE or is_chat_name(name)):
        raise UsageError(
            f"{f'{name!r} names no judge' if name else 'This benchmark is scored by a judge'}. "
            f"Pass --judge with {_CHOICES}; the official one is {papers}. Without a key, --judge {EVIDENCE} "
            "uses Veredit's verifier, whose scores cannot be compared with published ones."
        )
    if name != EVIDENCE:
        with advice.naming(advice.FOR_POOLED_JUDGES):
            chat = load_chat(name, base_url=url, device=opening.device, concurrency=concurrency)
        return _ChatJudge(chat, rate, opening.seed)
    if url:
        raise UsageError(
            f"The judge {EVIDENCE} has no use for --judge-url. Leave it out, or name {_CHOICES}."
        )
    return _EvidenceJudge(opening)


class _ChatJudge:
    """The chat's own cache keeps the replies, by the pixels, the prompt, the model and its server."""

    def __init__(self, chat: Chat, rate: Rate, seed: int) -> None:
        self._chat, self._rate, self._seed = chat, rate, seed
        self.concurrency = chat.concurrency

    def models(self) -> dict[str, str]:
        return {"judge": self._chat.name}

    def __call__(self, shown: Shown) -> Rating:
        with advice.naming(advice.FOR_POOLED_JUDGES):
            return self._rate(self._chat, shown, self._seed)


class _EvidenceJudge:
    concurrency = 1

    def __init__(self, opening: Opening) -> None:
        self._device = opening.device
        self._cache = ScoreCache(opening.workspace / "scores.sqlite")

    @cached_property
    def _verifier(self) -> "Verifier":
        from veredit.verify.verifier import Verifier

        return Verifier(device=self._device)

    def models(self) -> dict[str, str]:
        return {"judge": EVIDENCE} | {role: it for role, it in self._verifier.eyes.names().items() if it}

    def __call__(self, shown: Shown) -> Rating:
        from veredit.verify.model import Edit

        instruction = shown.case.instruction
        key = cache_key("verdict", __version__, self._verifier.describe(), shown.digests, instruction)
        if (kept := self._cache.get(key)) is None:
            verdict = self._verifier.verify(Edit(shown.source, shown.result, instruction)).verdict
            if verdict.score is None:
                raise InputError(verdict.reason or "The verifier gave no score.")
            kept = {"score": verdict.score, "status": verdict.status, "reason": verdict.reason or ""}
            self._cache.put(key, kept)
        values = kept["score"], float(kept["status"] == "accepted")
        return Rating({it.name: value for it, value in zip(EVIDENCE_METRICS, values, strict=True)}, kept)
