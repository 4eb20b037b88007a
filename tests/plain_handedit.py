"""HandEdit's metrics from their definitions, one sample at a time, on scikit-image and transformers.

It imports nothing of Veredit's. It is the tests' reference, and the baseline of `benchmarks/scoring.py`, so
it does no work that the metrics asked for do not need.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.ndimage import binary_dilation
from skimage.color import deltaE_cie76, rgb2hsv, rgb2lab
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from skimage.morphology import disk


def mean_difference(a, b):
    """A stand-in for LPIPS that shows which pixels were compared."""
    return float(np.abs(a - b).mean())


def dino(name):
    """From a picture to its class token."""
    import transformers as hf

    model = hf.Dinov2Model.from_pretrained(name).eval()
    return _embedding(
        hf.BitImageProcessorPil.from_pretrained(name), lambda it: model(**it).last_hidden_state[0, 0]
    )


def clip(name):
    import transformers as hf

    model = hf.CLIPModel.from_pretrained(name).eval()
    processor = hf.CLIPImageProcessorPil.from_pretrained(name)
    return _embedding(
        processor, lambda it: model.visual_projection(model.vision_model(**it).pooler_output)[0]
    )


def _embedding(processor, network):
    import torch

    def embed(picture):
        with torch.inference_mode():
            return network(processor(images=_image(picture), return_tensors="pt")).numpy()

    return embed


@dataclass
class Plain:
    """The networks are functions of pictures from 0 to 1. One that is None leaves its columns out."""

    lpips: Any = None
    shape: Any = None
    clip: Any = None
    roi_pad: int = 8
    roi_dilate_px: int = 0
    roi_dilate_ratio: float = 0
    contact_band_width_px: int = 12
    interaction_min_crop_size: int = 64
    id_clip_weight: float = 0.5
    id_lab_weight: float = 0.5
    lab_tau: float = 25
    lab_size: int = 224

    def score_manifest(self, path):
        """Its paths are absolute, and its columns have their first names."""
        return [self.score(json.loads(line)) for line in Path(path).read_text().splitlines()]

    def score(self, record):
        source, prediction, truth = pictures(record)
        roi = self.roi(record, source.shape)
        row = {} if truth is None else self._against_truth(record, prediction, truth, roi)
        if roi.sum() > 10:
            row["Removal"] = removal(prediction, roi)
            row |= self._fidelity(record, prediction, truth, roi) | self._interaction(
                record, source, prediction, roi
            )
            row |= {f"{it}_pct": 100 * row[it] for it in ("Removal", "Fidelity", "Interaction") if it in row}
        return row

    def roi(self, record, shape):
        masks = [mask(record[it], shape) for it in ("human_mask_path", "robot_mask_path") if it in record]
        if not masks:
            return np.ones(shape[:2], bool)
        radius = (
            round(min(shape[:2]) * self.roi_dilate_ratio) if self.roi_dilate_ratio else self.roi_dilate_px
        )
        return binary_dilation(masks[0] | masks[-1], disk(radius)) if radius else masks[0] | masks[-1]

    def box(self, where):
        rows, columns = np.flatnonzero(where.any(axis=1)), np.flatnonzero(where.any(axis=0))
        return tuple(slice(max(it[0] - self.roi_pad, 0), it[-1] + 1 + self.roi_pad) for it in (rows, columns))

    def _against_truth(self, record, prediction, truth, roi):
        background = mask(record["bg_mask_path"], truth.shape) if "bg_mask_path" in record else ~roi
        pairs = {
            "Full": (prediction, truth),
            "BG": (prediction * background[..., None], truth * background[..., None]),
        }
        if roi.any():
            box = self.box(roi)
            pairs["ROI"] = prediction[box], truth[box]
        row = {}
        for region, where in ("Full", ...), ("ROI", roi), ("BG", background):
            if (wanted := truth[where]).size:
                with np.errstate(divide="ignore"):
                    row[f"{region}-PSNR"] = peak_signal_noise_ratio(wanted, prediction[where], data_range=1)
        for region, (a, b) in pairs.items():
            if min(a.shape[:2]) >= 7:
                row[f"{region}-SSIM"] = structural_similarity(a, b, channel_axis=2, data_range=1)
            if self.lpips:
                row[f"{region}-LPIPS"] = self.lpips(a, b)
        return row

    def _fidelity(self, record, prediction, truth, roi):
        row = {"Fidelity-ID-bank-size": len(record.get("urdf_ref_paths", []))}
        true_path = None if truth is None else record.get("gt_mask_path")
        true = mask(true_path, roi.shape) if true_path else np.ones_like(roi)
        own = mask(record["test_mask_path"], roi.shape) if "test_mask_path" in record else true
        if self.shape and truth is not None:
            box = self.box(roi)
            row["Fidelity-Shape"] = (1 + _cosine(self.shape(prediction[box]), self.shape(truth[box]))) / 2
        if self.clip and "urdf_ref_paths" in record:
            row |= self._nearest_view(record, self.clip(self._cut_out(prediction, own)))
        if truth is not None and own.any() and true.any():
            (a, in_a), (b, in_b) = self._square(prediction, own), self._square(truth, true)
            if (both := in_a & in_b).any():
                row["Fidelity-ID-lab-dist"] = deltaE_cie76(rgb2lab(a[both]), rgb2lab(b[both])).mean()
                row["Fidelity-ID-lab"] = math.exp(-row["Fidelity-ID-lab-dist"] / self.lab_tau)
        weights = {"Fidelity-ID-clip": self.id_clip_weight, "Fidelity-ID-lab": self.id_lab_weight}
        if names := [name for name in weights if name in row]:
            row["Fidelity-ID"] = np.average([row[it] for it in names], weights=[weights[it] for it in names])
        if parts := [row[name] for name in ("Fidelity-Shape", "Fidelity-ID") if name in row]:
            row["Fidelity"] = len(parts) / sum(1 / it for it in parts)
        return row

    def _nearest_view(self, record, robot):
        cosines = {}
        for path, mask_path in zip(record["urdf_ref_paths"], record["urdf_mask_paths"], strict=True):
            view = picture(path)
            cosines[path] = _cosine(robot, self.clip(self._cut_out(view, mask(mask_path, view.shape))))
        best = max(cosines, key=cosines.get)
        return {
            "Fidelity-ID-best-ref": best,
            "Fidelity-ID-clip-cos": cosines[best],
            "Fidelity-ID-clip": (1 + cosines[best]) / 2,
        }

    def _cut_out(self, rgb, where):
        return np.where(where[..., None], rgb, 0.5)[self.box(where)] if where.any() else rgb

    def _square(self, rgb, where):
        box, shape = self.box(where), (self.lab_size, self.lab_size)
        return resized(rgb[box], shape), _resized_mask(where[box], shape)

    def _interaction(self, record, source, prediction, roi):
        if not self.lpips:
            return {}
        objects = mask(record["object_mask_path"], roi.shape) if "object_mask_path" in record else None
        if objects is not None and objects.any():
            contact = binary_dilation(objects, iterations=self.contact_band_width_px)
        else:
            contact = binary_dilation(roi, iterations=self.contact_band_width_px) & ~roi
        if not contact.any():
            return {}
        crops = [it[self.box(contact)] for it in (source, prediction)]
        if (scale := self.interaction_min_crop_size / min(crops[0].shape[:2])) > 1:
            shape = [round(side * scale) for side in crops[0].shape[:2]]
            crops = [resized(it, shape, Image.Resampling.BICUBIC) for it in crops]
        distance = min(max(self.lpips(*crops), 0), 1)
        return {"Interaction": 1 - distance, "Interaction-LPIPS": distance}


def pictures(record):
    """The source, the prediction and the truth, at one size."""
    source = picture(record["src_path"])
    prediction = resized(picture(record["pred_path"]), source.shape)
    if "gt_path" not in record:
        return source, prediction, None
    truth = picture(record["gt_path"])
    return resized(source, truth.shape), resized(prediction, truth.shape), truth


def removal(prediction, roi):
    hue, saturation, value = rgb2hsv(prediction[roi]).T
    has_hue = (hue <= 0.12) | (hue >= 0.9)
    return (
        1 - (has_hue & (saturation >= 0.2) & (saturation <= 0.75) & (value >= 0.2) & (value <= 0.98)).mean()
    )


def picture(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), np.float32) / 255


def mask(path, shape):
    with Image.open(path) as image:
        return _resized_mask(np.asarray(image.convert("L")) > 127, shape)


def resized(rgb, shape, method=Image.Resampling.BILINEAR):
    if rgb.shape[:2] == tuple(shape[:2]):
        return rgb
    return np.asarray(_image(rgb).resize((shape[1], shape[0]), method), np.float32) / 255


def _resized_mask(where, shape):
    if where.shape == tuple(shape[:2]):
        return where
    return np.asarray(Image.fromarray(where).resize((shape[1], shape[0]), Image.Resampling.NEAREST))


def _image(rgb):
    return Image.fromarray((rgb * 255).astype(np.uint8))


def _cosine(a, b):
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
