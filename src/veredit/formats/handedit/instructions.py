"""The instruction for a record that has none. A model wrote the looks from the paper's pictures."""

from veredit.formats.handedit.targets import ARMS, HAND_ARM, HANDS, parts_of

_HAND_LOOKS = {
    "ability": "a plain grey oval palm with five smooth charcoal digits",
    "allegro": "a square black palm with four chunky black digits that end in white domes",
    "dexhand021": "a bare steel palm with five skeletal digits that have green sensors at their tips",
    "leap": "a flat dark slab of a palm with four digits of stacked black servos under tall white tips",
    "orca": "a black palm on a boxy black tower with five digits banded in black over white",
    "revo2": "a sculpted palm of human shape with five tapering digits in one even matt grey",
    "rh56dfx": "a silver shell with a ridged black palm pad above a round cuff with five black-padded digits",
    "rh5dg2": "a pale faceted palm on a short round stem with five straight dark grey digits",
    "rohand": "a glossy white barrel of a palm with five thin gunmetal digits",
    "shadow": "a narrow black palm on a wide dark drum with five slim black digits ringed in silver",
    "sharpa": "a seamless grey palm with five long slender digits of the same grey",
    "svh": "a grey split palm in a round collar with five sturdy white digits that have grey pads",
    "wuji": "a small black palm with five long rod-like digits in pale blue-grey",
}
_ARM_LOOKS = {
    "iiwa": "flowing white links with orange patches",
    "jaka_zu7": "pale tubes joined at right angles by drum-shaped joints",
    "panda": "thick curved white links with grey joint discs",
    "rm65": "slim white links that narrow towards the wrist",
    "rm75": "a slim white column with offset knuckles",
    "ur5": "grey metal tubes between dark joints with round blue lids",
    "xarm": "stout white links with a cranked elbow",
}


def instruction_for(scope: str | None, target: str | None, look: str | None = None) -> str:
    """The track's fixed instruction. `look` describes the robot in a line, in place of ours.

    Only the first sentence asks for a change, so that the robot editor reads it as that robot and no more.
    """
    arm, hand = parts_of(target) if target else (None, "dexterous")
    name = "Panda gripper" if hand == "gripper" else HANDS.get(hand, hand).removesuffix(" Hand")
    looks = [_HAND_LOOKS.get(hand)]
    if scope == HAND_ARM:
        arms = f"{ARMS.get(arm, arm)} robot arms" if arm else "robot arms"
        robot = f"{name} robot hands mounted on {arms}"
        build = "each hand is attached to its own arm"
        looks.append(f"on {_ARM_LOOKS[arm]}" if arm in _ARM_LOOKS else None)
    else:
        robot = f"{name} robot hands"
        build = "each one floats free with no arm behind it"
    look = " ".join(look.split()).rstrip(".") if look else looks[0] and ", ".join(filter(None, looks))
    return " ".join(
        [
            f"Replace the human hands and arms with {robot}.",
            *([f"Match this look: {look}."] if look else []),
            f"Make sure that {build}.",
            "Keep the pose, the grasp, the objects and the background as they are.",
        ]
    )
