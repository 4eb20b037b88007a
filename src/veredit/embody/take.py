"""Steps 4 to 7 for one robot, and the files that they leave."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from veredit.core.arrays import Rgb
from veredit.core.camera import Camera
from veredit.core.images import write_rgb
from veredit.embody import stages
from veredit.embody.compositing import composite
from veredit.embody.drawing import Drawer
from veredit.embody.erasing import Erased
from veredit.embody.footage import Footage, Write
from veredit.embody.lighting import Lighting
from veredit.embody.measuring import Gauge, Measures
from veredit.embody.observation import Observation
from veredit.embody.posing import Poser
from veredit.embody.trajectory import Trajectory
from veredit.embody.verdict import Verdict, is_sound, judge

_TRAJECTORY = "trajectory.npz"


@dataclass(frozen=True)
class Outcome:
    """One robot's edit. Files are named as they lie in its folder."""

    verdict: Verdict
    files: dict[str, str]
    """`result`, `trajectory` and each mask."""
    stages: dict[str, str]
    provenance: dict[str, Any]


@dataclass(frozen=True, eq=False)
class SharedFrame:
    """One frame as the steps that all robots share leave it."""

    index: int
    time_s: float
    dt_s: float | None
    source: Rgb
    camera: Camera
    seen: Observation
    lighting: Lighting | None
    erasing: Future[Erased]
    """It goes on while the first robot is drawn."""
    is_shown: bool
    """Whether the report shows this frame's stages."""

    @cached_property
    def gauge(self) -> Gauge:
        return Gauge(self.source, self.erasing.result(), self.seen, self.camera)

    @cached_property
    def stages(self) -> dict[str, Rgb]:
        return stages.shared_stages(self.source, self.erasing.result(), self.seen, self.camera)


class Take:
    def __init__(self, poser: Poser, folder: Path, footage: Footage, camera: Camera, seed: int) -> None:
        self._poser, self._folder, self._footage = poser, folder, footage
        self._drawer = Drawer(camera, seed)
        self._trajectory = Trajectory(poser.robot, camera, footage.times_s)
        self._measures: list[Measures] = []
        self._stages: dict[str, str] = {}

    @contextmanager
    def writing(self) -> Iterator[Write]:
        """Give a `Write` that returns at once, and works while the next frame is made."""
        pending: list[Future[None]] = []
        with self._footage.writer(self._folder) as write, ThreadPoolExecutor(1) as pool:

            def write_behind(*frame: Any) -> None:
                while pending:
                    pending.pop().result()
                pending.append(pool.submit(write, *frame))

            yield write_behind
            while pending:
                pending.pop().result()

    def add(self, frame: SharedFrame, write: Write) -> None:
        hands = self._poser.pose(frame.seen.hands, frame.time_s)
        drawing = self._drawer.draw(hands, frame.seen, frame.lighting, frame.dt_s)
        erased = frame.erasing.result()
        result = composite(erased, drawing)
        write(result.rgb, {"edit": result.edit, "human": erased.human, "robot": result.robot})
        self._measures.append(frame.gauge.measure(result, hands))
        self._trajectory.add(frame.index, hands, is_sound(self._measures[-1]))
        if frame.is_shown:
            for number, (title, rgb) in enumerate(
                (frame.stages | stages.robot_stages(result)).items(), start=1
            ):
                self._stages[title] = f"stage-{number}.jpg"
                write_rgb(self._folder / self._stages[title], rgb)

    def finish(self, provenance: dict[str, Any]) -> Outcome:
        self._trajectory.write(self._folder / _TRAJECTORY)
        files = self._footage.file_names | {"trajectory": _TRAJECTORY}
        return Outcome(judge(self._measures), files, self._stages, provenance)
