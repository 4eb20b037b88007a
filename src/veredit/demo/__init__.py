"""A made-up first-person clip with its ground truth, for `veredit demo` and for tests."""

from veredit.demo.backdrop import CREDIT, PHOTOS
from veredit.demo.scene import Scene, SceneFrame

__all__ = ["CREDIT", "PHOTOS", "Scene", "SceneFrame"]
