"""Is the edited region as sharp and as clean as the picture round it?"""

import math

from veredit.verify.model import Answer
from veredit.verify.pixels.checks.grading import Fault, Scale, answer, excused, jpeg_grade, unmeasured
from veredit.verify.pixels.checks.requests import Requests
from veredit.verify.pixels.comparison import Comparison
from veredit.verify.pixels.regions import Region
from veredit.verify.pixels.texture import Patch, read_patch

_SOFTNESS = Scale(1.2, 1.6, 2.3)
_NOISE = Scale(0.7, 1.4, 4.0)
_BLOCK_PX = Scale(1.0, 1.6, 3.2)
_FLAT_SHARE = Scale(0.55, 0.62, 0.72)
_USUAL_CRISPNESS = 0.42  # of a photo in focus
_DULL = 30  # the most colour difference that a blob has. A vivid plain shape is a drawing.
_PLAIN_WORDS = (
    "black white grey gray silver blank plain solid silhouette redact censor cover robot robotic sunglasses"
)
_SOFT_WORDS = (
    "blur blurry blurred bokeh fog mist smoke steam cloud haze glow shadow rainbow smooth sky robot robotic"
)
_GRAINY_WORDS = "snow rain glitter sand gravel sprinkle confetti star freckle grain static"


def patch(comparison: Comparison, requests: Requests) -> Answer:
    if not comparison.related:
        return unmeasured("the result is another picture")
    if requests.restyled:
        return excused("another texture all over", {})
    faults: list[Fault] = []
    measures: dict[str, float] = {}
    for region in comparison.regions[:3]:
        found = read_patch(
            comparison.expected_planes, comparison.after_planes, region.mask, comparison.unedited
        )
        if found is None:
            continue
        sizes = {
            "softness_ratio": _softness(found, requests),
            "noise_sigma_levels": _noise(found, comparison),
            "block_px": found.block_px,
            "flat_percent": 100 * found.new.flat_share,
        }
        measures = {name: max(size, measures.get(name, 0.0)) for name, size in sizes.items()}
        faults += _faults(found, region, comparison, requests)
    if not measures:
        return Answer(True, "No edited region is large enough to have a texture of its own.", 1.0)
    return answer(faults, "The edited region is as sharp and as clean as it should be.", measures)


def _faults(found: Patch, region: Region, comparison: Comparison, requests: Requests) -> list[Fault]:
    faults = []

    def add(grade: float, words: str) -> None:
        faults.append(Fault(grade, f"The edited region {words}.", [region.box_xyxy], certain=False))

    new = found.new
    hidden = requests.names("pixelate", "pixelated", "mosaic", "censor") or requests.adjusts(
        "sharpness", way=-1, anywhere=True
    )
    if _is_blob(found) and not (requests.acts("background", "text") or requests.names(*_PLAIN_WORDS.split())):
        add(_FLAT_SHARE(new.flat_share), f"is a flat blob: {100 * new.flat_share:.0f}% of it is one colour")
    if new.flat_share < _FLAT_SHARE.free and not hidden:
        softness = _softness(found, requests)
        # A new backdrop may be out of focus, and some things are soft by nature.
        soft = requests.acts("background") or requests.names(*_SOFT_WORDS.split())
        add(
            _SOFTNESS(softness**0.5 if soft else softness),
            f"is blurred: it is {softness:.1f} times softer than the picture there should be",
        )
    if not requests.adjusts("noise", "sharpness", way=1, anywhere=True):
        noise = _noise(found, comparison)
        # A new thing may have a fine pattern of its own.
        leeway = (
            3 if requests.names(*_GRAINY_WORDS.split()) else 2.2 if requests.acts("add", "replace") else 1
        )
        add(
            _NOISE(noise / leeway),
            f"is noisier than its surroundings, by a sigma of {noise:.1f} grey levels",
        )
    everywhere = comparison.encoding.block_px > 1 and comparison.optics.blur_px > 0.4
    if not (
        hidden
        or everywhere
        or requests.names("pixel", "checkered", "chequered", "checkerboard", "tile", "grid", "qr")
    ):
        add(_BLOCK_PX(found.block_px), f"is pixelated, in blocks of {found.block_px:.0f} px")
        add(jpeg_grade(found.jpeg_quality), f"has the blocks of a JPEG of quality {found.jpeg_quality}")
    return faults


def _softness(found: Patch, requests: Requests) -> float:
    """How many times softer the region is than the softer of its surroundings and what it replaced.

    A plain thing has little detail and a contrasty one seems soft for its size. Only blur shows both.
    """
    new, old, ring = found.new, found.old, found.ring
    # Where the region holds no shapes at all, it is enough that part of the surroundings is as smooth.
    around = ring.faint if new.coarse < 1.5 else ring.fine
    if requests.acts("remove"):  # what lay behind is like the plainer part of them, not like its neighbours
        around = math.sqrt(around * ring.faint)
    lacking = (min(old.fine, around) + 0.1) / (new.fine + 0.2)
    relative = min(old.crispness, ring.crispness) / new.crispness
    absolute = min(_USUAL_CRISPNESS / new.crispness, 1.5 * relative)
    softness = min((lacking * relative * absolute) ** (1 / 3), 3 * lacking)
    return softness**0.35 if found.outlined and found.continues < 0.3 and new.coarse < 4 else softness


def _noise(found: Patch, comparison: Comparison) -> float:
    """Fine texture has more of the coarser detail than noise has, and counts for less."""
    excess = (
        found.new.grain**2 - max(math.hypot(found.old.grain, comparison.optics.noise), found.ring.grain) ** 2
    )
    return math.sqrt(max(excess, 0)) * min(found.new.whiteness / 0.25, 1)


def _is_blob(found: Patch) -> bool:
    """Whether a flat region is out of place. A plain wall that goes on behind a removed thing is not."""
    new, ring = found.new, found.ring
    if math.hypot(*new.colour[1:]) > _DULL or found.old.flat_share > 0.5 * new.flat_share:
        return False
    return found.continues < 0.15 or ring.faint > 1.5
