"""Fill the background behind hands and arms, in a still or through a clip."""

from veredit.vision.fill.background import ClipBackground
from veredit.vision.fill.clip import ClipFiller
from veredit.vision.fill.inpainters import Inpainter, load_inpainter
from veredit.vision.fill.still import fill

__all__ = ["ClipBackground", "ClipFiller", "Inpainter", "fill", "load_inpainter"]
