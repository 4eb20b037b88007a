"""Every command, as a function. Importing this loads no model and no heavy library."""

from veredit.api.diagnosis import Finding, doctor
from veredit.api.editing import Options, Run, demo, edit, embody
from veredit.api.robots import (
    RobotInfo,
    RobotReport,
    add_robot,
    export_robot,
    list_robots,
    remove_robot,
    show_robot,
)
from veredit.api.training import train_harmonizer
from veredit.api.verifying import VerifyOptions, reward, score_preferences, verifier, verify, verify_manifest

__all__ = [
    "Finding",
    "Options",
    "RobotInfo",
    "RobotReport",
    "Run",
    "VerifyOptions",
    "add_robot",
    "demo",
    "doctor",
    "edit",
    "embody",
    "export_robot",
    "list_robots",
    "remove_robot",
    "reward",
    "score_preferences",
    "show_robot",
    "train_harmonizer",
    "verifier",
    "verify",
    "verify_manifest",
]
