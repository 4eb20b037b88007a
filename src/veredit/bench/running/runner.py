"""Takes one entrant through the cases, passing over those that it has done."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from veredit.bench import advice
from veredit.bench.leaderboard.remarks import counted
from veredit.bench.model import Case
from veredit.bench.predictions import Found
from veredit.bench.running import identity
from veredit.bench.running.calling import NO_REFERENCES, REPLY, blank_record, call_into, taker, task_of
from veredit.bench.running.entrants import Entrant
from veredit.chain.briefs import briefed
from veredit.chain.planning import load_planner
from veredit.chain.recording import Order, chain_into
from veredit.chain.settings import ChainSettings
from veredit.chain.stepping import Stepper
from veredit.core import progress
from veredit.core.errors import InputError, UsageError, VereditError
from veredit.core.files import printable
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder
from veredit.editors.base import OutOfCallsError, Task
from veredit.editors.loading import Workshop
from veredit.editors.names import LOCAL
from veredit.editors.settings import REPLIES, Budget, EditorSettings
from veredit.embody.settings import Settings
from veredit.verify.verifier import Verifier
from veredit.vision.restoring import load_restorer

_UNFINISHED = ("interrupted", "stopped")
_NOT_RUN = "It was not run, since the cap on calls was reached. Run the same command again to go on."
_FAVOURED = (
    "It was retried against Veredit's verifier, which favours it on any score that the verifier gives."
)


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What is the same for all entrants."""

    out: Path
    verifier: Verifier
    seed: int = 0
    device: str = "auto"
    max_calls: int | None = None
    """For each entrant."""
    retry_failed: bool = False
    debug: bool = False


class Runner:
    """Making one checks the entrant, and loads no model."""

    def __init__(self, entrant: Entrant, conditions: Conditions) -> None:
        self.entrant, self._conditions = entrant, conditions
        self._budget = Budget(conditions.max_calls)
        settings = EditorSettings(
            device=conditions.device,
            precision=entrant.precision,
            offload=entrant.offload,
            loras=tuple(entrant.loras),
            base_url=entrant.url,
            extra=entrant.options,
            replies=conditions.out / REPLIES,
            budget=self._budget,
        )
        for_robot = Settings(device=conditions.device, seed=conditions.seed)
        self._editors = Workshop(settings, for_robot, conditions.verifier.studies).editors(entrant.editor)
        restores = entrant.mode in ("restored", "full")
        self._restorer = load_restorer(entrant.restorer, conditions.device) if restores else None
        self._identity = identity.of_entrant(entrant, conditions.seed)
        self._tasks: dict[Case, str] = {}

    def run(self, folder: RunFolder, cases: Sequence[Case], stored: Mapping[str, Record]) -> Iterator[Record]:
        """Yields each new record once it is stored. `stored` is from `by_task`."""
        left = [case for case in cases if not self._is_done(folder, stored.get(self._task(case)))]
        if done := len(cases) - len(left):
            doubt = " If the editor has changed since, give it another name." * (
                self.entrant.kind == "python"
            )
            progress.notify(f"{self.entrant.title}: {done} of {len(cases)} cases were done before.{doubt}")
        for case in progress.track(left, printable(self.entrant.title)):
            try:
                yield self._record(folder, case)
            except OutOfCallsError as error:
                progress.notify(f"{self.entrant.title}: {error}")
                return

    def found(self, folder: RunFolder, cases: Sequence[Case], stored: Mapping[str, Record]) -> Found:
        found, notes = Found(), [_FAVOURED] * (self.entrant.mode == "full")
        records = {case.id: stored.get(self._task(case)) for case in cases}
        for id, record in records.items():
            if record is None or _is_unfinished(record):
                found.failures[id] = _NOT_RUN
            elif picture := _picture(folder, record):
                found.predictions[id] = picture
                notes += [it for it in record.notes if it == NO_REFERENCES]
            else:
                found.failures[id] = advice.reworded(record.reason or "Nothing was made.", advice.FOR_EDITORS)
        if count := sum(_has_failure(it) and not _is_unfinished(it) for it in records.values() if it):
            notes.append(
                f"It made nothing for {counted(count, 'case')}, or for a step of one. See --retry-failed."
            )
        found.notes = list(dict.fromkeys(notes))
        return found

    def _task(self, case: Case) -> str:
        """Kept, since it reads all of the case's pictures."""
        if case not in self._tasks:
            self._tasks[case] = identity.of_task(case, self._identity)
        return self._tasks[case]

    def _is_done(self, folder: RunFolder, record: Record | None) -> bool:
        if record is None or _is_unfinished(record):
            return False
        if self._conditions.retry_failed and _has_failure(record):
            return False
        picture = _picture(folder, record)
        return picture is None or picture.is_file()

    def _record(self, folder: RunFolder, case: Case) -> Record:
        entrant, conditions = self.entrant, self._conditions
        settings = self._identity | {"case": printable(case.id), "task": self._task(case)}
        settings["verify"] = entrant.mode == "full"
        blank = blank_record(folder, case, f"{entrant.title}: {case.id}", settings)
        try:
            # One seed for all cases would give every picture the same noise.
            seed = zlib.crc32(printable(f"{conditions.seed} {case.id}").encode()) % 2**13
            task = task_of(case, seed, with_mask=entrant.masks)
            if self._is_chained(task):
                return self._chained(folder, case, task, blank)
            record = call_into(folder, blank, self._editors, task)
        except Exception as error:
            is_of_case = isinstance(error, InputError | MemoryError)
            if not is_of_case and (conditions.debug or isinstance(error, VereditError)):
                raise
            record = blank.failed_by(error)
        folder.add(record)
        return record

    def _is_chained(self, task: Task) -> bool:
        if self.entrant.mode == "auto":
            return self.entrant.editor_name in LOCAL and taker(self._editors, task) is None
        return self.entrant.mode != "raw"

    def _chained(self, folder: RunFolder, case: Case, task: Task, blank: Record) -> Record:
        try:
            steps = load_planner()(case.instruction)
        except UsageError as error:
            raise InputError(str(error)) from error
        taken = taker(self._editors, replace(task, instruction=steps[0].instruction))
        references = () if taken and not taken[1].references else case.references
        briefs = briefed(steps, lambda _: self._editors, None if task.mask is None else case.mask, references)
        is_full = self.entrant.mode == "full"
        chaining = ChainSettings(verify=is_full, paste=is_full, seed=task.seed)
        stepper = Stepper(self._conditions.verifier, self._restorer, chaining)
        order = Order(
            case.instruction, briefs, stepper, blank.provenance["settings"], (), self._budget, blank.title
        )
        record, ending = chain_into(folder, case.source, order, debug=self._conditions.debug)
        if ending:
            raise ending
        if self._budget.refusal:
            stopped = record.provenance | {"failure": "stopped"}
            folder.add_unless_worse(record.model_copy(update={"provenance": stopped}))
            raise self._budget.refusal
        return record


def by_task(folder: RunFolder) -> dict[str, Record]:
    """The records that runners made. Of a task that was tried twice, the one with a result."""
    records = sorted(folder.records(), key=lambda it: (not _is_unfinished(it), it.result is not None))
    return {task: it for it in records if (task := it.provenance.get("settings", {}).get("task"))}


def _is_unfinished(record: Record) -> bool:
    return record.provenance.get("failure") in _UNFINISHED


def _has_failure(record: Record) -> bool:
    return record.result is None or any(step.status == "failed" for step in record.steps)


def _picture(folder: RunFolder, record: Record) -> Path | None:
    return folder.resolve(record.provenance.get(REPLY) or record.result) if record.result else None
