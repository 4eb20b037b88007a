"""Edit-R1's verifier on a vision-language model: it writes principles, and judges edits by them."""

from veredit.verify.reasoning.judge import Mode, ReasoningJudge
from veredit.verify.reasoning.writer import NoQuestionsError, write_questions

__all__ = ["Mode", "NoQuestionsError", "ReasoningJudge", "write_questions"]
