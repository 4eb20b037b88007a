"""CoIE's nine attributes. Their values and wordings are ours: the paper's are not public."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Literal, get_args

Attribute = Literal["anime", "gender", "age", "hair", "expression", "skin", "glasses", "eyes", "beard"]
ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)


@dataclass(frozen=True)
class Trait:
    """A value that an attribute can be given."""

    attribute: Attribute
    name: str
    wordings: tuple[str, ...]
    """Each asks for it alone, and none assumes a gender."""
    looks: str
    """For a caption. It goes before "person" if it ends in a space, and otherwise after "with"."""
    needs: tuple[str, ...] = ()
    """Labels that a face must be known to have. See `Face.labels`."""
    unless: tuple[str, ...] = ()
    """Labels that rule it out."""
    clashes: tuple[str, ...] = ()
    """Traits and attributes that it would hide, undo or give for free."""
    colour: str | None = None
    """One of `language.colours.NAMES`."""

    def suits(self, labels: Set[str]) -> bool:
        """Whether a face lacks it, as far as its labels tell."""
        return labels >= set(self.needs) and labels.isdisjoint(self.unless)

    def goes_with(self, other: "Trait") -> bool:
        return self.attribute != other.attribute and not any(
            {second.name, second.attribute} & set(first.clashes)
            for first, second in ((self, other), (other, self))
        )


def _hair(colour: str, shade: str, *unless: str) -> Trait:
    wordings = ("make the hair {}", "dye the hair {}", "change the hair colour to {}", "turn the hair {}")
    name = f"{colour} hair"
    asked = tuple(it.format(shade) for it in wordings)
    return Trait("hair", name, asked, f"{shade} hair", unless=("Bald", "Wearing_Hat", *unless), colour=colour)


def _eyes(colour: str, shade: str) -> Trait:
    asked = (f"make the eyes {shade}", f"change the eye colour to {shade}")
    return Trait("eyes", f"{colour} eyes", asked, f"{shade} eyes", unless=("Eyeglasses",), colour=colour)


def _added(attribute: Attribute, name: str, thing: str, *unless: str, clashes: tuple[str, ...] = ()) -> Trait:
    wordings = (f"add {thing}", f"give the person {thing}", f"add {thing} to the face")
    return Trait(attribute, name, wordings, thing, unless=unless, clashes=clashes)


def _to_look(words: str) -> tuple[str, ...]:
    return f"make the person look {words}", f"make the face look {words}"


TRAITS: tuple[Trait, ...] = (
    Trait(
        "anime",
        "anime",
        ("redraw the picture in anime style", "apply an anime style"),
        "",
    ),
    Trait(
        "gender", "masculine", _to_look("more masculine"), "masculine ", needs=("Female",), clashes=("beard",)
    ),
    Trait("gender", "feminine", _to_look("more feminine"), "feminine ", needs=("Male",), clashes=("beard",)),
    Trait("age", "older", _to_look("much older"), "elderly ", unless=("Old",), clashes=("hair",)),
    Trait("age", "younger", _to_look("much younger"), "young ", needs=("Old",), clashes=("hair", "beard")),
    _hair("blond", "blond", "Blond_Hair"),
    _hair("grey", "grey", "Gray_Hair"),
    _hair("red", "bright red"),
    _hair("blue", "blue"),
    _hair("pink", "pink"),
    _hair("green", "green"),
    Trait(
        "expression",
        "smile",
        ("make the person smile", "give the person a smile"),
        "smiling ",
        unless=("Smiling",),
    ),
    Trait("expression", "serious", _to_look("serious"), "serious ", needs=("Smiling",)),
    _added("skin", "freckles", "freckles", "Freckles"),
    Trait(
        "skin",
        "rosy cheeks",
        ("give the person rosy cheeks", "make the cheeks rosy", "add a rosy blush to the cheeks"),
        "rosy cheeks",
        unless=("Rosy_Cheeks",),
    ),
    _added("glasses", "eyeglasses", "glasses", "Eyeglasses"),
    _added("glasses", "sunglasses", "sunglasses", "Eyeglasses", clashes=("eyes",)),
    Trait(
        "glasses",
        "no glasses",
        ("remove the glasses", "take off the glasses"),
        "no glasses",
        needs=("Eyeglasses",),
    ),
    _eyes("blue", "bright blue"),
    _eyes("green", "bright green"),
    _eyes("purple", "violet"),
    _added("beard", "full beard", "a full beard", "Beard", "Female"),
    _added("beard", "moustache", "a thick moustache", "Beard", "Mustache", "Female"),
    Trait(
        "beard",
        "no beard",
        ("remove the beard", "shave off the beard"),
        "a clean-shaven face",
        needs=("Beard",),
    ),
)
BY_NAME = {trait.name: trait for trait in TRAITS}
LABELS = frozenset(label for trait in TRAITS for label in (*trait.needs, *trait.unless))
"""Those that decide what a face may be asked."""


def caption(traits: tuple[Trait, ...]) -> str:
    """Of a face that has them all.

    >>> caption((BY_NAME["older"], BY_NAME["eyeglasses"], BY_NAME["freckles"]))
    'a photo of an elderly person with glasses and freckles'
    """
    kind = "an anime drawing" if any(it.attribute == "anime" for it in traits) else "a photo"
    person = "".join(it.looks for it in traits if it.looks.endswith(" ")) + "person"
    *others, last = [it.looks for it in traits if it.looks and not it.looks.endswith(" ")] or [""]
    worn = f" with {', '.join(others)} and {last}" if others else last and f" with {last}"
    return f"{kind} of {'an' if person[0] in 'aeiou' else 'a'} {person}{worn}"
