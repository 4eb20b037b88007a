"""Editors that run a diffusers pipeline on this machine."""

from veredit.editors.diffusion.editor import load_diffusion

__all__ = ["load_diffusion"]
