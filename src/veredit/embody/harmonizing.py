"""The last touch to a composite: a trained harmonizer grades the robot's pixels to suit the scene."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from veredit.core.arrays import Rgb
from veredit.embody.steadying import Steadied
from veredit.vision import torch_models
from veredit.vision.harmonizer.arguments import for_robot
from veredit.vision.harmonizer.grading import Patch, grade
from veredit.vision.harmonizer.view import view_of

if TYPE_CHECKING:
    from veredit.vision.harmonizer.network import Network

_MEMORY_S = 2.0
_TELLING_COVER = 0.02  # of the picture. What is predicted for a smaller robot counts for less.


def check_checkpoint(path: Path) -> None:
    """Raises UsageError unless this is a harmonizer that can be used."""
    _network(path, "cpu")


class Harmonizing:
    """Takes one robot's frames of one clip in order, or one still.

    Without a checkpoint it changes nothing: `LightMeter` has matched the render to the scene.
    """

    def __init__(self, checkpoint: Path | None, device: str) -> None:
        self._network = _network(checkpoint, device) if checkpoint else None
        self._arguments = Steadied(_MEMORY_S)

    def apply(self, rgb: Rgb, patches: Sequence[Patch], dt_s: float | None) -> None:
        """Grade the robot in place. Each patch is a `box_xyxy` and its alpha, and no two cover one pixel."""
        if self._network is None:
            return
        self._arguments.advance(dt_s)
        if patches and self._arguments.is_due:
            view = view_of(rgb, patches)
            if cover := float(view[3].mean()) / 255:
                predicted = for_robot(self._network.predict(view, is_skin=False))
                self._arguments.add(predicted, min(cover / _TELLING_COVER, 1))
        if self._arguments.has_value:
            for patch in patches:
                grade(rgb, patch, self._arguments.value, is_guarded=True)


def _network(path: Path, device: str) -> "Network":
    from veredit.vision.harmonizer.checkpoint import read_checkpoint

    return read_checkpoint(path).network.to(torch_models.device(device))
