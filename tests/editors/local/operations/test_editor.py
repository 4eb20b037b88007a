import numpy as np
import pytest

from veredit.editors.base import FinalEditError, Task

TILE = np.full((6, 6, 4), (200, 30, 30, 255), np.uint8)


@pytest.mark.parametrize(
    ("instruction", "words"),
    [
        ("add a dog", "--reference"),
        ("replace the cup with a vase", "--reference"),
        ("change the background to a beach", "--reference"),
        ("make the cow smile", "draws nothing new"),
        ("make it a watercolour", "draws nothing new"),
        ("zoom out", "outside the picture"),
        ("crop it to a square", "size"),
        ("rotate it 90 degrees", "size"),
        ("make the man's nose bigger", "a part of one"),
        ("make the cup 50 times bigger", "not 50"),
        ("add 40 more cups", "at most 12"),
    ],
)
def test_it_declines_what_it_cannot_do_and_says_why(editor, lawn, instruction, words):
    task = Task(lawn().rgb, instruction)
    assert words in editor.declines(task)
    with pytest.raises(FinalEditError, match=words):
        editor.edit(task)


def test_with_a_reference_this_thing_is_brought_and_not_moved(edit, lawn):
    scene = lawn()
    assert len(scene.discs(edit(scene.rgb, "put this tile on the right", references=(TILE,)).rgb)) == 2


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (9, 7), (8, 200)])
@pytest.mark.parametrize(
    "instruction",
    [
        "brighten it",
        "blur the background",
        "remove the background",
        "move it right",
        "make it bigger",
        "duplicate it",
        "add this",
        "zoom in",
    ],
)
def test_a_tiny_picture_is_edited_or_refused_in_words(edit, shape, instruction):
    rgb = np.random.default_rng(0).integers(0, 200, (*shape, 3), np.uint8)
    mask = np.zeros(shape, bool)
    mask[shape[0] // 3 : shape[0] // 2 + 1, shape[1] // 3 : shape[1] // 2 + 1] = True
    source = rgb.copy()
    try:
        draft = edit(rgb, instruction, mask=mask, references=(TILE,))
    except FinalEditError:
        assert rgb.size < 20  # only the two smallest leave no room
    else:
        assert np.array_equal(draft.mask, (draft.rgb != source).any(axis=2))
        assert draft.mask.any()
    assert np.array_equal(rgb, source)
