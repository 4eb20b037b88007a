"""HandEdit's VLM judge: one call for semantic consistency, and one for perceptual quality."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from veredit.bench.handedit.judge_files import VerdictLog, read_offline
from veredit.bench.handedit.judge_pictures import Edit, Gallery, LineUp
from veredit.bench.handedit.judge_replies import read_reply, schema_of
from veredit.bench.handedit.judge_scores import (
    IDENTITY,
    MATCH,
    NUMERIC_COLUMNS,
    REASONS,
    RIGHT,
    SHOWN,
    columns_of,
    completed,
)
from veredit.bench.handedit.prompts import (
    REASON,
    Question,
    likeness_key,
    perceptual_question,
    semantic_question,
)
from veredit.core.arrays import Mask, Rgb
from veredit.formats.handedit import Sample, Views
from veredit.llm import Chat
from veredit.llm.cache import request_key
from veredit.llm.messages import Request

__all__ = ["NUMERIC_COLUMNS", "HandEditJudge", "read_offline"]


class HandEditJudge:
    """Threads may share one.

    Args:
        chat: The model.
        views: A manifest's pictures of robots, from which the distractors come.
        shuffle: Hide which reference is right. Its label then depends only on `seed` and the sample's id.
        seed: For the labels.
        pause_s: How long to wait after a sample that the model was asked about.
        cache_jsonl: A file to keep verdicts in, besides the chat's own cache.
    """

    def __init__(
        self,
        chat: Chat,
        views: Views,
        *,
        shuffle: bool = False,
        seed: int = 0,
        pause_s: float = 0,
        cache_jsonl: Path | None = None,
    ) -> None:
        self._chat, self._pause_s = chat, pause_s
        self._gallery = Gallery(views, seed if shuffle else None)
        self._log = VerdictLog(Path(cache_jsonl)) if cache_jsonl else None

    def judge(self, sample: Sample, source: Rgb, prediction: Rgb, roi: Mask, contact: Mask) -> dict[str, Any]:
        """The `VLM` columns and the judge's two reasons. The pictures and masks are of one size.

        Raises:
            ChatError: The judge gave no usable answer about this sample.
            ChatSetupError: It will give none about any.
        """
        edit, line_up = Edit.cut(source, prediction, roi, contact), self._gallery.line_up(sample)
        questions = semantic_question(sample, edit, line_up), perceptual_question(edit)
        if self._log is None:
            return columns_of(self._verdict(questions, line_up))
        content = Request(tuple(it.message for it in questions), temperature=0, seed=0, max_tokens=0)
        key = request_key(content, self._chat.identity, line_up.right)
        if (verdict := self._log.get(key)) is None:
            verdict = self._verdict(questions, line_up)
            self._log.add(key, {"id": sample.id, "model": self._chat.name, **verdict})
        return columns_of(verdict)

    def _verdict(self, questions: tuple[Question, Question], line_up: LineUp) -> dict[str, Any]:
        shown = len(line_up.pictures)
        given: dict[str, Any] = {SHOWN: shown, RIGHT: line_up.right if shown else None}
        was_asked = False
        for question, reason in zip(questions, REASONS, strict=True):
            exchange = self._chat.ask_until(
                [question.message], partial(read_reply, question), schema=schema_of(question)
            )
            if exchange.error:
                raise exchange.error
            assert exchange.value is not None
            given |= exchange.value | {reason: exchange.value[REASON]}
            was_asked |= not exchange.replies[-1].cached
        if was_asked and self._pause_s > 0:
            time.sleep(self._pause_s)
        return completed(given | _unblinded(given, line_up) if line_up.is_blind else given)


def _unblinded(answer: dict[str, Any], line_up: LineUp) -> dict[str, float]:
    """The ratings that need the right label, from the likeness that the judge saw to each reference."""
    likeness = {label: answer[likeness_key(label)] for label in line_up.pictures}
    right = likeness.pop(line_up.right)
    wrong = max(likeness.values())
    margin = min(max(3 + right - wrong, 1), 5)
    return {MATCH: right, **dict(zip(IDENTITY, (right, wrong, margin), strict=True))}
