"""Every command, as a function. Importing this loads no model and no heavy library."""

from veredit.api.diagnosis import Finding, doctor
from veredit.api.editing import Options, Run, demo, edit, embody
from veredit.robots.catalogue import hands as list_robots

__all__ = ["Finding", "Options", "Run", "demo", "doctor", "edit", "embody", "list_robots"]
