"""Whether the edited part looks garbled. It lowers the score, but is too unsure to reject an edit."""

from collections.abc import Sequence

from scipy.special import expit

from veredit.language import Change
from veredit.verify.grounding.case import Case
from veredit.verify.model import Answer

_SOURCE_ALLOWANCE = 0.5  # of the source's own reading, since some photos look odd as they are
_DOUBTFUL, _SOFTNESS = 0.5, 0.3
_MOST_LOST = 0.25


def natural(case: Case, changes: Sequence[Change]) -> Answer:
    if not case.cores or any(it.action == "restyle" for it in changes):
        return Answer(True, "There is no edited part that has to look like a photograph.", 1.0)
    core = case.cores[0]
    before, after = case.before.garbling(core), case.after.garbling(core)
    if before is None or after is None:
        return Answer(None, "This needs the default matcher.")
    excess = after - _SOURCE_ALLOWANCE * before
    passed = excess < _DOUBTFUL or None
    evidence = (
        f"The edited part {'looks natural' if passed else 'may be warped or spliced'}: the artifact detector "
        f"goes from {before:+.1f} to {after:+.1f}, where -0.5 is natural and +0.5 is garbled."
    )
    grade = 1 - _MOST_LOST * float(expit((excess - _DOUBTFUL) / _SOFTNESS))
    return Answer(passed, evidence, grade, {"garbling_before": before, "garbling_after": after}, [core])
