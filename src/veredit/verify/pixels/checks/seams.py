"""Is the picture free of cut lines, pasted rectangles and halos?"""

import numpy as np

from veredit.verify.model import Answer
from veredit.verify.pixels.checks.grading import Fault, Scale, answer, unmeasured
from veredit.verify.pixels.checks.requests import Requests
from veredit.verify.pixels.comparison import Comparison
from veredit.verify.pixels.lines import Line, find_lines
from veredit.vision import shapes

_STEP = Scale(2.0, 5.0, 12.0)  # grey levels
_LENGTH = Scale(0.08, 0.2, 0.55)  # of the longer side, for lines that could be a thing's own edges


def seams(comparison: Comparison, requests: Requests) -> Answer:
    if not comparison.related:
        return unmeasured("the result is another picture")
    where = shapes.eroded(comparison.usable, 4)
    lines = find_lines(comparison.expected_planes, comparison.after_planes, where)
    side = max(where.shape)
    measures = {"straight_px": float(sum(line.length_px for line in lines))}
    faults = []
    if lines and not requests.straight_edges:
        faults.append(_cut(lines[:2], side))
    return answer(faults, "No cut line, rectangle or halo shows.", measures)


def _cut(lines: list[Line], side: int) -> Fault:
    total = sum(line.length_px for line in lines)
    step = float(np.average([line.step for line in lines], weights=[line.length_px for line in lines]))
    words = f"A straight seam shows, {total} px long with a step of {step:.0f} grey levels."
    return Fault(max(_STEP(step), _LENGTH(total / side)), words, [line.box_xyxy for line in lines], False)
