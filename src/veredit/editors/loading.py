"""From a name such as `openai:gpt-image-2.6-flare`, or a function, to editors."""

import difflib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from veredit import language
from veredit.core import plugins
from veredit.core.arrays import Mask
from veredit.core.errors import UsageError
from veredit.editors.base import Editor, Task
from veredit.editors.functions import FunctionEditor, import_named, name_of
from veredit.editors.local import LocalEditor
from veredit.editors.local.figures import subject_matte
from veredit.editors.local.finding import locate
from veredit.editors.local.workbench import Workbench
from veredit.editors.names import HOSTED, LOCAL, ROBOT
from veredit.editors.robot_step import RobotEditor
from veredit.editors.settings import EditorSettings
from veredit.embody.settings import Settings
from veredit.verify.studies import Studies
from veredit.vision import shapes
from veredit.vision.fill import load_inpainter

_ROOM_TO_PAINT = 0.03  # of the longer side


class Workshop:
    """Makes each editor once."""

    def __init__(self, settings: EditorSettings, robot_settings: Settings, studies: Studies) -> None:
        self._settings, self._studies = settings, studies
        self._inpainter = load_inpainter(settings.inpainter, settings.device)
        robot = RobotEditor(robot_settings)
        local: list[Editor] = [robot, LocalEditor(studies, self._inpainter)]
        self._made: dict[str, list[Editor]] = {ROBOT: [robot], **dict.fromkeys(LOCAL, local)}

    def editors(self, choice: "str | Editor | Callable[..., Any]") -> list[Editor]:
        """`local` gives two, since it hands robot requests on. Raises UsageError for an unknown name."""
        if not isinstance(choice, str):
            return [self._wrapped(choice)]
        if choice not in self._made:
            self._made[choice] = [self._load(choice)]
        return self._made[choice]

    def _load(self, name: str) -> Editor:
        kind, _, argument = name.partition(":")
        if kind in HOSTED:
            from veredit.editors.hosted import load_hosted

            return load_hosted(kind, argument.strip(), self._settings)
        if kind == "diffusers":
            from veredit.editors.diffusion import load_diffusion

            return load_diffusion(argument.strip(), self._settings, self._mask_to_paint)
        if kind == "python":
            return self._wrapped(import_named(argument), name)
        offered = plugins.offered("editor")
        if kind not in offered:
            raise UsageError(unknown_editor(name, offered))
        make = plugins.load("editor", kind)
        return self._wrapped(make(argument, self._settings), name)

    def _wrapped(self, given: Any, name: str | None = None) -> Editor:
        if isinstance(given, type):
            raise UsageError(f"The editor {name or given.__name__} is a class. Give an instance of it.")
        if all(hasattr(given, it) for it in ("name", "declines", "edit")):
            return given
        if not callable(given):
            raise UsageError(f"The editor {name or repr(given)} is no name, function or Editor. Give one.")
        return FunctionEditor(given, name or name_of(given), self._settings)

    def _mask_to_paint(self, task: Task) -> Mask:
        """For an inpainter: the target of a single change."""
        change = language.read(task.instruction).changes[0]
        bench = Workbench(replace(task, mask=None), change, self._studies, self._inpainter)
        if change.action == "background":
            return subject_matte(bench)[0] < 0.5
        found = shapes.union(locate(replace(bench, task=task), change.target).masks, task.rgb.shape)
        return shapes.grown(found, _ROOM_TO_PAINT * max(found.shape))


def unknown_editor(name: str, offered: list[str]) -> str:
    forms = {"local": "", ROBOT: "", "diffusers": ":MODEL", **dict.fromkeys(HOSTED, ":MODEL")}
    forms |= {"python": ":FILE.py:FUNCTION", **dict.fromkeys(offered, "")}
    close = difflib.get_close_matches(name.partition(":")[0].lower(), forms, 1)
    hint = "".join(f" Did you mean {it}{forms[it]}?" for it in close)
    return f"Unknown editor {name!r}.{hint} The editors are: {', '.join(map(''.join, forms.items()))}."
