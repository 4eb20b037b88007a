"""The commands and their options."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from veredit import __version__, api
from veredit.api.editing import DEMO_FOLDER
from veredit.cli.options import AsJson, Debug
from veredit.cli.output import finish, plain_errors, show_record, show_table
from veredit.cli.robots import robots
from veredit.embody.settings import DEFAULT_FOV_DEG, DEFAULT_SEGMENTER
from veredit.robots.catalogue import DEFAULT_HAND

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(robots, name="robots")

Out = Annotated[
    Path, Option("--out", "-o", metavar="DIR", help="The run folder. Earlier edits in it are kept.")
]
Fov = Annotated[
    float | None,
    Option(
        metavar="DEGREES",
        help=f"The field of view across the longer side. By default EXIF's, or else {DEFAULT_FOV_DEG:g}.",
    ),
]
Poses = Annotated[Path | None, Option(metavar="FILE", help="The hands' 3D joints, as JSON or NPZ.")]
HumanMask = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="The human's mask, white inside. For a clip, a video or a folder of pictures."
    ),
]
Segmenter = Annotated[str, Option(metavar="MODEL", help="A SAM 2.1 model on the hub, or its folder.")]
Device = Annotated[str, Option(metavar="NAME", help="Where the models run: auto, cpu, cuda, ...")]
Seed = Annotated[int, Option(metavar="N", help="Of the background fill and the grain.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"veredit {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
    debug: Debug = False,
) -> None:
    """Edit pictures and videos by instruction, and check every edit.

    The exit status is 0 when nothing was rejected or failed, 1 when something was, and 2 when the call or
    its only input is unusable.
    """
    context.obj = debug


@app.command()
def demo(
    context: typer.Context, out: Out = Path(DEMO_FOLDER), as_json: AsJson = False, debug: Debug = False
) -> None:
    """Make a short first-person clip, and give it a robot's hand."""
    with plain_errors(debug := debug or context.obj):
        run = api.demo(out, on_record=None if as_json else show_record, debug=debug)
    finish(run, as_json)


@app.command()
def embody(
    context: typer.Context,
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Pictures, videos, or folders of them.")],
    out: Out,
    robot: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"See `veredit robots list`. Repeat it for several. [default: {DEFAULT_HAND}]",
        ),
    ] = None,
    fov: Fov = None,
    poses: Poses = None,
    mask: HumanMask = None,
    segmenter: Segmenter = DEFAULT_SEGMENTER,
    device: Device = "auto",
    seed: Seed = 0,
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """Replace human hands with a robot's, and save its joint values."""
    with plain_errors(debug := debug or context.obj):
        run = api.embody(
            inputs,
            robot or DEFAULT_HAND,
            out=out,
            fov_deg=fov,
            poses=poses,
            mask=mask,
            segmenter=segmenter,
            device=device,
            seed=seed,
            on_record=None if as_json else show_record,
            debug=debug,
        )
    finish(run, as_json)


@app.command()
def edit(
    context: typer.Context,
    input: Annotated[Path, Argument(metavar="INPUT", help="A picture, a video, or a folder of them.")],
    instruction: Annotated[
        str, Argument(metavar="INSTRUCTION", help='Such as "replace my hands with Allegro hands".')
    ],
    out: Out,
    editor: Annotated[
        str, Option(metavar="NAME", help="robot, or auto to choose by the instruction.")
    ] = "auto",
    fov: Fov = None,
    poses: Poses = None,
    mask: HumanMask = None,
    segmenter: Segmenter = DEFAULT_SEGMENTER,
    device: Device = "auto",
    seed: Seed = 0,
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """Carry out an instruction, and check the result."""
    with plain_errors(debug := debug or context.obj):
        run = api.edit(
            input,
            instruction,
            out=out,
            editor=editor,
            fov_deg=fov,
            poses=poses,
            mask=mask,
            segmenter=segmenter,
            device=device,
            seed=seed,
            on_record=None if as_json else show_record,
            debug=debug,
        )
    finish(run, as_json)


@app.command()
def doctor(context: typer.Context, as_json: AsJson = False, debug: Debug = False) -> None:
    """Check the installation, and say what is still to be downloaded."""
    with plain_errors(debug or context.obj):
        findings = api.doctor()
    if as_json:
        typer.echo(json.dumps([asdict(finding) for finding in findings], indent=2))
    else:
        show_table((finding.state, finding.subject, finding.detail) for finding in findings)
    raise typer.Exit(int(any(finding.state == "problem" for finding in findings)))
