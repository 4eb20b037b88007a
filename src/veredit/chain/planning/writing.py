"""A plan as JSON and as plain text. `read_plan` reads both."""

from collections.abc import Sequence
from typing import Any

from veredit.chain.plan import PlannedStep


def plan_json(steps: Sequence[PlannedStep]) -> list[dict[str, Any]]:
    """Paths are absolute, so that they hold wherever the plan is saved."""
    return [
        {
            "instruction": step.instruction,
            "category": step.category,
            "keep": list(step.keep),
            **_settings(step),
        }
        for step in steps
    ]


def plan_text(steps: Sequence[PlannedStep]) -> str:
    """A numbered line for each step, and an indented one for each of its keeps and settings.

    >>> print(plan_text([PlannedStep("remove the chair", "remove", keep=("the lamp",))]))
    1. remove the chair  [remove]
       keep: the lamp
    """
    lines: list[str] = []
    for number, step in enumerate(steps, 1):
        lines.append(f"{number}. {' '.join(step.instruction.split())}  [{step.category}]")
        for key, value in {"keep": list(step.keep), **_settings(step)}.items():
            lines += [f"   {key}: {entry}" for entry in (value if isinstance(value, list) else [value])]
    return "\n".join(lines)


def _settings(step: PlannedStep) -> dict[str, Any]:
    settings = {
        "editor": step.editor,
        "mask": step.mask and str(step.mask.absolute()),
        "references": [str(path.absolute()) for path in step.references],
    }
    return {key: value for key, value in settings.items() if value}
