"""Requests that change the look of the whole picture: a style, the weather, a season, a time of day."""

from veredit.language.changes import Change
from veredit.language.patterns import Rule, either, listed, whole, within, without
from veredit.language.wording import with_article
from veredit.language.words import ALL, DEGREE, PICTURE

_MEDIA = either(listed("""
    watercolour watercolor painting sketch drawing cartoon anime manga comic illustration pixel_art
    pop_art line_art art artwork mosaic stained_glass origami claymation lego pixar disney ghibli van_gogh
    monet picasso impressionist impressionism cubist cubism cyberpunk steampunk vaporwave noir ukiyo-e
    vintage retro 3d_render polaroid cinematic graffiti charcoal caricature painted cartoonish
    photorealistic style old_photo old_photograph 8-bit minecraft woodcut"""))  # fmt: skip
_TIMES = either(listed("""
    night nighttime night_time night-time day daytime day_time daylight morning evening noon midnight dawn
    dusk sunset sunrise twilight golden_hour winter wintertime summer summertime spring springtime autumn
    fall snowy snowing rainy raining sunny foggy misty hazy cloudy overcast stormy wintry blizzard
    thunderstorm"""))  # fmt: skip
_WEATHER = r"(?:snow|rain|fog|mist|storm|haze|drizzle|hail|thunder|sunshine|snowfall)"
_SETTING = (
    rf"(?:the |{PICTURE}(?:'s)? )?(?:overall |art |artistic )?"
    r"(?:weather|season|time of (?:the )?(?:day|year)|time|style|mood|atmosphere|lighting|day|daytime"
    rf"|night)(?: (?:of|in) {ALL})?"
)
_AS_IF = (
    rf"^(?:(?:{DEGREE}|more|looks?|feel|seem|appear|like|as if|as though|it's|it is|it was|it were|be|taken"
    r"|shot|set|at|in|during"
    r"|on|as|to|into|with|using|resemble|have) )+"
)


_AS_CAPTIONED = {
    "rain": "rainy", "raining": "rainy", "snow": "snowy", "snowing": "snowy", "fog": "foggy", "mist": "misty",
    "fall": "autumn", "a watercolour": "a watercolour painting", "a watercolor": "a watercolor painting",
}  # fmt: skip


def _restyle(how: str) -> Change:
    how = without(_AS_IF, how)
    how = _AS_CAPTIONED.get(how, how)
    if within(r"^the style of", how):
        outcome = f"a picture in {how}"
    elif within(rf"\b(?:{_TIMES}|{_WEATHER})$", how) and not within(r"^an? ", how):
        outcome = with_article(f"{without('^the ', how)} scene")
    else:
        how = without(r"^(?:an?|the)\b", how)
        is_noun = within(
            r"\b(?:painting|sketch|drawing|cartoon|illustration|photo|photograph|picture|scene|day|night"
            r"|render|poster|mosaic|comic|book|evening|morning)\b",
            how,
        )
        outcome = with_article(how if is_noun else f"{how} picture")
    return Change("restyle", "", whole_picture=True, outcome=outcome)


def restyled(what: str, how: str) -> Change | None:
    """The request that `what` be `how`, if that is a new look for the whole picture."""
    if whole(_SETTING, what) and (what != "the time" or within(_TIMES, how)):
        return _restyle(how)
    if not whole(ALL, what):
        return None
    bare = without(_AS_IF, how)
    timed = whole(
        rf"(?:(?:an?|the) )?(?:[\w-]+,? ){{0,2}}"
        rf"(?:{_TIMES}(?: (?:scene|time|setting|landscape|outside|weather|season|photo|view))?)|{_WEATHER}"
        r"(?:ing)?(?: \w+ly| outside)?",
        bare,
    )
    drawn = within(
        rf"\b{_MEDIA}(?:$| (?:style|by|of|with|in|version|book|movie|film|photo|poster|look|scene"
        r"|character)|-style)",
        bare,
    )
    return _restyle(how) if timed or drawn else None


def _if_a_style(how: str) -> Change | None:
    return restyled("it", how)


RULES: tuple[Rule, ...] = (
    (
        rf"(?:apply|add|use|give {ALL}) (?P<how>.+?) (?:style|filter|aesthetic|vibe|feel|look)"
        rf"(?: (?:to|on|over) {ALL})?",
        _restyle,
    ),
    (rf"(?:apply|add|give {ALL}) (?P<how>.+?) effect(?: (?:to|on|over) {ALL})?", _if_a_style),
    (rf"(?:apply|use) (?P<how>the style of .+?)(?: to {ALL})?", _restyle),
    (rf"(?:\w+ )?(?:{ALL} )?(?:in|into|to|with|using) (?P<how>the style of .+|.+[ -]style)", _restyle),
    (
        r"(?:redraw|render|repaint|paint|draw|recreate|reimagine|restyle|styli[sz]e|show|depict|set"
        rf"|transfer) {ALL} (?P<how>(?:as|in|at|like|into|during) .+)",
        _if_a_style,
    ),
    (r"(?:(?:change|turn|convert|transform|switch) (?:from \w+ )?(?:to|into)) (?P<how>.+)", _if_a_style),
    (
        rf"(?:add|let there be) (?:some )?(?P<how>(?:heavy |light |thick |falling )?{_WEATHER})"
        rf"(?: (?:to|in) {ALL})?",
        _restyle,
    ),
    (rf"(?P<how>(?:[\w-]+ ){{0,2}}style|{_TIMES}|{_MEDIA})", _restyle),
    (rf"(?:generate|create|make|show|draw|give me) (?P<how>an? .+?) version(?: of {ALL})?", _restyle),
    (rf"(?:what|how) would {ALL} look (?P<how>.+)", _if_a_style),
    (rf"(?P<how>cartoon)i[fsz][ye](?: {ALL})?", _restyle),
    (
        rf"(?:colou?ri[sz]e|restore|enhance|retouch|relight)(?: and \w+)? {ALL}",
        lambda: Change("other", "", whole_picture=True),
    ),
)
