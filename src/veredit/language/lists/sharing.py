"""Words that the entries of a list say once and all need."""

from itertools import pairwise

from veredit.language import nouns
from veredit.language.lists.items import SIDE, Item, Kind
from veredit.language.patterns import opening, whole
from veredit.language.wording import with_article
from veredit.language.words import DETERMINERS, is_adjective

_ASPECT = r"(?:brightness|contrast|saturation|sharpness|colou?r|size|shape)"


def share(items: list[Item], kind: Kind, stands_apart: bool) -> None:
    """`stands_apart` says that an "it" at the end may be an entry: "a pond and a willow beside it"."""
    _share_tails(items[:-1] if stands_apart and _points_back(items) else items, kind)
    _share_nouns(items)
    _share_articles(items)


def _points_back(items: list[Item]) -> bool:
    place = whole(r"(.+) (?:it|them|him|her)", items[-1].tail)
    if not place or len(items) < 2 or any(item.tail for item in items[:-1]):
        return False
    if place[1].lower() in ("on", "onto", "in", "into", "inside"):
        return nouns.singular(nouns.head(items[-2].thing.lower())) in nouns.SURFACES | nouns.CONTAINERS
    return place[1].lower() not in ("to", "from", "off", "for")


def _share_tails(items: list[Item], kind: Kind) -> None:
    """Hands a tail back to the items that have none, unless it only tells which thing is meant."""
    tail = ""
    for item in reversed(items):
        if item.tail:
            tells_which = (
                kind == "placed"
                and opening("the ", item.thing)
                and not opening("from|to|off|onto|into", item.tail)
            )
            tail = "" if tells_which else item.tail
        item.tail = item.tail or tail


def _share_nouns(items: list[Item]) -> None:
    """As in "the left and right cups" and "the size and colour of the cup"."""
    for item, following in pairwise(items):
        if whole(rf"(?:the|his|her|its) {SIDE}", item.thing) and (
            other := whole(rf"((?:the )?{SIDE}) (.+)", following.thing)
        ):
            item.thing += f" {nouns.singular(other[2])}"
            following.thing = f"{other[1]} {nouns.singular(other[2])}"
        elif (
            (described := whole(r"(?:an?|the) (\w+)", item.thing))
            and is_adjective(described[1].lower())
            and (other := whole(r"(?:an?|the) (\w+) (.+)", following.thing))
            and is_adjective(other[1].lower())
            and described[1] not in ("orange", "light")
        ):
            item.thing += f" {other[2]}"
    if whose := whole(rf"(?:the )?{_ASPECT}( of .+)", items[-1].thing):
        for item in items[:-1]:
            item.thing += whose[1] if whole(rf"(?:the )?{_ASPECT}", item.thing) else ""


def _share_articles(items: list[Item]) -> None:
    if article := opening(r"(?:the|his|her|its|their) (?:\w+'s )?", items[0].thing):
        for item in items[1:]:
            if item.thing.lower().partition(" ")[0] not in DETERMINERS | {"it", "them", "him"}:
                item.thing = article[0] + item.thing
    elif opening("an? ", items[0].thing):
        for item in items[1:]:
            noun = item.thing.lower()
            if not (" " in noun or nouns.is_plural(noun) or noun in nouns.MASSES | DETERMINERS):
                item.thing = with_article(item.thing)
