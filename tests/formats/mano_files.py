"""Stand-ins for the MANO models, with the real files' keys, shapes and pickling, and any given skeleton."""

import io
import pickle
import struct
import sys
import types
from unittest import mock

import numpy as np
from scipy.sparse import csc_matrix
from scipy.spatial.transform import Rotation

# For each of MANO's 16 joints, its place among the 21. Its fingers run index, middle, little, ring, thumb.
NATIVE = [0, 5, 6, 7, 9, 10, 11, 17, 18, 19, 13, 14, 15, 1, 2, 3]
PARENTS = [-1, 0, 1, 2, 0, 4, 5, 0, 7, 8, 0, 10, 11, 0, 13, 14]
TIPS = [4, 8, 12, 16, 20]
TIP_VERTICES = [(745, 744), (317, 320), (444, 445, 443), (556, 554), (673, 671)]
REST_WRIST_M = np.array([0.095, 0.006, 0.006])
BETAS = np.linspace(-1, 1, 10)


def model_of(hand_m):
    """A model whose rest pose under `BETAS` is this (21, 3) hand. Only joint and tip vertices are set."""
    random = np.random.default_rng(0)
    rest = hand_m - hand_m[0] + REST_WRIST_M
    shaped, weights, regressor = np.zeros((778, 3)), np.zeros((778, 16)), np.zeros((16, 778))
    weights[:, 0] = 1
    for joint, place in enumerate(NATIVE):
        shaped[2 * joint : 2 * joint + 2] = rest[place] + [[0.01], [-0.01]]
        regressor[joint, 2 * joint : 2 * joint + 2] = 0.5
    for tip, vertices in zip(TIPS, TIP_VERTICES, strict=True):
        shaped[list(vertices)] = rest[tip]
        weights[list(vertices)] = np.eye(16)[NATIVE.index(tip - 1)]
    shapedirs = random.normal(0, 0.002, (778, 3, 10))
    return {
        "v_template": shaped - shapedirs @ BETAS,
        "shapedirs": shapedirs,
        "posedirs": np.zeros((778, 3, 135)),
        "J_regressor": regressor,
        "weights": weights,
        "kintree_table": np.array([PARENTS, range(16)]).astype(np.uint32),
        "f": np.zeros((1538, 3), np.uint32),
        "hands_components": np.eye(45) + random.normal(0, 0.1, (45, 45)),
        "hands_mean": random.normal(0, 0.3, 45),
        "bs_type": "lrotmin",
    }


def parameters(joints_m, rest_m):
    """The (N, 16, 3) axis-angle pose and (N, 3) translation that take `model_of(rest_m)` to the joints.

    They are exact if the palm is rigid and the bones keep their lengths. Frames with NaN stay NaN.
    """
    rotvecs = np.full((len(joints_m), 16, 3), np.nan)
    palm = [1, 5, 9, 13, 17]
    for pose, hand in zip(rotvecs, joints_m, strict=True):
        if np.isnan(hand).any():
            continue
        turned = [Rotation.align_vectors(hand[palm] - hand[0], rest_m[palm] - rest_m[0])[0]]
        pose[0] = turned[0].as_rotvec()
        for joint, at in enumerate(NATIVE[1:], 1):
            bone = turned[PARENTS[joint]].inv().apply(hand[at + 1] - hand[at])
            bend = Rotation.align_vectors([bone], [rest_m[at + 1] - rest_m[at]])[0]
            pose[joint] = bend.as_rotvec()
            turned.append(turned[PARENTS[joint]] * bend)
    return rotvecs, joints_m[:, 0] - REST_WRIST_M


class Ch:
    __module__ = "chumpy.ch"

    def __init__(self, **state):
        vars(self).update(state, _dirty_vars={"x"}, _itr=None, _depends_on_deps={})


class Select(Ch):
    __module__ = "chumpy.reordering"


class Python2Pickler(pickle._Pickler):
    """Writes bytes as Python 2's `str`."""

    def save_bytes(self, value):
        self.write(pickle.BINSTRING + struct.pack("<i", len(value)) + value)

    dispatch = {**pickle._Pickler.dispatch, bytes: save_bytes}  # noqa: RUF012


def python2_pickle(value):
    modules = {name: types.ModuleType(name) for name in ("chumpy", "chumpy.ch", "chumpy.reordering")}
    modules["chumpy.ch"].Ch, modules["chumpy.reordering"].Select = Ch, Select
    with mock.patch.dict(sys.modules, modules):
        Python2Pickler(stream := io.BytesIO(), 2).dump(value)
    return stream.getvalue().replace(b"cnumpy._core", b"cnumpy.core").replace(b"sparse._csc", b"sparse.csc")


def write_mano(folder, side, model):
    """As the zip unpacks. `shapedirs` is a chumpy selection from a larger array, as in the real files."""
    wide = np.concatenate([model["shapedirs"], np.ones((778, 3, 10))], axis=2)
    picks = np.arange(wide.size).reshape(wide.shape)[..., :10].ravel()
    stored = model | {
        "shapedirs": Select(a=Ch(x=wide), idxs=picks, preferred_shape=(778, 3, 10)),
        "J_regressor": csc_matrix(model["J_regressor"]),
    }
    path = folder / f"mano_v1_2/models/MANO_{side.upper()}.pkl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(python2_pickle(stored))
    return path
