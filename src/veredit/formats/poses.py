"""Rigid transforms as (..., 4, 4) matrices. An unknown one is NaN, as is all that is made of it."""

import numpy as np

from veredit.core.arrays import Floats


def inverse(T: Floats) -> Floats:
    R = np.swapaxes(T[..., :3, :3], -1, -2)
    return rigid(R, -(R @ T[..., :3, 3:])[..., 0])


def rigid(rotation: Floats, translation_m: Floats) -> Floats:
    """From (..., 3, 3) and (..., 3)."""
    T = np.zeros((*rotation.shape[:-2], 4, 4))
    T[..., :3, :3], T[..., :3, 3], T[..., 3, 3] = rotation, translation_m, 1
    return T


def moved(T: Floats, points: Floats) -> Floats:
    """(..., P, 3) points under (..., 4, 4) transforms."""
    return points @ np.swapaxes(T[..., :3, :3], -1, -2) + T[..., None, :3, 3]


def rigid_only(T: Floats) -> Floats:
    """`T`, with NaN for each matrix that is no rotation and translation, such as a filler of 0 or -1."""
    with np.errstate(all="ignore"):
        R = T[..., :3, :3]
        error = np.abs(R @ np.swapaxes(R, -1, -2) - np.eye(3)).max(axis=(-1, -2))
        sound = (error < 0.01) & (np.linalg.det(R) > 0) & np.isfinite(T).all(axis=(-1, -2))
    return np.where(sound[..., None, None], T, np.nan)


def held(T: Floats) -> Floats | None:
    """(N, 4, 4) with each unknown transform replaced by the nearest known one. None if none is known."""
    known = np.flatnonzero(np.isfinite(T).all(axis=(1, 2)))
    if not known.size:
        return None
    nearest = np.rint(np.interp(np.arange(len(T)), known, np.arange(known.size))).astype(int)
    return T[known[nearest]]


def from_rotvecs(rotvecs: Floats) -> Floats:
    """(..., 3) axes times angles to (..., 3, 3)."""
    half = np.linalg.norm(rotvecs, axis=-1, keepdims=True) / 2
    return from_quats(np.concatenate([rotvecs * np.sinc(half / np.pi) / 2, np.cos(half)], axis=-1))


def from_quats(quats_xyzw: Floats) -> Floats:
    """(..., 4) to (..., 3, 3), with NaN for a quaternion that is not of unit length, such as a filler."""
    from scipy.spatial.transform import Rotation

    sound = np.abs(np.linalg.norm(quats_xyzw, axis=-1) - 1) < 0.1
    rotations = np.full((*sound.shape, 3, 3), np.nan)
    if sound.any():
        rotations[sound] = Rotation.from_quat(quats_xyzw[sound]).as_matrix()
    return rotations
