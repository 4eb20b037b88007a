"""Finding things by name."""

from veredit.vision.detectors.base import Detector, Sighting
from veredit.vision.detectors.loading import load_detector

__all__ = ["Detector", "Sighting", "load_detector"]
