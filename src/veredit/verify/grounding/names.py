"""The words to ask a detector for a thing by. It answers to some far better than to their synonyms."""

from veredit.language import Thing, nouns

_ALSO = {
    "shirt": ("t-shirt",), "top": ("t-shirt",), "tshirt": ("t-shirt",), "blouse": ("t-shirt",),
    "jersey": ("t-shirt",), "pants": ("trousers", "jeans"), "trousers": ("pants", "jeans"),
    "swimsuit": ("swimwear",), "jacket": ("coat",), "coat": ("jacket",), "bike": ("bicycle", "motorcycle"),
    "ship": ("boat",), "plane": ("airplane",), "aeroplane": ("airplane",), "sofa": ("couch",),
    "tv": ("television",), "tyre": ("tire",), "picture": ("picture frame",), "painting": ("picture frame",),
    "vehicle": ("car", "truck", "bus"), "animal": ("dog", "cat", "bird", "horse", "cow", "sheep"),
}  # fmt: skip
_OF_A_FACE = ("eye", "ear", "nose", "mouth")


def names_for(thing: Thing) -> set[str]:
    names = {thing.name, thing.phrase, *_ALSO.get(thing.name, ())}
    if thing.name in _OF_A_FACE:
        names |= {f"{owner} {thing.name}" for owner in ("human", "dog's", "cat's")}
    return names


def is_on_a_person(thing: Thing) -> bool:
    return nouns.head(thing.name) in {*nouns.CLOTHES, "hair", "beard"}
