"""Made-up HandEdit samples: drawn hands, and then robots, on a photo. Every number gives other pixels."""

import functools
import json

import cv2
import numpy as np
from PIL import Image
from skimage import data

SKIN, STEEL, PAINT = (214, 160, 128), (176, 182, 190), (70, 90, 150)


@functools.cache
def _photo(index, size_wh):
    photo = (data.coffee, data.rocket, data.chelsea, data.astronaut)[index % 4]()
    return cv2.resize(photo, size_wh, interpolation=cv2.INTER_CUBIC)


def _limbs(size_wh, palms, thickness):
    """Two arms that rise from the lower edge, each with five fingers."""
    width, height = size_wh
    drawn = np.zeros((height, width), np.uint8)

    def line(start, end, share):
        ends = [tuple(np.rint(it).astype(int).tolist()) for it in (start, end)]
        cv2.line(drawn, *ends, 1, max(round(share * thickness * height), 1))

    for side, palm in zip((-1, 1), palms * size_wh, strict=True):
        line(palm, (palm[0] + side * 0.12 * width, height), 0.15)
        for angle in np.linspace(-0.9, 0.9, 5) - side * 0.4:
            line(palm, palm + 0.22 * height * np.array([np.sin(angle), -np.cos(angle)]), 0.035)
    return drawn.astype(bool)


def _painted(scene, where, colour):
    shade = np.linspace(1.1, 0.7, len(scene), dtype=np.float32)[:, None, None]
    return np.where(where[..., None], (shade * np.float32(colour)).astype(np.uint8), scene)


def _noisy(rgb, rng):
    return cv2.add(rgb, rng.integers(0, 4, rgb.shape, np.uint8))


def arrays(number, size_wh=(160, 96)):
    """By the manifest's column. The prediction's robot is a little off in place and colour."""
    rng = np.random.default_rng(number)
    width, height = size_wh
    palms = np.array([[0.36, 0.6], [0.64, 0.6]]) + rng.uniform(-0.04, 0.04, (2, 2))
    human, robot = _limbs(size_wh, palms, 1), _limbs(size_wh, palms + 0.005, 1.15)
    drawn = _limbs(size_wh, palms + rng.uniform(-0.02, 0.02, (2, 2)), 1.1)
    thing = cv2.circle(np.zeros((height, width), np.uint8), (width // 2, height // 2), height // 7, 1, -1) > 0
    scene = _noisy(_painted(_photo(number % 4, size_wh), thing, (60, 150, 70)), rng)
    colour = np.array(STEEL) + rng.uniform(0, 0.6) * np.subtract(PAINT, STEEL)
    return {
        "src_path": _painted(scene, human, SKIN),
        "pred_path": _noisy(_painted(scene, drawn, colour), rng),
        "gt_path": _painted(scene, robot, STEEL),
        "human_mask_path": human,
        "robot_mask_path": robot,
        "test_mask_path": drawn,
        "object_mask_path": thing & ~human,
    }


def save(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array.astype(np.uint8) * 255 if array.dtype == bool else array).save(path)
    return str(path)


def write_sample(folder, number, size_wh=(160, 96), **fields):
    """Its record, with absolute paths. A field may be an array to save, or None to leave it out."""
    record = {"id": f"{number:06}", "replacement_scope": "hand-only", "target_name": "Shadow Hand"}
    for name, value in (arrays(number, size_wh) | fields).items():
        is_array = isinstance(value, np.ndarray)
        record[name] = (
            save(folder / f"{number:06}-{name.removesuffix('_path')}.png", value) if is_array else value
        )
    record.setdefault("gt_mask_path", record["robot_mask_path"])
    return {name: value for name, value in record.items() if value is not None}


def write_views(folder):
    """The columns of two reference views."""
    views = [arrays(number) for number in (901, 902)]
    return {
        column: [save(folder / f"view-{index}-{name}.png", view[name]) for index, view in enumerate(views)]
        for column, name in (("urdf_ref_paths", "gt_path"), ("urdf_mask_paths", "robot_mask_path"))
    }


def write_manifest(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
