"""Where in a robot's tree its hands may be, judged by the joints alone."""

import numpy as np

from veredit.robots.urdf import Joint, Urdf

_LONGEST_FINGER_M = 0.28
_WIDEST_PALM_M = 0.3
_MOST_WRIST_JOINTS = 3
_LONGEST_WRIST_M, _LONGEST_FOREARM_M = 0.12, 0.45


def hand_roots(urdf: Urdf) -> list[str]:
    """For each place where short chains branch, or else for a lone chain's end, the link to cut at.

    A forearm with up to three wrist joints stays with its hand. An arm does not.
    """
    tree = _Tree(urdf)
    palms = tree.palms(tree.root)
    movable = [joint for joint in urdf.joints if joint.kind != "fixed"]
    if not palms and movable and len(ends := [it for it in movable if not tree.exits(it.child)]) == 1:
        return [tree.mount([ends[0]])]  # perhaps one jaw that closes on a fixed one
    if len(palms) == 1:
        top = tree.top(palms[0])
        above = [tree.into[link] for link in tree.chain(top)[1:]]
        wrist = [joint for joint in above if joint.kind != "fixed"]
        beyond = set(urdf.below(top).links)
        if not wrist:
            return [tree.root]
        if not any(visual.link not in beyond for visual in urdf.visuals):
            return [top]  # joints that only let the hand float
        is_short = _length_m(above[above.index(wrist[0]) + 1 :]) < _LONGEST_WRIST_M
        is_short &= _length_m(above) < _LONGEST_FOREARM_M
        is_alone = all(joint.child in beyond or joint in wrist for joint in movable)
        is_wrist = len(wrist) <= _MOST_WRIST_JOINTS and all(joint.kind != "prismatic" for joint in wrist)
        if is_short and is_alone and is_wrist:
            return [tree.root]
    return [tree.mount(tree.exits(palm)) for palm in palms]


def is_in_millimetres(urdf: Urdf) -> bool:
    offsets = [it for joint in urdf.joints if (it := _length_m([joint]))]
    return bool(offsets) and float(np.median(offsets)) > 3


class _Tree:
    def __init__(self, urdf: Urdf) -> None:
        self._urdf = urdf
        self.into = {joint.child: joint for joint in urdf.joints}
        self.root = next(link for link in urdf.links if link not in self.into)

    def chain(self, link: str) -> list[str]:
        return [*self.chain(self.into[link].parent), link] if link in self.into else [link]

    def top(self, link: str) -> str:
        """The first link of those that are rigid with `link`."""
        joint = self.into.get(link)
        return self.top(joint.parent) if joint and joint.kind == "fixed" else link

    def exits(self, link: str) -> list[Joint]:
        """The moving joints that leave `link`, or a link fixed below it."""
        own = [joint for joint in self._urdf.joints if joint.parent == link]
        return [it for joint in own for it in (self.exits(joint.child) if joint.kind == "fixed" else [joint])]

    def palms(self, link: str) -> list[str]:
        exits = self.exits(link)
        if len(exits) > 1 and max(self._reach_m(joint.child) for joint in exits) < _LONGEST_FINGER_M:
            fork = len(self.chain(self._fork(exits)))
            paths = ([self.into[it] for it in self.chain(joint.child)[fork:]] for joint in exits)
            if max(map(_length_m, paths)) < _WIDEST_PALM_M:
                return [link]
        return [palm for joint in exits for palm in self.palms(joint.child)]

    def mount(self, exits: list[Joint]) -> str:
        """The link from which these joints branch, or the first above it with something to see."""
        link, drawn = self._fork(exits), {visual.link for visual in self._urdf.visuals}
        moving = {it for joint in exits for it in self._urdf.below(joint.child).links}
        while link != self.top(link) and not (set(self._urdf.below(link).links) - moving) & drawn:
            link = self.into[link].parent
        return link

    def _fork(self, exits: list[Joint]) -> str:
        chains = [self.chain(joint.parent) for joint in exits]
        return [link for link in chains[0] if all(link in chain for chain in chains)][-1]

    def _reach_m(self, link: str) -> float:
        own = [joint for joint in self._urdf.joints if joint.parent == link]
        onward = [it for it in own if it.kind != "fixed" or self.exits(it.child)]
        return max((_length_m([joint]) + self._reach_m(joint.child) for joint in onward), default=0.0)


def _length_m(joints: list[Joint]) -> float:
    return sum(float(np.linalg.norm(joint.T_parent_joint[:3, 3])) for joint in joints)
