"""One request at a time: which action it is, and what fills its fields."""

import pytest

from veredit.language import colours, definite, indefinite, place_words, read


def only(instruction):
    (change,) = read(instruction).changes
    return change


def said(words, part):
    return words(part) if part else None


@pytest.mark.parametrize(
    ("instruction", "new", "place"),
    [
        ("add an orange", "an orange", None),
        ("Could we put a kettle beside the stove?", "a kettle", "near the stove"),
        ("let there be some ducks in the pond", "some ducks", "in the pond"),
        ("What if the goat was wearing a bonnet?", "a bonnet", "on the goat"),
        ("have the chef hold a ladle", "a ladle", "near the chef"),
        ("give her a scarf", "a scarf", "on the person"),
        ("let the jug contain milk", "milk", "in the jug"),
        ("it should be a teapot on the tray", "a teapot", "on the tray"),
        ("let a heron stand by the boat", "a heron", "near the boat"),
        ("put lamp on desk", "a lamp", "on the desk"),
        ("add two more stools", "two stools", None),
        ("In the upper right corner, add a kite", "a kite", "in the top right corner"),
        ("add a van in the background", "a van", "in the background"),
        ("hang a clock between the door and the shelf", "a clock", "between the door and the shelf"),
        ("add a tall, green, shiny vase left of the tv", "a tall green shiny vase", "to the left of the tv"),
        ("add a fern and put it under the window", "a fern", "below the window"),
        ("She needs a necklace", "a necklace", "on the person"),
        ("the fox should have a twig in its mouth", "a twig", "in the fox's mouth"),
    ],
)
def test_additions(instruction, new, place):
    change = only(instruction)
    assert (change.action, indefinite(change.new), said(place_words, change.place)) == ("add", new, place)


@pytest.mark.parametrize(
    ("instruction", "target"),
    [
        ("get rid of the ladder", "the ladder"),
        ("remvoe teh ladder", "the ladder"),
        ("remove the all street lamps", "the street lamps"),
        ("take away the dogs collar", "the dog's collar"),
        ("remove the selected mug", "the mug"),
        ("take the cap off the boy", "the boy's cap"),
        ("erase the mug on the right", "the right mug"),
        ("delete the mug that is on the shelf", "the mug on the shelf"),
        ("remove the third mug from the left", "the third mug from the left"),
        ("remove the lady in the green coat", "the lady in the green coat"),
        ("there shouldn't be any boats", "the boats"),
        ("the girl should not be wearing a helmet", "the girl's helmet"),
        ("make the bin disappear", "the bin"),
        ("I don't want the pole in the photo", "the pole"),
        ("Remove the crow, making the number of crows 2", "the crow"),
    ],
)
def test_removals(instruction, target):
    change = only(instruction)
    assert (change.action, definite(change.target)) == ("remove", target)


@pytest.mark.parametrize(
    ("instruction", "target", "new"),
    [
        ("swap the pear for a peach", "pear", "peach"),
        ("swap the pear for a rubber duck", "pear", "rubber duck"),
        ("substitute a peach for the pear", "pear", "peach"),
        ("make the pear an orange", "pear", "orange"),
        ("make it a waffle instead of the toast", "toast", "waffle"),
        ("let it be a steam engine", None, "steam engine"),
        ("let the fence be made of bamboo", "fence", "bamboo fence"),
        ("replace the stool with a taller one", "stool", "taller stool"),
        ("remove the pear and put a lime in its place", "pear", "lime"),
        ("change the stool next to the bar to a barrel", "stool", "barrel"),
        ("The wand turned into a snake", "wand", "snake"),
    ],
)
def test_replacements(instruction, target, new):
    change = only(instruction)
    assert (change.action, change.target and change.target.name, change.new.phrase) == (
        "replace",
        target,
        new,
    )


