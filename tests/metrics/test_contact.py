import numpy as np
import pytest

from veredit.metrics import contact
from veredit.metrics.contact import Outline

SHAPE, UNIT_PX = (120, 160), 2  # the diagonal is 200 px


def block(top, bottom=120, left=76, right=84):
    mask = np.zeros(SHAPE, bool)
    mask[top:bottom, left:right] = True
    return mask


def finger(top):
    return Outline(block(top))


THING = block(20, 40, 50, 110)
NOTHING = Outline(np.zeros(SHAPE, bool))


@pytest.mark.parametrize("short_px", [0, 4, 10])
def test_a_short_finger_misses_by_its_shortness(short_px):
    tips = contact.tips_at(finger(40), np.array([[80.0, 43]]))
    assert contact.fingertip_error(finger(40 + short_px), finger(40), tips) == pytest.approx(
        short_px / UNIT_PX
    )
    error = contact.contact_error(finger(40 + short_px), finger(40), THING)
    assert error == pytest.approx(short_px / UNIT_PX, abs=0.3)


def test_covering_the_object_is_an_error_even_with_the_right_contact():
    assert contact.contact_error(Outline(block(40) | block(20, 34, 50, 110)), finger(40), THING) > 5


def test_contact_where_the_true_robot_is_merely_hard_to_see_is_no_error():
    both = block(40) | block(40, 120, 52, 60)
    assert contact.contact_error(Outline(both), Outline(block(40), both), THING) == 0
    assert contact.contact_error(Outline(both), Outline(block(40)), THING) > 3


def test_no_robot_is_worst():
    tips = contact.likely_tips(finger(40), block(40))
    assert contact.fingertip_error(NOTHING, finger(40), tips) == contact.WORST
    assert contact.contact_error(NOTHING, finger(40), THING) == contact.WORST
    assert contact.point_error(NOTHING, np.array([[80.0, 43]])) == contact.WORST


def test_nothing_to_compare_with_gives_none():
    assert contact.contact_error(finger(40), finger(60), THING) is None
    assert contact.contact_error(finger(40), NOTHING, THING) is None
    assert contact.fingertip_error(finger(40), NOTHING, contact.likely_tips(NOTHING, block(40))) is None


def test_likely_tips_are_at_the_far_end_and_not_where_the_border_cuts():
    points = finger(40).points[contact.likely_tips(finger(40), block(40))]
    assert len(points)
    assert points[:, 1].max() < 43


def test_a_point_deep_inside_a_blob_is_no_fingertip():
    point = np.array([[80.5, 42.5]])
    assert contact.point_error(finger(40), point) == 0
    assert contact.point_error(finger(52), point) == pytest.approx(10 / UNIT_PX)
    assert contact.point_error(Outline(block(30, 120, 40, 120)), point) == pytest.approx(12 / UNIT_PX - 1)
