import random

import pytest

from veredit.stats import Entry, count

NOUNS = """
    cat dog hat tree flower car bird lamp ball chair table window horse umbrella motorcycle cake bottle boat
    sign fence cup book clock vase kite bench mirror pillow rug towel plate spoon apple banana pizza truck
    penguin zebra giraffe elephant balloon candle basket ladder bucket helmet scarf glove shoe mountain cloud
    bridge tower fountain statue"""
VERBS = """
    add remove move erase delete enlarge shrink blur open close lift clean fold hide cut wrap tilt rotate
    stretch polish melt bend trim"""
ODD = [
    "add a " + "w" * 300,
    "supercalifragilisticexpialidociousify the dog",
    "remove the 고양이고양이고양이고양이고양이",
    "Удали широкополую шляпу",
    "أضف قبعة للكلب",
    "add a café",
]


@pytest.fixture(scope="session")
def samples():
    """Figures by name. In `many`, a few words are common and most are rare, as in real instructions."""
    chance = random.Random(0)

    def drawn(words):
        return chance.choices(words.split(), [1 / rank for rank, _ in enumerate(words.split(), 1)], k=5000)

    many = [
        Entry(
            f"{verb} the {noun}", None, number % 30 == 0, number % 3 == 0, (number, 1500), f"set {number % 9}"
        )
        for number, (verb, noun) in enumerate(zip(drawn(VERBS), drawn(NOUNS), strict=True))
    ]
    odd = [Entry(it, source=it) for it in ODD]
    return {"one": count([Entry("add a hat")]), "odd": count(odd), "many": count(many)}
