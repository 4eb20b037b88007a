"""`veredit data export`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from veredit import api
from veredit.api.exporting import FORMATS, left_out_in_words
from veredit.cli.options import AsJson, Debug
from veredit.cli.output import plain_errors, show_json, show_text


def export(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="A run folder.")],
    out: Annotated[Path, Option("--out", "-o", metavar="OUT", help="A new folder, or an earlier export.")],
    format: Annotated[
        str,
        Option(
            metavar="|".join(FORMATS),
            help="The accepted edits as a run folder, or the studio's blind comparisons or ratings.",
        ),
    ] = "edits",
    reviewed_only: Annotated[
        bool, Option("--reviewed-only", help="Take only the edits that a person accepted.")
    ] = False,
    with_suspended: Annotated[
        bool, Option("--with-suspended", help="Count the judgements of suspended raters too.")
    ] = False,
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """Copy the accepted edits, or people's preferences or ratings, into a folder of their own."""
    with plain_errors(debug or context.obj):
        done = api.data_export(
            folder, out=out, format=format, reviewed_only=reviewed_only, with_suspended=with_suspended
        )
    if as_json:
        show_json(asdict(done) | {"out": str(done.out)})
        return
    show_text(f"Exported {done.count:,} {done.format.removesuffix('s' * (done.count == 1))} to {done.out}.")
    if done.left_out:
        show_text(left_out_in_words(done.left_out))
