"""What the judge marks in each of ImgEdit's nine types of edit. The words are ours."""

from veredit.bench.judged.forms import Form

_BLEND = (
    "how well the changed part belongs to the picture. 1: it is wrecked. 3: an edge, a blur or a clash of "
    "colour or grain gives it away. 5: it cannot be picked out."
)
_SCENE = (
    "whether the scene still holds together. 1: things float or cut through each other, or the rest is "
    "ruined. 3: a shadow, a contact or a size is a little off, or the rest has drifted. 5: light and "
    "geometry are right, and the rest is as it was."
)


def _form(asked_for: str, adherence: str, quality: str = _BLEND, preservation: str = _SCENE) -> Form:
    return Form(
        f"An editor was given the source and a request {asked_for}, and made the result. Use 2 and 4 for "
        "what lies between the marks described. If the pictures are alike, adherence is 1.",
        {"adherence": adherence, "quality": quality, "preservation": preservation},
        1,
        5,
    )


RUBRICS = {
    "add": _form(
        "to add something",
        "whether it is there. 1: nothing recognisable was added. 3: it is the right kind of thing, in the "
        "wrong place, number, size or colour. 5: it fits every word of the request.",
    ),
    "adjust": _form(
        "to change how something looks, such as its colour or material",
        "whether that look changed. 1: it did not, or another thing's did. 3: the right thing changed, but "
        "only in part, not quite as asked, or along with others. 5: just that thing has just that look, and "
        "has kept its shape.",
    ),
    "extract": _form(
        "to cut something out and show it alone on white",
        "whether the right thing stands alone. 1: it is another thing, or the scene is still there. 3: a "
        "piece is lost, or something came with it. 5: it is whole, and there is nothing else.",
        "how good the cut is. 1: large scraps or holes, or a ground that is not white. 3: a soft or fringed "
        "outline. 5: an exact outline on even white.",
        "whether it is the very thing in the source. 1: it is deformed or redrawn. 3: its colours or fine "
        "detail have suffered. 5: it is unchanged.",
    ),
    "replace": _form(
        "to put one thing in another's place",
        "whether the swap was made. 1: the old thing is still there, or the wrong one went. 3: the new thing "
        "is there, but with traces of the old, or wrong in number or place. 5: the old is gone, and the new "
        "fits every word of the request.",
    ),
    "remove": _form(
        "to take something out",
        "whether it is gone. 1: it is still there. 2: something else took its place. 3: bits of it are left, "
        "or other things went with it. 5: all of it is gone, and nothing else is.",
    ),
    "background": _form(
        "to change the background",
        "whether the new setting is there. 1: it is not, or the subject went with the old one. 3: it is "
        "there in part, or not quite as described. 5: it is as described, round an untouched subject.",
        "how well subject and setting meet. 1: they are torn or smeared. 3: a halo or a change in sharpness "
        "shows the join. 5: no join shows.",
        "whether they make one scene. 1: the horizon, the scale or the light contradicts the subject. 3: "
        "they disagree a little. 5: the subject might have been photographed there.",
    ),
    "style": _form(
        "to redo the picture in a style",
        "whether it has that style. 1: it has not. 3: the style can be recognised, but is weak or uneven. "
        "5: all of the picture has its colours, marks and textures.",
        "how well it is drawn. 1: noise or blur spoils it. 3: it is rough in places. 5: it is finished work.",
        "whether it shows the same scene. 1: the scene is lost. 3: the layout is there, with things bent or "
        "left out. 5: every thing is in its place.",
    ),
    "compose": _form(
        "for several changes at once",
        "whether all were made. 1: none was. 2: only one was. 3: each was tried, but one is wrong or "
        "unfinished. 5: each is just as asked, and nothing else changed.",
    ),
    "action": _form(
        "to change someone's pose, movement or expression",
        "whether they do it. 1: they do not. 3: they do roughly that, but on the wrong side, or too much or "
        "too little. 5: they do just that.",
        "whether the body is sound. 1: limbs are broken, missing or doubled. 3: a joint or a proportion is "
        "odd. 5: anatomy and light are faultless.",
        "whether it is the same individual. 1: it is someone else. 3: the face, hair or clothes have "
        "drifted. 5: all are as they were.",
    ),
}
