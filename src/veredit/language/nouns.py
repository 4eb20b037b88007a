"""Word lists: kinds of thing, and singulars and plurals."""

from veredit.language.patterns import listed
from veredit.language.words import MATERIALS

PEOPLE = listed("""
    person man woman boy girl child kid baby lady guy gentleman player skier surfer rider driver chef
    worker bride groom toddler teenager mother father pedestrian tourist skater skateboarder snowboarder
    batter catcher umpire officer policeman soldier astronaut student teacher doctor cyclist male female
    model character subject human king queen grandmother grandfather grandma grandpa mum mom dad son
    daughter wife husband sister brother friend cop waiter dancer runner sailor farmer knight""")
ANIMALS = listed("""
    cat dog cow horse sheep bird bear elephant giraffe zebra puppy kitten monkey gorilla lion tiger rabbit
    pig goat deer duck fox panda animal owl parrot squirrel pony llama donkey wolf mouse rat hamster
    chicken penguin turtle frog camel lamb bull""")
CLOTHES = listed("""
    hat cap helmet crown tiara beanie hood headband bandana veil wig glasses sunglasses goggles eyeglasses
    spectacles mask shirt t-shirt tshirt blouse top sweater hoodie jacket coat vest suit tuxedo dress gown
    skirt kilt pants trousers jeans shorts leggings sock shoe boot sneaker sandal heel glove scarf tie
    bowtie belt bow bra lanyard leash harness necklace earring bracelet watch ring collar costume uniform
    outfit apron cape robe swimsuit bikini jersey backpack saddle makeup lipstick clothes clothing armor
    armour headphones wetsuit sombrero fedora""")
PARTS = listed("""
    hair head face eye ear nose mouth lip tooth tongue beard moustache mustache eyebrow cheek chin neck
    arm hand finger leg foot paw tail wing horn tusk trunk mane fur feather beak skin body shoulder back
    freckle wrinkle forehead jaw eyelash wrist knee chest tattoo bangs ponytail lid handle door window
    roof wheel tire tyre screen leaf petal branch""")
CONTAINERS = listed("""
    bowl cup mug glass vase basket box bag pot pan jar bottle tub bathtub sink cart bucket sky water sea
    ocean lake river pond pool field drink soup salad corner room kitchen garden yard park forest pen cage
    air aquarium drawer oven""")
SURFACES = listed("""
    table desk counter countertop shelf floor ground road street path sidewalk wall ceiling bed sofa couch
    bench plate tray rug carpet grass lawn beach court""")
SCENES = listed("""
    beach forest desert jungle city street mountain park meadow field space moon studio office stadium
    scene scenery environment skyline landscape garden ocean countryside island cave library kitchen""")
PORTIONS = listed("""
    pair couple bunch group flock herd pack swarm school crowd pile stack heap row line set patch piece slice
    bit lot lots plenty handful cluster number kind type sort variety dozen bouquet layer string scoop""")
"""Before "of", these leave the naming to what follows: "a slice of pizza"."""
MASSES = (MATERIALS - {"glass", "wooden", "iron"}) | listed("""
    water milk coffee tea juice wine beer soda soup sauce ketchup cheese butter cream bread rice pasta
    spaghetti meat beef bacon food fruit broccoli lettuce spinach corn popcorn chocolate candy sugar salt
    cereal sushi grass hay sand snow ice rain fog mist smoke steam fire lava mud dirt dust gravel moss
    foliage greenery ivy hair makeup lipstick jewelry jewellery furniture luggage baggage cutlery
    silverware equipment clothing armor armour trash garbage rubbish litter clutter graffiti text writing
    money traffic sunlight sunshine lightning skin acne confetti frosting icing paint art artwork
    wallpaper honey syrup toast stubble glitter lighting asphalt""")
PAIRS = listed("""
    glasses sunglasses eyeglasses spectacles goggles binoculars scissors pants trousers jeans shorts leggings
    pajamas pyjamas overalls clothes headphones stairs fries bangs""")
"""Plural in form, with no singular."""
ING_NOUNS = listed("""
    building painting drawing ceiling ring king wing string thing spring swing railing awning clothing
    icing frosting topping earring lightning lighting writing lettering duckling dumpling pudding wedding
    evening morning bedding flooring crossing setting stocking sibling seedling opening siding carving
    marking dressing filling seasoning viking sling""")

_IRREGULAR = {
    "person": "people", "man": "men", "woman": "women", "child": "children", "foot": "feet", "tooth": "teeth",
    "mouse": "mice", "goose": "geese", "ox": "oxen", "cactus": "cacti", "leaf": "leaves", "knife": "knives",
    "wolf": "wolves", "shelf": "shelves", "loaf": "loaves", "calf": "calves", "scarf": "scarves",
    "half": "halves", "hoof": "hooves", "elf": "elves", "wife": "wives", "bookshelf": "bookshelves",
    "tomato": "tomatoes", "potato": "potatoes", "mango": "mangoes", "hero": "heroes", "bus": "buses",
    "volcano": "volcanoes", "superhero": "superheroes", "flamingo": "flamingoes", "lens": "lenses",
    "policeman": "policemen", "snowman": "snowmen", "fireman": "firemen", "fisherman": "fishermen",
    "gentleman": "gentlemen", "octopus": "octopuses", "canvas": "canvases",
}  # fmt: skip
_SINGULAR_OF = {many: one for one, many in _IRREGULAR.items()} | {"busses": "bus", "cactuses": "cactus"}
_UNCHANGING = listed("sheep deer fish moose bison aircraft goldfish jellyfish")
_SINGULAR_IN_S = listed("lens canvas gas christmas series species atlas thermos rhinoceros news chaos paris")
_PLURAL_IN_IS_OR_US = listed("skis taxis kiwis bikinis menus emus tutus")
_ENDS_IN_E = listed("""
    cookie brownie hoodie movie smoothie pie tie bowtie necktie veggie beanie zombie selfie collie duckie
    birdie moustache mustache quiche""")


def singular(noun: str) -> str:
    """Of a noun that may be singular already. Only the last word changes."""
    front, space, word = noun.rpartition(" ")
    if word in _SINGULAR_OF:
        word = _SINGULAR_OF[word]
    elif noun.endswith(("wine glasses", "drinking glasses", "champagne glasses")):
        word = "glass"
    elif word[:-1] in _ENDS_IN_E or word in _PLURAL_IN_IS_OR_US:
        word = word[:-1]
    elif word in PAIRS or word in _SINGULAR_IN_S or word.endswith(("ss", "us", "is", "'s")) or len(word) < 3:
        pass
    elif word.endswith("ies"):
        word = word[:-3] + "y"
    elif word.endswith(("ches", "shes", "sses", "xes")):
        word = word[:-2]
    else:
        word = word.removesuffix("s")
    return front + space + word


def is_plural(noun: str) -> bool:
    return singular(noun) != noun or head(noun) in PAIRS


def plural(noun: str) -> str:
    """Of a noun that may be plural already."""
    front, space, word = noun.rpartition(" ")
    if is_plural(noun) or word in _UNCHANGING:
        return noun
    if word in _IRREGULAR:
        return front + space + _IRREGULAR[word]
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def head(noun: str) -> str:
    """The last word, which says what kind of thing it is."""
    return noun.rpartition(" ")[2]


def is_living(name: str) -> bool:
    """Whether a singular name is that of a person or an animal."""
    return head(name) in PEOPLE | ANIMALS and name != "hot dog"
