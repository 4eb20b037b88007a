"""The `robots` commands."""

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from veredit.api import robots as api
from veredit.cli.options import AsJson, Debug
from veredit.cli.output import plain_errors, show_table

robots = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="List, look at and add robots.")


class _Side(StrEnum):
    left = "left"
    right = "right"


@robots.command("list")
def list_robots(context: typer.Context, as_json: AsJson = False, debug: Debug = False) -> None:
    """List the hands, the arms and the HandEdit paper's pairs, with the licence of each model."""
    with plain_errors(debug or context.obj):
        entries = api.list_robots()
    if as_json:
        typer.echo(json.dumps([asdict(entry) for entry in entries], indent=2))
        return
    for kind in ("hand", "arm", "pair"):
        rows = (
            (it.name, it.title, str(it.dof or ""), it.problem or it.licence or "")
            for it in entries
            if it.kind == kind
        )
        show_table(rows, ("Name", kind.capitalize(), "Motors", "Licence"))
        typer.echo()
    typer.echo("Any other arm+hand works too. `veredit robots add URDF` adds a hand of your own.")


@robots.command()
def add(
    context: typer.Context,
    urdf: Annotated[Path, Argument(metavar="URDF", help="A hand or a gripper, alone or on its robot.")],
    other: Annotated[
        Path | None, Argument(metavar="[OTHER]", help="The other side's URDF. Without it, that is mirrored.")
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="What to call it. By default, after the file.")
    ] = None,
    side: Annotated[_Side | None, Option(help="Which side URDF is, if it is found wrongly.")] = None,
    root: Annotated[
        str | None, Option(metavar="LINK", help="Where the hand begins on a whole robot.")
    ] = None,
    thumb: Annotated[
        str | None, Option(metavar="LINK", help="A link of the thumb, if it is found wrongly.")
    ] = None,
    meshes: Annotated[Path | None, Option(metavar="DIR", help="Where to look for missing meshes.")] = None,
    replace: Annotated[bool, Option("--replace", help="Derive an added hand anew.")] = False,
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """Add your own hand: find its fingers and its palm, write an editable profile, and draw test poses."""
    with plain_errors(debug or context.obj):
        report = api.add_robot(
            urdf,
            other,
            name=name,
            side=side.value if side else None,
            root=root,
            thumb=thumb,
            meshes=meshes,
            replace=replace,
        )
    _show(report, as_json, Next=f"veredit embody VIDEO --robot {report.name} -o DIR")


@robots.command()
def show(
    context: typer.Context,
    name: Annotated[str, Argument(metavar="NAME", help="A hand, an arm+hand pair, or a URDF.")],
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="DIR", help=f"[default: {api.VIEWS_FOLDER}/NAME]")
    ] = None,
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """Print a robot's facts, and draw its test poses and the HandEdit evaluator's reference views."""
    with plain_errors(debug or context.obj):
        report = api.show_robot(name, out)
    listing = report.sheet.with_name("references.json")
    _show(report, as_json, Views=f"{len(report.urdf_ref_paths)} with masks, listed in {listing}")


@robots.command()
def export(
    context: typer.Context,
    name: Annotated[str, Argument(metavar="ARM+HAND", help="Such as ur5+shadow.")],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR")],
    debug: Debug = False,
) -> None:
    """Write a pair as one URDF for each side, to replay its trajectories in a simulator."""
    with plain_errors(debug or context.obj):
        left, right = api.export_robot(name, out)
    _lines({"Left": str(left), "Right": str(right)})


@robots.command()
def remove(
    context: typer.Context,
    name: Annotated[str, Argument(metavar="NAME", help="A hand that you added.")],
    debug: Debug = False,
) -> None:
    """Forget a hand that you added."""
    with plain_errors(debug or context.obj):
        backup = api.remove_robot(name)
    _lines({"Removed": name, "Backup": str(backup)})


def _show(report: api.RobotReport, as_json: bool, **more: str) -> None:
    if as_json:
        typer.echo(json.dumps(asdict(report), indent=2, default=str))
        return
    errors = ", ".join(f"{pose} {1000 * error_m:.0f}" for pose, error_m in report.tip_error_m.items())
    title = report.name if report.title == report.name else f"{report.name} ({report.title})"
    _lines({"Robot": title, **report.facts, "Tips off, mm": errors})
    for doubt in report.doubts:
        _lines({"Check": doubt})
    _lines(
        {
            **({"Profile": str(report.profile)} if report.profile else {}),
            "Test poses": str(report.sheet),
            **more,
        }
    )


def _lines(facts: dict[str, str]) -> None:
    """Not a table, which would fold a path in two."""
    for heading, text in facts.items():
        typer.echo(f"{heading:<14}{''.join(it if it.isprintable() else ' ' for it in text)}")
