"""From the parts of a score to its columns."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from veredit.bench.handedit import columns
from veredit.bench.handedit.settings import Settings
from veredit.core.arrays import Floats
from veredit.metrics import embodiment


def frame_columns(
    parts: Mapping[str, Any], views: Sequence[Floats], view_names: Sequence[str], settings: Settings
) -> dict[str, Any]:
    """`parts` are one frame's, by name. `views` are the embeddings of the robot's reference views."""
    values = {**parts["pixels"], **(parts.get("additions") or {}), **(parts.get("flicker") or {})}
    values |= {name: float(parts[name][0]) for name in columns.LPIPS if parts.get(name) is not None}
    if "Removal" not in values:
        return values

    shape = clip = lab = None
    if parts.get("shape prediction") is not None:
        shape = (1 + _cosine(parts["shape prediction"], parts["shape truth"])) / 2
    if not view_names:
        values[columns.BEST_REF] = ""
    elif views and parts.get("robot") is not None:
        cosines = [_cosine(parts["robot"], view) for view in views]
        clip = (1 + (best := max(cosines))) / 2
        values |= {"Fidelity-ID-clip-cos": best, columns.BEST_REF: view_names[cosines.index(best)]}
    if (distance := values.get("Fidelity-ID-lab-dist")) is not None:
        lab = math.exp(-distance / settings.lab_tau)
    identity = embodiment.identity(clip, lab, settings.id_clip_weight, settings.id_lab_weight)
    values |= {
        "Fidelity-Shape": shape,
        "Fidelity-ID-clip": clip,
        "Fidelity-ID-lab": lab,
        "Fidelity-ID-bank-size": float(len(view_names)),
        "Fidelity-ID": identity,
        "Fidelity": embodiment.fidelity(shape, identity),
    }
    if parts.get("contact") is not None:
        distance = min(max(float(parts["contact"][0]), 0.0), 1.0)
        values |= {"Interaction": 1 - distance, "Interaction-LPIPS": distance}
    for name in "Removal", "Fidelity", "Interaction":
        if values.get(name) is not None:
            values[f"{name}_pct"] = 100 * values[name]
    return values


def mean_columns(frames: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Each number's mean over the frames that have it. Anything else is the middle frame's."""
    if len(frames) == 1:
        return dict(frames[0])
    means: dict[str, Any] = {}
    for name in dict.fromkeys(name for frame in frames for name in frame):
        found = [frame[name] for frame in frames if frame.get(name) is not None]
        if not found or not all(isinstance(value, int | float) for value in found):
            means[name] = found[len(found) // 2] if found else None
        elif name in columns.PSNR and min(found) < math.inf:
            means[name] = float(np.minimum(found, columns.PSNR_CAP_DB).mean())
        else:
            means[name] = float(np.mean(found))
    return means


def _cosine(a: Floats, b: Floats) -> float:
    """Of unit vectors."""
    return min(max(float(a @ b), -1.0), 1.0)
