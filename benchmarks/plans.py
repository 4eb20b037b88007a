"""Measure a planner: on real instructions joined in many ways, and on the hard ones of plans.txt.

    python benchmarks/plans.py ../shared/data/rated-edits/edits.jsonl --show

A plan is right if it has the right number of steps in the right order, if each has all the words of its own
request and none that only another request has, and if each is a single step when it is planned again.
Nothing here uses the planner's own word lists.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table

from veredit.chain.plan import PlannedStep, Planner
from veredit.chain.planning import load_planner
from veredit.core.errors import UsageError

COMPOUND = {
    "163114_2": ["remove tent", "add bonfire"],
    "182759_2": ["awake dog", "give dog brown eyes"],
    "189893_1": ["add water tub", "add flowers tub"],
    "214848_1": ["remove table", "add aquarium"],
    "235802_2": ["remove/removing museum (edit) (background)", "place/placing castle (edit) (background)"],
    "262161_1": ["make motorcycles pink", "make cars pink"],
    "572804_2": ["let hydrant small", "let hydrant red"],
}
"""The real instructions that ask for more than one change, by row, with their model-labelled steps."""
FRAGMENTS = {"294973_3"}
"""Rows that only go on with the turn before ("and rum bottles"), and so mean something else once joined."""

_SMALL = set(re.findall(r"\w+", """
    a an the s it its them they their he him his she her this that to of in on at by for from with into and
    be is are was there we you i me my can could should would please"""))  # fmt: skip
_SLIPS = {"insted": "instead"}
_BACK = re.compile(r"\b(?:it|its|them|he|him|his|she|her)\b", re.IGNORECASE)
_NO_THING = re.compile(
    r"\bit (?:should |could )?(?:it )?be an? .* (?:on|in|next to) |\bit (?:an?|be) .* (?:instead|not) ", re.I
)


@dataclass(frozen=True)
class Wanted:
    """What one step must say."""

    needs: tuple[frozenset[str], ...]
    """One word of each set."""
    may: frozenset[str] = frozenset()
    points_back: bool = False
    """Whether it has a pronoun that an earlier request's words may take the place of."""

    @property
    def own(self) -> frozenset[str]:
        return self.may.union(*self.needs)


@dataclass(frozen=True)
class Case:
    group: str
    instruction: str
    steps: list[Wanted]
    keeps: Sequence[str] = ()


def words(text: str) -> frozenset[str]:
    found = re.findall(r"[^\W_]+", text.lower())
    return frozenset(_SLIPS.get(word, word).removesuffix("s") for word in found if word not in _SMALL)


def labelled(label: str) -> Wanted:
    needs = (words(entry) for entry in label.split() if not entry.startswith("("))
    return Wanted(tuple(filter(None, needs)), words(" ".join(re.findall(r"\((.*?)\)", label))))


def real(row: dict[str, str]) -> list[Wanted]:
    if row["id"] in COMPOUND:
        return [labelled(label) for label in COMPOUND[row["id"]]]
    text = row["instruction"]
    pronoun = _BACK.search(text)
    # After "the dog", "its" is the dog's, whatever came before.
    points_back = (
        pronoun and not re.search(r"\bthe \w", text[: pronoun.start()]) and not _NO_THING.search(text)
    )
    return [Wanted(tuple(frozenset({word}) for word in words(text)), points_back=bool(points_back))]


def fault(case: Case, plan: list[PlannedStep], rules: Planner) -> str | None:
    if len(plan) != len(case.steps):
        return f"{len(plan)} steps, not {len(case.steps)}"
    for index, (step, wanted) in enumerate(zip(plan, case.steps, strict=True)):
        has = words(step.instruction)
        others = [other.own for other in case.steps[index if wanted.points_back else 0 :]]
        if missing := [need for need in wanted.needs if not need & has]:
            return f"step {index + 1} lacks {min(missing[0])!r}"
        if foreign := has & words(" ".join(case.keeps)).union(*others) - wanted.own:
            return f"step {index + 1} has another's {min(foreign)!r}"
        if len(rules(step.instruction)) != 1:
            return f"step {index + 1} is not single"
    kept = words(" ".join(keep for step in plan for keep in step.keep))
    return next((f"nothing keeps {keep!r}" for keep in case.keeps if not words(keep) <= kept), None)


def _listed(between: str, last: str | None = None) -> Callable[[list[str]], str]:
    return lambda parts: between.join(parts[:-1]) + (last or between) + parts[-1]


def _labels(labels: Sequence[str], between: str, last: str = "") -> Callable[[list[str]], str]:
    def join(parts: list[str]) -> str:
        own = [*labels[: len(parts) - 1], last or labels[len(parts) - 1]]
        return between.join(label + part for label, part in zip(own, parts, strict=True))

    return join


