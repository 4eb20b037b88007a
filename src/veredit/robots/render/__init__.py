"""Draws posed meshes, and the shadow that they cast on a photographed scene."""

from veredit.robots.render.contact import shadow
from veredit.robots.render.layer import Layer, render
from veredit.robots.render.light import Light

__all__ = ["Layer", "Light", "render", "shadow"]
