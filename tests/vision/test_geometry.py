"""Lifting, sides, tracks, carried masks and completed objects: all that needs no model."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from veredit.demo import Scene
from veredit.vision import arms, lifting, shapes, tracks
from veredit.vision.completion import completed
from veredit.vision.fingers_or_object import fingers_among
from veredit.vision.hand_networks import Sighting
from veredit.vision.smoothing import local_fit

SIZE = (480, 640)


def perfect_reading(side="right"):
    scene = Scene(frame_count=1, sides=(side,))
    joints_m = scene.hands(0)[0].joints_m
    distances = np.linalg.norm(joints_m, axis=1)
    relief_px = (distances - distances[0]) * scene.camera.fx / distances.mean()
    return Sighting(scene.camera.project(joints_m), relief_px, 1.0, 0.5), joints_m, scene.camera


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("depth_sign", [1, -1], ids=["as it is", "inside out"])
def test_lifting_recovers_the_hand_and_reprojects_exactly(side, depth_sign):
    reading, true_m, camera = perfect_reading(side)
    reading = replace(reading, relief_px=depth_sign * reading.relief_px)
    joints_m = lifting.lift(lifting.as_side(reading, side), camera)
    assert camera.project(joints_m) == pytest.approx(reading.joints_px, abs=1e-6)
    # A perfect reading comes out too near, by the allowance for the network's small ones.
    assert 0.83 < joints_m[:, 2].mean() / true_m[:, 2].mean() < 0.97
    shape_errors = (joints_m - joints_m.mean(axis=0)) - (true_m - true_m.mean(axis=0))
    assert np.linalg.norm(shape_errors, axis=1).mean() < 0.012


def with_arm(reading, elbow_px):
    human = shapes.hand_silhouette(reading.joints_px, 12, SIZE).astype(np.uint8)
    return cv2.line(human, reading.joints_px[0].astype(int).tolist(), elbow_px, 1, 60) > 0


def test_the_forearm_follows_the_mask_and_projects_along_it():
    reading, joints_m, camera = perfect_reading()
    elbow_px = (reading.joints_px[0] + (400, 60)).astype(int)
    heading = arms.forearm_heading(reading.joints_px, with_arm(reading, elbow_px.tolist()))
    assert heading @ shapes.unit(elbow_px - reading.joints_px[0]) > 0.97
    step_px = camera.project(joints_m[0] + 0.01 * arms.forearm_in_space(joints_m, heading, camera))
    assert shapes.unit(step_px - reading.joints_px[0]) == pytest.approx(heading, abs=1e-3)


def test_the_arm_decides_the_side_only_when_the_network_is_unsure():
    reading, _, _ = perfect_reading()
    human = with_arm(reading, (640, 480))
    assert arms.sides([arms.rightness(replace(reading, rightness=0.3), human)]) == ["right"]
    assert arms.sides([arms.rightness(replace(reading, rightness=0.002), human)]) == ["left"]
    assert arms.sides([3.0, 1.0]) == ["right", "left"]


def moving(count, start_px, step_px, odds):
    reading, _, _ = perfect_reading()
    shifts = np.array(start_px) + np.arange(count)[:, None] * step_px
    return [
        tracks.Reading(replace(reading, joints_px=reading.joints_px + shift), value)
        for shift, value in zip(shifts, np.broadcast_to(odds, count), strict=True)
    ]


def test_a_hand_keeps_its_side_through_frames_that_misread_it():
    odds = np.where(np.arange(30) % 5 == 0, -4.0, 2.0)
    right, left = moving(30, (0, 0), (2, 0), odds), moving(30, (-400, 0), (2, 0), 0.5)
    found = tracks.track(list(zip(right, left, strict=True)), np.arange(30) / 30)
    for side, readings in (("right", right), ("left", left)):
        wrists = [found[side][index].sighting.joints_px[0] for index in range(30)]
        assert wrists == pytest.approx(np.array([it.sighting.joints_px[0] for it in readings]), abs=0.1)


@pytest.mark.parametrize(("gap", "is_bridged"), [(6, True), (25, False)])
def test_short_gaps_are_bridged_and_long_ones_stay_empty(gap, is_bridged):
    readings = moving(50, (0, 0), (1, 0), 3.0)
    frames = [[] if 10 <= index < 10 + gap else [reading] for index, reading in enumerate(readings)]
    track = tracks.track(frames, np.arange(50) / 30)["right"]
    assert (13 in track) == is_bridged
    assert [index for index, it in track.items() if it.is_bridged] == list(range(10, 10 + gap * is_bridged))


@pytest.mark.parametrize(("presence", "kept"), [(0.5, []), (0.95, [12])])
def test_a_hand_seen_in_one_frame_only_must_be_sure(presence, kept):
    frames = [[] for _ in range(30)]
    frames[12] = [tracks.Reading(replace(perfect_reading()[0], presence=presence), 3.0)]
    assert list(tracks.track(frames, np.arange(30) / 30)["right"]) == kept


def test_smoothing_removes_noise_without_lag_at_an_uneven_rate():
    rng = np.random.default_rng(0)
    times_s = np.cumsum(rng.uniform(0.01, 0.05, 200))
    truth = 40 * times_s[:, None]
    errors = local_fit(truth + rng.normal(size=truth.shape), times_s, np.ones(200), 0.15) - truth
    assert errors.std() < 0.4
    assert abs(errors.mean()) < 0.2


def test_fingers_are_told_from_the_object_that_hides_others():
    scene = Scene(frame_count=1)
    truth = scene.frame(0)
    joints_px = scene.camera.project(truth.hands[0].joints_m)
    thumb = truth.skin & shapes.hand_silhouette(np.repeat(joints_px[3:5], [4, 17], axis=0), 12, SIZE)
    assert np.array_equal(fingers_among(thumb, truth.rgb, joints_px, truth.human & ~thumb), thumb)
    assert not fingers_among(truth.object, truth.rgb, joints_px, truth.human).any()


@pytest.mark.parametrize("shape", ["ball", "box"])
def test_an_object_is_completed_behind_a_thumb(shape):
    whole = shapes.disc(np.array([300, 240]), 50, SIZE)
    if shape == "box":
        whole = np.zeros(SIZE, bool)
        whole[200:285, 230:370] = True
    thumb = np.zeros(SIZE, bool)
    thumb[268:330, 255:500] = True
    restored = completed(whole & ~thumb, thumb)
    assert (restored & whole).sum() > 0.85 * (whole & thumb).sum()
    assert not (restored & ~shapes.grown(whole, 5)).any()
