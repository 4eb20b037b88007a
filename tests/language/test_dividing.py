"""Where an instruction divides, in what order its steps go, and that each makes sense alone."""

import pytest

from veredit.language import alone, read


def steps(instruction):
    return "|".join(map(alone, read(instruction).changes))


@pytest.mark.parametrize(
    "frame",
    [
        "remove the {}",
        "add a {} to the shelf",
        "turn the {} into a kettle",
        "swap the {} for two figs",
        "make the {} bigger",
        "take the {} away",
        "the {} should be smaller",
    ],
)
@pytest.mark.parametrize(
    "name",
    [
        "red, white and blue flag",
        "green and yellow kite",
        "tall, thin and crooked vase",
        "mac and cheese",
        "leek and potato soup",
        "Barnes & Noble sign",
        "Laurel and Hardy mug",
        "Beauty and the Beast poster",
        "brush and comb set",
    ],
)
def test_a_name_is_whole_under_every_verb(frame, name):
    request = frame.format(name)
    assert steps(f"zoom in, {request} and add a fig") == f"zoom in|{request}|add a fig"


@pytest.mark.parametrize(
    "instruction",
    [
        "replace the desk and stool with a piano",
        "add a desk with a lamp and a pen on it",
        "add a boy in a green coat and a cap",
        "put a bowl of nuts and raisins on the desk",
        "erase the text at the top and bottom",
        "remove the cars in the foreground and the background",
        "add a path between the trees and the barn",
        "Between the mop and the rug, add a pail",
        "add a man and a woman shaking hands",
        "merge the pond and the river",
        "make everything but the mop and the rug grey",
        "make the shed two and a half times taller",
        "add a goat that jumps and smiles",
        "remove the jars, keeping only the tall one",
    ],
)
def test_a_division_that_would_leave_nonsense_is_not_made(instruction):
    assert steps(instruction) == instruction


@pytest.mark.parametrize(
    ("instruction", "wanted"),
    [
        ("remove Ann and Joe", "remove Ann|remove Joe"),
        ("remove the van and stop sign", "remove the van|remove the stop sign"),
        ("remove the orange and lemon", "remove the orange|remove the lemon"),
        ("blur the foreground and the background", "blur the foreground|blur the background"),
        ("swap the van and the bus for trams", "swap the van for trams|swap the bus for trams"),
        ("add a goat with a bell and a pig with spots", "add a goat with a bell|add a pig with spots"),
        ("blur the faces of the boy and the girl", "blur the faces of the boy|blur the faces of the girl"),
        ("change the van to a bus and the gate red", "change the van to a bus|change the gate to red"),
        ("give both girls hats and scarves", "give both girls hats|give both girls scarves"),
        ("put a bell on the goat, and a hat too", "put a bell on the goat|put a hat on the goat"),
        ("add moss on the roof and in the yard", "add moss on the roof|add moss in the yard"),
    ],
)
def test_what_only_resembles_a_name_divides(instruction, wanted):
    assert steps(instruction) == wanted


@pytest.mark.parametrize(
    "instruction",
    [
        "Before adding snow, remove the mop",
        "Prior to adding snow, remove the mop",
        "Having removed the mop, add snow",
        "Once the mop has been removed, add snow",
        "add snow once you've removed the mop",
        "add snow, but only after removing the mop",
        "add snow, but not until you have removed the mop",
        "Don't add snow until the mop is gone",
        "Last, add snow; first, remove the mop",
        "add snow. Before you do anything else, remove the mop",
        "remove the mop. After removing the mop, add snow",
        "Step one, remove the mop. Step two, add snow",
        "start with removing the mop, and as a last step add snow",
        "remove the mop. Last but not least, add snow",
    ],
)
def test_order_words_leave_orders_in_order(instruction):
    assert steps(instruction) == "remove the mop|add snow"


@pytest.mark.parametrize(
    ("instruction", "wanted"),
    [
        ("Before brightening it, remove the mop", "remove the mop|brighten the picture"),
        ("Before zooming in, add a fig and remove the mop", "add a fig|remove the mop|zoom in"),
        ("zoom in after removing the mop and adding a fig", "remove the mop|add a fig|zoom in"),
        ("move the van up after making it red", "make the van red|move the van up"),
        ("take off her hat and put it on the bed", "take off her hat|put a hat on the bed"),
        ("cut out the girl and put her on the bed", "cut out the girl|put the girl on the bed"),
        ("remove the man and his shadow", "remove the man|remove the man's shadow"),
        ("remove the goat, then make her smile", "remove the goat|make her smile"),
        ("add a pond and a goat beside it", "add a pond|add a goat beside the pond"),
        ("add a snowman and give him a pipe", "add a snowman|give the snowman a pipe"),
        ("add a fig and a jar, then shrink the former", "add a fig|add a jar|shrink the fig"),
        ("make the van red; the gate blue", "make the van red|make the gate blue"),
        ("give the boy red hair and the girl a hat", "give the boy red hair|give the girl a hat"),
        ("keep the van's colour and make it bigger", "make the van bigger"),
        ("give the boy a hat and the goat bells", "give the boy a hat|give the goat bells"),
        ("have the goat jump and the boy whistle", "have the goat jump|have the boy whistle"),
        ("While keeping the rug, add a fig", "add a fig"),
        ("add a jar and fill that with tea", "add a jar|fill the jar with tea"),
        ("make one van red and the other blue", "make one van red|make the other van blue"),
    ],
)
def test_each_step_is_an_order_that_names_its_thing(instruction, wanted):
    assert steps(instruction) == wanted


@pytest.mark.parametrize(
    "words",
    [
        ", keeping the rug and gate the same",
        ", being careful not to damage the rug or the gate",
        ", with the rug left untouched, though the gate should remain red",
        ". Leave my rug and gate as they are",
    ],
)
def test_a_keep_is_no_step(words):
    reading = read(f"remove the mop{words}")
    assert [change.text for change in reading.changes] == ["remove the mop"]
    assert [thing.name for thing in reading.keeps] == ["rug", "gate"]
