"""Draws posed meshes, and the shadow that they cast on a photographed scene."""

from veredit.robots.render.depth import depth_map
from veredit.robots.render.layer import Layer
from veredit.robots.render.light import Light
from veredit.robots.render.stage import Stage, render, shadow

__all__ = ["Layer", "Light", "Stage", "depth_map", "render", "shadow"]
