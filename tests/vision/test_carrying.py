"""Labels learnt from two key frames and carried between them, against the demo generator's truth."""

import numpy as np
import pytest

from veredit.core.hands import TIPS, palm_length
from veredit.demo import Scene
from veredit.vision import shapes
from veredit.vision.appearance import Appearance
from veredit.vision.carrying import FlowMeter, carry
from veredit.vision.lessons import Lesson, review, teach
from veredit.vision.settling import Zones, settle

SCENE = Scene(width=400, height=300, frame_count=21)


@pytest.fixture(scope="module")
def truths():
    return [SCENE.frame(index) for index in range(SCENE.frame_count)]


def joints_px(truth):
    return SCENE.camera.project(truth.hands[0].joints_m)


def lesson(truth, swallows=False):
    joints = joints_px(truth)
    grasp = shapes.disc(joints[TIPS[:3]].mean(axis=0), palm_length(joints), truth.human.shape)
    human, things = (truth.human | (truth.object & grasp), []) if swallows else (truth.human, [truth.object])
    return Lesson(truth.rgb, human, truth.skin, things, grasp, grasp, palm_length(joints))


def label(truths, first, last, with_joints=True):
    appearance, meter = Appearance(), FlowMeter()
    for learn in (teach, review):
        learn(appearance, [first, last], seed=0)
    zones = [Zones([joints_px(it)] if with_joints else [], it.human.shape) for it in truths]
    looks = [zone.weigh(appearance.chances(it.rgb)) for zone, it in zip(zones, truths, strict=True)]
    carried = carry(looks, [meter.next(it.rgb) for it in truths], first.chances, last.chances)
    return [settle(*frame) for frame in zip(carried, looks, zones, strict=True)]


@pytest.mark.parametrize("with_joints", [True, False])
def test_two_key_frames_label_the_whole_reach_and_grasp(truths, with_joints):
    frames = label(truths, lesson(truths[0]), lesson(truths[-1]), with_joints)
    for frame, truth in zip(frames, truths, strict=True):
        assert frame.human[shapes.eroded(truth.human, 2)].mean() > 0.98
        assert frame.human[~shapes.grown(truth.human, 4)].mean() < 0.01
        assert frame.confidence > 0.75
    assert frames[-1].held[truths[-1].object].mean() > 0.8
    assert frames[10].unposed == (0 if with_joints else 1)


def test_an_object_seen_lying_free_is_not_lost_to_a_key_frame_that_swallows_it(truths):
    frames = label(truths, lesson(truths[0]), lesson(truths[-1], swallows=True))
    assert frames[-1].human[shapes.eroded(truths[-1].object, 2)].mean() < 0.2
    assert frames[-1].human[shapes.eroded(truths[-1].human, 2)].mean() > 0.97


def test_a_mask_that_the_chances_doubt_has_a_low_confidence():
    mask = shapes.disc(np.array([100, 100]), 40, (200, 200))
    wider = shapes.grown(mask, 30)
    assert shapes.expected_overlap(mask, 1.0 * mask) == 1
    assert shapes.expected_overlap(mask, 0.6 * mask) == pytest.approx(0.6)
    assert shapes.expected_overlap(mask, np.where(mask, 1, 0.4 * wider)) < 0.6