@pytest.mark.parametrize(
    ("instruction", "target", "colour"),
    [
        ("make the tractor orange", "the tractor", "orange"),
        ("turn the orange green", "the orange", "green"),
        ("make the traffic light red", "the traffic light", "red"),
        ("let the trash can be navy", "the trash can", "blue"),
        ("change the colour of the left boot from red to dark green", "the left boot", "green"),
        ("change the hair color of the boy to blonde", "the boy's hair", "blond"),
        ("give the cat green eyes", "the cat's eyes", "green"),
        ("replace the red tent with a gray one", "the red tent", "grey"),
        ("change the colour of the tent", "the tent", None),
    ],
)
def test_recolourings(instruction, target, colour):
    change = only(instruction)
    assert (change.action, definite(change.target), change.colour) == ("recolour", target, colour)


@pytest.mark.parametrize(
    ("instruction", "target", "place"),
    [
        ("move the jar to the right of the tin", "the jar", "to the right of the tin"),
        ("move the jar to the bottom left corner", "the jar", "in the bottom left corner"),
        ("nudge the jar up a bit", "the jar", "further up"),
        ("move the jar on the sill slightly to the left", "the jar on the sill", "further to the left"),
        ("put the jar on the shelf", "the jar", "on the shelf"),
        ("move the jar from the sill to the middle of the image", "the jar", "in the middle"),
        ("move the picture on the wall higher", "the picture on the wall", "further up"),
    ],
)
def test_moves(instruction, target, place):
    change = only(instruction)
    assert (change.action, definite(change.target), place_words(change.place)) == ("move", target, place)


@pytest.mark.parametrize(
    ("instruction", "action", "fields"),
    [
        ("Could it be four eggs?", "count", {"count": 4}),
        ("reduce the number of eggs from 6 to 2", "count", {"count": 2}),
        ("fewer eggs", "count", {"count": None, "sign": -1}),
        ("make the egg twice as big", "resize", {"sign": 1, "factor": 2}),
        ("shrink the egg by 25%", "resize", {"sign": -1, "factor": 0.75}),
        ("scale the egg to 50%", "resize", {"sign": -1, "factor": 0.5}),
        ("the backdrop should be a glacier", "background", {"outcome": "a glacier"}),
        ("put the horse in a desert", "background", {"outcome": "a desert"}),
        ("make the background teal", "background", {"colour": "teal"}),
        ("lighten it a little", "adjust", {"quality": "brightness", "sign": 1, "whole_picture": True}),
        ("darken the lawn", "adjust", {"quality": "brightness", "sign": -1, "whole_picture": False}),
        ("make the photo less blurry", "adjust", {"quality": "sharpness", "sign": 1}),
        ("turn down the contrast", "adjust", {"quality": "contrast", "sign": -1}),
        ("make the van black and white", "adjust", {"quality": "greyscale", "whole_picture": False}),
        ("put the mug on a white background", "background", {"colour": "white"}),
        ("scale the egg by 2", "resize", {"sign": 1, "factor": 2}),
        ("turn this black and white", "adjust", {"quality": "greyscale"}),
        ("add a green tint", "adjust", {"quality": "tint", "colour": "green"}),
        ("zoom out 2x", "reframe", {"reframing": "zoom_out", "factor": 2}),
        ("crop it to a square", "reframe", {"reframing": "zoom_in"}),
        ("flip the photo vertically", "reframe", {"reframing": "upside_down"}),
        ("rotate it 90 degrees anticlockwise", "reframe", {"reframing": "rotate", "factor": -90}),
        ("add a thin black border", "reframe", {"reframing": "border"}),
        ("let it be dusk", "restyle", {"whole_picture": True, "outcome": "a dusk scene"}),
        ("turn the photo into a pencil sketch", "restyle", {"outcome": "a pencil sketch"}),
        ('make the banner read "Tea, cake and more."', "text", {"says": "Tea, cake and more."}),
        ("change the poster to say SOLD", "text", {"says": "SOLD"}),
        ("add a 10 to the shirt", "text", {"says": "10"}),
    ],
)
def test_the_other_actions(instruction, action, fields):
    change = only(instruction)
    assert (change.action, {name: getattr(change, name) for name in fields}) == (action, fields)


