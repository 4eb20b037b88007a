import pytest

from veredit.studio.tiers.hints import hints


@pytest.mark.parametrize(
    ("instruction", "description", "words"),
    [
        ("Remove dog from the sofa", None, "lack an article: “Remove dog”"),
        ("Replace the cat with horse.", None, "lack an article: “with horse”"),
        ("Add a apple", None, "a and an: “a apple”"),
        ("Add a pear", "An yellow pear", "description mixes up"),
        ("Move the the cup", None, "repeats a word: “the the”"),
        ("Add a pear", "Add a pear", "gives an order"),
    ],
)
def test_slips_are_named(instruction, description, words):
    (hint,) = hints(instruction, description)
    assert words in hint


@pytest.mark.parametrize(
    "text",
    [
        "Add dog food to the bowl",
        "Add snow on the roof, and remove sunglasses",
        "Replace the beef with chicken",
        "Add a unicorn, a one-eyed cat, an hour glass, an SUV and a European flag",
        "Make the letter A orange",
        'Write "a apple the the" on the sign',
        "Add an x-ray",
    ],
)
def test_sound_text_gets_none(text):
    assert hints(text, "A change of light on the wall") == []
