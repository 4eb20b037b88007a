"""Is the edited region as sharp and as clean as the picture round it?"""


from veredit.verify.model import Answer
from veredit.verify.pixels.checks.grading import Fault, Scale, answer, unmeasured
from veredit.verify.pixels.checks.requests import Requests
from veredit.verify.pixels.comparison import Comparison
from veredit.verify.pixels.optics import bands
from veredit.verify.pixels.planes import rms
from veredit.vision import shapes

_SOFTNESS = Scale(1.6, 2.2, 4.0)


def patch(comparison: Comparison, requests: Requests) -> Answer:
    if not comparison.related:
        return unmeasured("the result is another picture")
    old, new = bands(comparison.expected_planes[0]), bands(comparison.after_planes[0])
    faults = []
    for region in comparison.regions[:3]:
        inside = shapes.eroded(region.mask, 4)
        if inside.sum() > 200 and not requests.adjusts("sharpness", anywhere=True):
            crisp = [(rms(b[0][inside]) + 0.1) / (rms(b[2][inside]) + 0.3) for b in (old, new)]
            times = crisp[0] / crisp[1]
            words = f"The edited region is blurred: its detail is {times:.1f} times softer than the source's."
            faults.append(Fault(_SOFTNESS(times), words, [region.box_xyxy], False))
    return answer(faults, "The edited region is as sharp and as clean as its surroundings.", {})