@pytest.mark.parametrize(
    ("instruction", "target", "outcome"),
    [
        ("make the llama yawn", "the llama", "a yawning llama"),
        ("let the owl have its eyes closed", "the owl's eyes", "an owl with closed eyes"),
        ("the bowl should be empty", "the bowl", "an empty bowl"),
        ("let the man read a book", "the man", "a man reading a book"),
        ("let the elephant spray water", "the elephant", "an elephant spraying water"),
        ("give the pony a long tail", "the pony's tail", "a pony with a long tail"),
        ("make the pony black and white", "the pony", "a black and white pony"),
        ("flip the bucket upside down", "the bucket", ""),
        ("swap the fork and the knife", "the fork", ""),
        ("remove everything except the pony", None, ""),
        ("do not add a saddle", None, ""),
        ("Place un chapeau sur le chat", None, ""),
        ("Entferne den Hund", None, ""),
        ("把猫换成狗", None, ""),
    ],
)
def test_what_cannot_be_measured_is_other(instruction, target, outcome):
    change = only(instruction)
    assert (change.action, said(definite, change.target), change.outcome) == ("other", target, outcome)


@pytest.mark.parametrize(
    ("words", "name", "colour", "count", "plural"),
    [
        ("the children", "child", None, None, True),
        ("one of the geese", "goose", None, 1, False),
        ("both knives", "knife", None, 2, True),
        ("the small crimson fire truck", "fire truck", "red", None, False),
        ("the chocolate cake", "chocolate cake", None, None, False),
        ("the hot dog", "hot dog", None, None, False),
        ("the sunglasses", "sunglasses", None, None, True),
        ("the bus", "bus", None, None, False),
        ("the bunch of grapes", "grape", None, None, True),
        ("the mug of tea", "mug", None, None, False),
    ],
)
def test_things(words, name, colour, count, plural):
    thing = only(f"remove {words}").target
    assert (thing.name, thing.colour, thing.count, thing.plural) == (name, colour, count, plural)


def test_every_colour_word_is_read_as_its_basic_term():
    assert set(colours.BASIC.values()) == set(colours.NAMES)
    for word, name in colours.BASIC.items():
        assert only(f"paint the gate {word}").colour == name, word


@pytest.mark.parametrize(
    ("instruction", "action", "target"),
    [
        ("remove the masked area", "remove", None),
        ("erase what is in the mask", "remove", None),
        ("make the selected object blue", "recolour", None),
        ("blur the selection", "adjust", None),
        ("make this bigger", "resize", None),
        ("add this", "add", None),
        ("put the object from the reference image on the table", "add", None),
        ("replace the cup with the reference", "replace", "the cup"),
        ("use this as the background", "background", "the background"),
    ],
)
def test_a_mask_or_a_reference_is_no_thing_to_look_for(instruction, action, target):
    change = only(instruction)
    assert (change.action, said(definite, change.target), change.new) == (action, target, None)
    assert not change.whole_picture


@pytest.mark.parametrize(
    ("instruction", "original", "place"),
    [
        ("duplicate the cup on the tray", "the cup on the tray", None),
        ("copy the cup to the right", "the cup", "further to the right"),
        ("duplicate the left cup and put it on the shelf", "the left cup", "on the shelf"),
    ],
)
def test_a_copy_knows_its_original(instruction, original, place):
    change = only(instruction)
    assert (change.action, change.new.name) == ("add", "cup")
    assert (definite(change.original), said(place_words, change.place)) == (original, place)


def test_everything_but_a_thing_is_the_background_behind_it():
    change = only("make everything black and white except the rose")
    assert (change.quality, definite(change.target)) == ("greyscale", "the background behind the rose")
