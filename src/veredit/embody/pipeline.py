"""All seven steps for one input and any number of robots, which share the first three."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from veredit.core import progress, threads
from veredit.core.arrays import Rgb
from veredit.core.errors import NoHandError
from veredit.core.stopwatch import Stopwatch
from veredit.embody import looking, stages
from veredit.embody.clip import ClipObservations, observe_clip
from veredit.embody.erasing import ClipEraser, Erased, erase_still, erase_with
from veredit.embody.grasp import grasp_of
from veredit.embody.hints import note_on
from veredit.embody.lighting import LightMeter
from veredit.embody.measuring import Gauge
from veredit.embody.motion import Motion, Robot, World, follow
from veredit.embody.observation import Observation
from veredit.embody.scene_depth import with_depth
from veredit.embody.settings import Settings
from veredit.embody.spool import Spool
from veredit.embody.still import StillObservation, observe_picture
from veredit.embody.subject import Subject
from veredit.embody.take import Cleared, Outcome, SharedFrame, Take
from veredit.robots.embodiments import Embodiment
from veredit.vision.fill import load_inpainter

Erase = Callable[[int, Rgb, Observation], Erased]

_FRAMES_AHEAD = 3


def embody_subject(subject: Subject, folders: Mapping[Embodiment, Path], settings: Settings) -> list[Outcome]:
    """Edit a picture or a clip once for each robot, and write the files into that robot's folder.

    Raises:
        InputError: The input, or what is supplied with it, cannot be used.
        NoHandError: It shows no hand.
    """
    # The scratch files lie beside the results, since the system's temporary folder may be held in memory.
    beside = next(iter(folders.values()))
    with (
        threadpool_limits(1, user_api="blas"),  # idle BLAS threads spin on the cores that the models need
        tempfile.TemporaryDirectory(dir=beside) as scratch,
        tempfile.TemporaryFile(dir=scratch) as masks,
    ):
        return _Edit(subject, settings, Path(scratch)).run(folders, Spool(masks))


def _shown(seen: ClipObservations | StillObservation) -> int:
    """The frame for the report. Raises NoHandError if there is nothing to pose or to erase."""
    if seen.clearest is not None:
        return seen.clearest
    name, hints = seen.subject.name, seen.subject.hints
    for hint, answer in zip(hints, seen.answers, strict=True):
        if answer.found != "nothing":
            return hint.frame
    where, cure = (
        (", even at the hints", "Click on the middle of one") if hints else ("", "Point at one with --hand")
    )
    raise NoHandError(
        f"No hand was found in {name}{where}. {cure}, use a view in which it shows clearly, "
        "or give its joints with --poses."
    )


class _Edit:
    def __init__(self, subject: Subject, settings: Settings, scratch: Path) -> None:
        self._subject, self._settings, self._scratch = subject, settings, scratch
        self._eyes = looking.eyes(settings.segmenter, settings.device)
        self._times_s = subject.footage.times_s
        self._clock = Stopwatch()

    def run(self, folders: Mapping[Embodiment, Path], spool: Spool) -> list[Outcome]:
        subject, settings, clock = self._subject, self._settings, self._clock
        backgrounds = subject.footage.backgrounds(settings.background) if settings.background else None
        with clock("load the robots"):
            robots = [Robot(embodiment) for embodiment in folders]
        seen = self._observe(spool)
        self._subject = subject = seen.subject
        shown_index = _shown(seen)

        with threads.pool(threads.cores()) as pool:
            erase, world = self._prepare(seen, backgrounds, pool)

            def prepare(robot: Robot) -> Motion:
                with clock("retarget and place the arms"):
                    return follow(
                        robot, seen.hands, subject.hands, self._times_s, subject.camera, world, settings.base
                    )

            takes = [
                Take(motion, folder, subject, settings, clock)
                for motion, folder in zip(pool.map(prepare, robots), folders.values(), strict=True)
            ]
            self._draw(takes, seen, erase, shown_index, pool)
            provenance = self._provenance(shown_index)
            outcomes = list(pool.map(lambda take: take.finish(shown_index, provenance), takes))
        told = zip(subject.hints, seen.answers, strict=True)
        notes = tuple(
            note_on(*it, is_clip=len(self._times_s) > 1, has_poses=bool(subject.hands)) for it in told
        )
        provenance |= {"hints": [asdict(it) for it in seen.answers]} if notes else {}
        return [
            replace(it, provenance=provenance | {"seconds": clock.seconds}, notes=notes) for it in outcomes
        ]

    def _observe(self, spool: Spool) -> ClipObservations | StillObservation:
        subject, eyes = self._subject, self._eyes
        if len(self._times_s) > 1:
            seed = self._settings.seed
            return observe_clip(lambda: eyes.loaded(True), subject, spool, self._scratch, seed, self._clock)
        human = next(subject.masks())[0]
        with self._clock("load the models"):
            eyes.loaded(False)
        with self._clock("find and mask the hands"):
            return observe_picture(eyes, subject, human)

    def _prepare(
        self, seen: ClipObservations | StillObservation, backgrounds: Iterator[Rgb] | None, pool: Executor
    ) -> tuple[Erase, World]:
        """Study the background, which also tells how the camera turns."""
        subject, settings, clip = self._subject, self._settings, self._subject.footage.clip
        inpainter = load_inpainter(settings.inpainter, settings.device)
        world = World(np.eye(4)[None], None, "camera")
        if subject.episode and subject.T_world_camera is not None:
            world = World(subject.T_world_camera, subject.episode.up, "dataset")

        def erase(index: int, rgb: Rgb, it: Observation) -> Erased:
            if backgrounds:
                return erase_with(rgb, it.human, it.held, next(backgrounds))
            if eraser is None:
                return erase_still(rgb, it.human, it.held, seed=settings.seed, inpainter=inpainter)
            studying.result()
            return eraser.erase(index, rgb)

        eraser = None
        if clip and isinstance(seen, ClipObservations) and not (backgrounds and world.origin == "dataset"):
            eraser = ClipEraser(
                clip, seen.masks, seed=settings.seed, inpainter=inpainter, scratch=self._scratch
            )
            studying = pool.submit(self._clock("study the background")(eraser.study))
            if world.origin != "dataset":
                studying.result()
                world = World(eraser.T_first_camera(subject.camera), None, "estimated")
        return erase, world

    def _draw(
        self, takes: Sequence[Take], seen: Iterable[Observation], erase: Erase, shown: int, pool: Executor
    ) -> None:
        with ExitStack() as stack:
            writes = [stack.enter_context(take.writing()) for take in takes]
            clearer = stack.enter_context(threads.pool(1))
            shared = self._shared_frames(seen, erase, shown, clearer)
            frames = stack.enter_context(threads.ahead(shared, _FRAMES_AHEAD))
            for frame in progress.track(frames, "Drawing the robot", len(self._times_s)):
                list(pool.map(Take.add, takes, [frame] * len(takes), writes))

    def _shared_frames(
        self, observations: Iterable[Observation], erase: Erase, shown_index: int, clearer: Executor
    ) -> Iterator[SharedFrame]:
        subject, clock, meter = self._subject, self._clock, LightMeter()

        def clear(index: int, rgb: Rgb, seen: Observation) -> Cleared:
            with clock("fill"):
                erased = erase(index, rgb, seen)
            with clock("check"):
                shown = (
                    stages.shared_stages(rgb, erased, seen, subject.camera) if index == shown_index else {}
                )
                return Cleared(erased, Gauge(rgb, erased, seen, subject.camera), shown)

        observations = with_depth(observations, subject.episode, subject.working_camera)
        pictures = clock.each("decode", subject.footage.frames())
        for index, (rgb, seen) in enumerate(zip(pictures, observations, strict=True)):
            clearing = clearer.submit(clear, index, rgb, seen)
            dt_s = float(self._times_s[index] - self._times_s[index - 1]) if index else None
            with clock("read the light"):
                lighting = meter.read(rgb, seen, subject.camera, dt_s)
            with clock("draw"):
                grasp_of(seen, subject.camera)  # here, so that the robots' threads do not each work it out
            yield SharedFrame(index, dt_s, seen, lighting, clearing)

    def _provenance(self, shown_index: int) -> dict[str, Any]:
        subject, count = self._subject, len(self._times_s)
        camera = {"fov_deg": round(subject.camera.fov_deg, 2), "origin": subject.camera_origin}
        if subject.camera_shift_m.any():
            camera["shift_m"] = subject.camera_shift_m.tolist()
        return {
            "camera": camera,
            "poses": "supplied" if subject.hands else "estimated",
            "models": self._eyes.provenance(count > 1),
        } | ({"frames": count, "stages_frame": shown_index} if count > 1 else {})
