"""Colour words, and the basic term that each comes down to."""

from veredit.language.patterns import either, listed, whole, within

_SHADES = {
    "red": "reddish crimson scarlet maroon burgundy ruby vermilion cherry_red blood_red wine_red brick_red",
    "orange": "orangish amber tangerine apricot ginger rust",
    "yellow": "yellowish mustard lemon canary lemon_yellow",
    "green": "greenish lime olive emerald mint jade sage chartreuse forest_green army_green sea_green",
    "blue": "bluish blueish navy azure cobalt sapphire indigo cerulean sky_blue baby_blue royal_blue "
    "midnight_blue powder_blue ice_blue ocean_blue",
    "purple": "purplish violet lavender lilac mauve plum",
    "pink": "pinkish magenta fuchsia rose salmon coral peach hot_pink baby_pink rose_gold",
    "brown": "brownish chocolate bronze copper chestnut auburn brunette hazel caramel",
    "black": "ebony jet_black pitch_black",
    "white": "whitish ivory off-white off_white snow_white",
    "grey": "gray greyish grayish charcoal slate",
    "teal": "turquoise cyan aqua aquamarine blue-green",
    "gold": "golden",
    "silver": "silvery",
    "beige": "tan cream khaki taupe",
    "blond": "blonde platinum_blonde platinum_blond",
}

NAMES: tuple[str, ...] = tuple(_SHADES)
"""The basic terms that a `Change` or a `Thing` may carry."""

BASIC: dict[str, str] = {word: name for name, shades in _SHADES.items() for word in (name, *listed(shades))}
"""The basic term of every colour word."""

ALSO_THINGS = listed("""
    lemon lime olive mint sage plum rose salmon coral peach chocolate chestnut caramel cream mustard ginger
    canary tangerine apricot rust slate charcoal lavender lilac ruby emerald sapphire copper bronze""")
"""Before a noun these seldom give its colour: "lemon tree", "chocolate cake"."""

TONES = listed("""
    dark light bright pale deep vivid vibrant neon pastel soft rich dull matte metallic glossy solid pure
    all completely entirely fully totally more very warm cool electric burnt darker lighter brighter""")

_WORD = either(BASIC)
COLOUR = rf"(?:{either(TONES)}[ -]){{0,3}}(?:{_WORD}[ -])?{_WORD}(?:[ -]colou?r(?:ed)?)?"
"""A pattern for one colour: "red", "dark olive green", "cream-coloured"."""

_STATED = (
    rf"(?:(?:in|an?|the|of) ){{0,2}}(?:(?:\w+ )?(?:shade|tone|hue) of |colou?r (?:of )?)?(?P<colour>{COLOUR})"
    r"(?: (?:in colou?r|shade|tone|hue|paint))?"
)


def basic(words: str) -> str | None:
    """The basic term for words that state one colour and nothing else: "a dark shade of navy" is blue."""
    match = whole(_STATED, words.strip())
    last = match and within(rf"\b({_WORD})(?:[ -]colou?r(?:ed)?)?$", match["colour"])
    return BASIC.get(last[1].lower()) if last else None


def are_several(words: str) -> bool:
    """Whether the words are a list of colours: "red, white and blue"."""
    return whole(rf"{COLOUR}(?:(?:,? and |, | & |/| or ){COLOUR})+", words) is not None
