"""The columns of a score: their order, their ranges, and what each of them depends on."""

import math

from veredit.bench.handedit import additions
from veredit.bench.model import Metric

PSNR_CAP_DB = 100.0
"""In a mean, equal pictures count as this."""

REGIONS = {"Full": "the whole picture", "ROI": "the hands' and the robot's region", "BG": "the background"}
PSNR, SSIM, LPIPS = (tuple(f"{region}-{name}" for region in REGIONS) for name in ("PSNR", "SSIM", "LPIPS"))
FID = ("Full-FID", "ROI-FID")
VLM = (
    "VLM-SC",
    "VLM-PQ",
    "VLM",
    "VLM-robotness",
    "VLM-target_embodiment_match",
    "VLM-interaction_preservation",
    "VLM-scene_preservation",
    "VLM-naturalness",
    "VLM-artifact_absence",
    "VLM-local_coherence",
    "VLM-target_choice_correct",
    "VLM-correct_ref_alignment",
    "VLM-nearest_wrong_ref_alignment",
    "VLM-identity_margin",
)
REMOVAL = ("Removal", "Removal_pct")
SHAPE = ("Fidelity-Shape",)
BEST_REF = "Fidelity-ID-best-ref"
CLIP = ("Fidelity-ID-clip", "Fidelity-ID-clip-cos", BEST_REF)
LAB = ("Fidelity-ID-lab", "Fidelity-ID-lab-dist")
COMBINED = ("Fidelity-ID", "Fidelity", "Fidelity_pct")
INTERACTION = ("Interaction", "Interaction_pct", "Interaction-LPIPS")
_ALWAYS_EMPTY = ("Fidelity-ID-margin", "Fidelity-ID-top1", "Fidelity-ID-rank-score")

OFFICIAL = (
    *(name for names in zip(PSNR, SSIM, LPIPS, strict=True) for name in names),
    *VLM,
    *REMOVAL,
    *SHAPE,
    COMBINED[0],
    *CLIP[:2],
    *LAB,
    "Fidelity-ID-bank-size",
    BEST_REF,
    *_ALWAYS_EMPTY,
    *COMBINED[1:],
    *INTERACTION,
)
"""In the order of the official evaluator's files."""
ADDED = tuple(metric.name for metric in additions.METRICS)
EVERY = frozenset((*OFFICIAL, *ADDED, *FID))

_IDENTITY = frozenset((*CLIP, *LAB, *COMBINED))
_FROM_THE_ROI = frozenset(name for name in EVERY if not name.startswith("Full-"))
SPOILT_BY = {
    "src": EVERY,
    "pred": EVERY,
    "gt": _IDENTITY.union(ADDED),
    "human_mask": _FROM_THE_ROI,
    "robot_mask": _FROM_THE_ROI,
    "bg_mask": frozenset(name for name in EVERY if name.startswith("BG-")),
    "object_mask": frozenset((*INTERACTION, *VLM, *ADDED)),
    "test_mask": _IDENTITY.union(ADDED),
    "gt_mask": _IDENTITY,
    "refs": frozenset((*CLIP, *COMBINED, "Fidelity-ID-bank-size")),
}
"""The columns that would mean something else without a file. They stay empty if it is named but unusable."""


def _share(name: str, meaning: str, *, headline: bool = True) -> Metric:
    return Metric(name=name, meaning=meaning, worst=0, best=1, headline=headline)


def _generic(region: str, where: str) -> list[Metric]:
    psnr = f"Peak signal-to-noise ratio against the truth in dB, over {where}"
    lpips = f"Perceptual distance from the truth, over {where}"
    return [
        Metric(name=f"{region}-PSNR", meaning=psnr, worst=0, best=PSNR_CAP_DB, digits=2, headline=False),
        _share(f"{region}-SSIM", f"Structural similarity to the truth, over {where}", headline=False),
        Metric(name=f"{region}-LPIPS", meaning=lpips, worst=1, best=0, headline=region == "ROI"),
    ]


def _fid(region: str) -> Metric:
    return Metric(
        name=f"{region}-FID",
        meaning=f"Fréchet distance between all predictions and all truths, over {REGIONS[region]}",
        worst=math.inf,
        best=0,
        digits=2,
        of_whole=True,
        headline=region == "ROI",
    )


METRICS = (
    _share("VLM", "The judge's verdict: the geometric mean of its two scores"),
    *_generic("ROI", REGIONS["ROI"]),
    _fid("ROI"),
    _share("Removal", "The share of the region that has no skin colour"),
    _share("Fidelity-Shape", "How alike DINOv2 finds the region in the prediction and in the truth"),
    _share("Fidelity-ID", "The robot's likeness to its reference views, and to the truth's colours"),
    _share("Interaction", "1 - LPIPS from the source, around the object"),
    *additions.METRICS,
    _share("Fidelity", "The harmonic mean of Fidelity-Shape and Fidelity-ID", headline=False),
    _share("Fidelity-ID-clip", "How alike CLIP finds the robot and its nearest view", headline=False),
    _share("Fidelity-ID-lab", "How near the robot's colours are to the truth's", headline=False),
    _share("VLM-SC", "The judge's semantic consistency", headline=False),
    _share("VLM-PQ", "The judge's perceptual quality", headline=False),
    *_generic("Full", REGIONS["Full"]),
    _fid("Full"),
    *_generic("BG", REGIONS["BG"]),
)
