"""`veredit review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from veredit import api
from veredit.api.reviewing import LOOPBACK
from veredit.cli.options import Adapter, AsJson, Debug, Detector, Device, Judge, Matcher, editor_option
from veredit.cli.output import plain_errors, show_json, show_text
from veredit.editors.names import DEFAULT_EDITOR
from veredit.review.config import MOST_UPLOAD_MB
from veredit.verify.settings import DEFAULT_JUDGE

if TYPE_CHECKING:
    from veredit.review.serving import Server


def review(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="A run folder, or a new folder for a new project.")],
    port: Annotated[
        int | None, Option(metavar="N", help="0 takes any. [default: the first free one from 8765 on]")
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = LOOPBACK,
    photos: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Photos to import for curation. Repeatable.")
    ] = None,
    editor: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"One that annotators may call. Repeatable. [default: {DEFAULT_EDITOR}]"),
    ] = None,
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="For the editors, as in `edit`. Repeatable.")
    ] = None,
    max_calls: Annotated[
        int | None, Option(metavar="N", help="The project's most calls to hosted editors and functions.")
    ] = None,
    judge: Judge = DEFAULT_JUDGE,
    vlm: Annotated[
        str | None, Option(metavar="NAME", help="A chat model that flags photos and writes captions.")
    ] = None,
    editor_url: Annotated[str | None, Option(metavar="URL", help="The hosted editor's server.")] = None,
    judge_url: Annotated[str | None, Option(metavar="URL", help="The judge's server.")] = None,
    vlm_url: Annotated[str | None, Option(metavar="URL", help="The chat model's server.")] = None,
    adapter: Adapter = None,
    detector: Detector = "auto",
    matcher: Matcher = "auto",
    segmenter: Annotated[
        str, Option(metavar="MODEL", help="SAM 2, on the hub or in a folder, or none.")
    ] = "auto",
    device: Device = "auto",
    max_upload: Annotated[int, Option(metavar="MB", help="The largest picture to take.")] = MOST_UPLOAD_MB,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="A PEM file, to serve HTTPS.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's key.")] = None,
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """Review edits, and make new pairs, in the browser: alone or as a team.

    Example: veredit review out --port 8765
    """

    def announce(server: "Server") -> None:
        if as_json:
            show_json({"url": server.url, "link": server.link})
        else:
            show_text(f"The studio is serving {server.project.folder.path}. This link signs you in:")
            show_text(server.link)
            show_text("Keep it to yourself, and invite others under Team. Ctrl-C stops the studio.")

    with plain_errors(debug or context.obj):
        api.review(
            folder,
            port=port,
            host=host,
            photos=photos or (),
            certificate=certificate,
            key=key,
            on_ready=announce,
            editors=editor or [DEFAULT_EDITOR],
            editor_url=editor_url,
            editor_options=dict(map(editor_option, option or [])),
            max_calls=max_calls,
            judge=judge,
            judge_url=judge_url,
            adapter=adapter,
            vlm=vlm,
            vlm_url=vlm_url,
            detector=detector,
            matcher=matcher,
            segmenter=segmenter,
            device=device,
            max_upload_mb=max_upload,
        )