JOINERS = {
    "commas": _listed(", "),
    "commas, and": _listed(", ", " and "),
    "commas, comma and": _listed(", ", ", and "),
    "and": _listed(" and "),
    "then": _listed(" then "),
    "comma then": _listed(", then "),
    "and then": _listed(", ", " and then "),
    "also": _listed(", also ", " and also "),
    "plus": _listed(", plus "),
    "ampersand": _listed(" & "),
    "sentences": _listed(". "),
    "sentences, also": _labels(["", "Also, ", "In addition, "], ". ", "Oh, and "),
    "after that": _labels(["", "After that, ", "Once that is done, ", "Afterwards "], ". "),
    "semicolons": _listed("; "),
    "lines": _listed("\n"),
    "numbered lines": _labels(["1. ", "2. ", "3. ", "4. "], "\n"),
    "numbered in a line": _labels(["1) ", "2) ", "3) ", "4) "], " "),
    "numbers in brackets": _labels(["Do these: (1) ", "(2) ", "(3) ", "(4) "], ", "),
    "steps": _labels(["Step 1: ", "Step 2: ", "Step 3: ", "Step 4: "], " "),
    "bullets": _labels(["- "] * 4, "\n"),
    "first, next, finally": _labels(["First, ", "Next, ", "Then "], ". ", "Finally, "),
    "first, next, finally in a line": _labels(["first ", "next ", "after that "], ", ", "and finally "),
    "arrows": _listed(" -> "),
    "slashes": _listed(" / "),
    "dashes": _listed(" - "),
    "as well": _labels(["", "and ", "and "], ", ", "and on top of that "),
    "semicolons, then": _labels(["", "then ", "next, "], "; ", "and lastly, "),
    "firstly, secondly": _labels(["Firstly, ", "secondly, ", "thirdly, ", "fourthly, "], "; "),
    "letters": _labels(["a) ", "b) ", "c) ", "d) "], "; "),
    "steps in words": _labels(["Step one: ", "Step two: ", "Step three: ", "Step four: "], ". "),
    "when done": _labels(["", "When you're done, ", "Having done that, ", "After doing so, "], ". "),
    "polite": _labels(["Please ", "Could you also ", "And please "], ". ", "One more thing: "),
    "additionally": _labels(["", "additionally ", "furthermore ", "at the same time "], ", and "),
    "heading": _labels(["I need a few edits: ", "", ""], "; ", "and "),
    "exclamations": _labels(["", "Now ", "Next up: "], "! ", "Last but not least, "),
    "while at it": _labels(
        ["", "and while you're at it, ", "and once that's done ", "and as a last step "], ", "
    ),
}


def joined(rows: list[dict[str, str]], count: int, seed: int) -> Iterator[Case]:
    chance = random.Random(seed)
    rows = [row for row in rows if row["id"] not in FRAGMENTS]
    for number in range(count):
        name = list(JOINERS)[number % len(JOINERS)]
        picked = chance.sample(rows, chance.randint(2, 4))
        recase = chance.choice([str, str.lower, lambda text: text[0].lower() + text[1:]])
        parts = [recase(row["instruction"].strip().rstrip(".")) for row in picked]
        if chance.random() < 0.5:
            parts = [part.rstrip("?") for part in parts]
        instruction = JOINERS[name](parts).replace("?. ", "? ") + chance.choice(["", "."])
        yield Case(f"joined: {name}", instruction, [wanted for row in picked for wanted in real(row)])


def hard(path: Path) -> Iterator[Case]:
    group = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            group = line.strip("[]")
        elif line and not line.startswith("#"):
            instruction, _, plan = line.partition(" => ")
            steps, _, keeps = plan.partition(" || ")
            wanted = [labelled(step) for step in steps.split(" | ")]
            yield Case(group, instruction.replace("\\n", "\n"), wanted, keeps.split(" | ") if keeps else ())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("edits", type=Path, nargs="?", help="edits.jsonl; without it, only the hard sets run")
    parser.add_argument("--planner", default="rules")
    parser.add_argument("--base-url")
    parser.add_argument("--count", type=int, default=2160, help="how many joined instructions")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="only the sets whose names start so")
    parser.add_argument("--show", action="store_true", help="print each wrong plan")
    args = parser.parse_args()

    cases = list(hard(Path(__file__).with_suffix(".txt")))
    if args.edits:
        rows = [json.loads(line) for line in args.edits.read_text(encoding="utf-8").splitlines()]
        cases += [Case("real, one at a time", row["instruction"], real(row)) for row in rows]
        cases += joined(rows, args.count, args.seed)
    planner, rules = load_planner(args.planner, base_url=args.base_url), load_planner()
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for case in (case for case in cases if case.group.startswith(args.only)):
        try:
            plan = planner(case.instruction)
            problem = fault(case, plan, rules)
        except UsageError as error:
            plan, problem = [], str(error)
        outcomes[case.group].append(problem is None)
        if case.group.startswith("joined"):
            outcomes["joined, all"].append(problem is None)
        if problem and args.show:
            print(f"{case.instruction!r}\n    {problem}: {[step.instruction for step in plan]}")
    table = Table("set", "right", "of", "share")
    for group, own in sorted(outcomes.items(), key=lambda entry: entry[0].startswith("joined:")):
        table.add_row(group, str(sum(own)), str(len(own)), f"{sum(own) / len(own):.1%}")
    Console().print(table)


if __name__ == "__main__":
    main()
