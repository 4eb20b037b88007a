import numpy as np
import pytest

from veredit.language.changes import Change, Place, Thing
from veredit.verify.pixels import compare, follow


def adjust(quality, sign=1, **fields):
    return Change("adjust", "", quality=quality, sign=sign, **fields)


def reframe(reframing, **fields):
    return Change("reframe", "", reframing=reframing, **fields)


# A request, a result that follows it, and one that does something else.
CASES = {
    "brighter": (adjust("brightness"), lambda s, p: s.levels(p * 1.25), lambda s, p: s.levels(p * 0.8)),
    "darker": (adjust("brightness", -1), lambda s, p: s.levels(p * 0.8), lambda s, p: s.levels(p * 0.98)),
    "contrast": (adjust("contrast"), lambda s, p: s.contrasted(p, 1.3), lambda s, p: s.contrasted(p, 0.7)),
    "vivid": (adjust("saturation"), lambda s, p: s.saturated(p, 1.4), lambda s, p: s.saturated(p, 0.6)),
    "grey": (adjust("greyscale"), lambda s, p: s.saturated(p, 0), lambda s, p: s.saturated(p, 0.4)),
    "warmer": (
        adjust("warmth"),
        lambda s, p: s.levels(p * (1.1, 1, 0.85)),
        lambda s, p: s.levels(p * (0.9, 1, 1.15)),
    ),
    "green": (
        adjust("tint", colour="green"),
        lambda s, p: s.levels(p * (1, 1.2, 1)),
        lambda s, p: s.levels(p * (1.2, 1, 1)),
    ),
    "sharper": (adjust("sharpness"), lambda s, p: s.sharpened(p, 1), lambda s, p: s.noisy(p, 15)),
    "softer": (adjust("sharpness", -1), lambda s, p: s.blurred(p, 2), lambda s, p: s.contrasted(p, 0.6)),
    "grain": (adjust("noise"), lambda s, p: s.noisy(p, 8), lambda s, p: s.saved(p, 85)),
    "zoom in": (reframe("zoom_in"), lambda s, p: s.view(p, 1.4), lambda s, p: s.view(p, 0.8)),
    "twice": (reframe("zoom_in", factor=2), lambda s, p: s.view(p, 2), lambda s, p: s.view(p, 1.15)),
    "zoom out": (reframe("zoom_out"), lambda s, p: s.view(p, 0.7), lambda s, p: s.view(p, 0.99)),
    "mirror": (reframe("mirror"), lambda s, p: p[:, ::-1], lambda s, p: p[::-1]),
    "upside down": (reframe("upside_down"), lambda s, p: p[::-1, ::-1], lambda s, p: p[:, ::-1]),
    "quarter turn": (reframe("rotate", factor=90), lambda s, p: np.rot90(p, -1), lambda s, p: np.rot90(p)),
    "left": (
        reframe("shift", place=Place(side_xy=(-1, None))),
        lambda s, p: s.view(p, shift_xy=(-50, 0)),
        lambda s, p: s.view(p, shift_xy=(50, 0)),
    ),
    "border": (reframe("border"), lambda s, p: s.framed(p, 15), lambda s, p: s.edit(p)),
    "upscale": (reframe("resample", sign=1), lambda s, p: s.scaled(p, 2), lambda s, p: s.scaled(p, 0.5)),
}


@pytest.mark.parametrize("name", CASES)
def test_only_the_change_that_was_asked_for_passes(source, spoil, name):
    change, right, wrong = CASES[name]
    assert follow(change, compare(source, right(spoil, source.rgb))).passed is True
    assert follow(change, compare(source, wrong(spoil, source.rgb))).passed is False
    untouched = follow(change, compare(source, source.rgb))
    assert (untouched.passed, untouched.hard) == (False, True)


def test_an_adjustment_of_one_thing_is_measured_on_it(astronaut, spoil):
    rgb, mask = astronaut.rgb, spoil.oval(astronaut.rgb)
    comparison = compare(astronaut, spoil.blend(rgb, rgb // 2, mask, 2))
    darken = adjust("brightness", -1, target=Thing("badge", "badge"))
    assert follow(darken, comparison, mask).passed
    assert follow(darken, comparison).passed
    assert not follow(darken, comparison, spoil.oval(rgb, (400, 100))).passed
    assert follow(darken, comparison, np.zeros_like(mask)).passed is None


def test_other_actions_are_refused(astronaut):
    with pytest.raises(ValueError, match="'add'"):
        follow(Change("add", "add a cat"), compare(astronaut, astronaut.rgb))
