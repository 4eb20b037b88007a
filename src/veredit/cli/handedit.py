"""`veredit score handedit`, with the official evaluator's flags."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from veredit import api
from veredit.bench.handedit.settings import FidMode, FidRoiMode, Settings, VlmMode
from veredit.cli.options import AsJson, Debug, Device, sharing
from veredit.cli.output import plain_errors, show_json, show_problem, show_table, show_text
from veredit.metrics.network_names import CLIP_B32, DINOV2_BASE

_MOST_SHOWN = 10


def _number(text: str) -> Any:
    return Option(metavar="N", help=text)


def _file(text: str) -> Any:
    """As text, since the official flags take an empty string for none."""
    return Option(metavar="PATH", help=text)


def _regions(
    roi_pad: Annotated[int, _number("Pixels around each box.")] = Settings.roi_pad,
    roi_dilate_px: Annotated[int, _number("Grow the ROI by a disc of this radius.")] = 0,
    roi_dilate_ratio: Annotated[float, _number("The same, as a share of the shorter side.")] = 0.0,
    disable_lpips: Annotated[bool, Option("--disable-lpips", help="No LPIPS or Interaction.")] = False,
    lpips_weights: Annotated[str | None, _file("A folder with AlexNet's and LPIPS's weights.")] = None,
) -> dict[str, Any]:
    return locals()


def _fid(
    disable_fid: Annotated[bool, Option("--disable-fid", help="No FID.")] = False,
    fid_weights: Annotated[str | None, _file("Inception's weights, or their folder.")] = None,
    fid_roi_mode: Annotated[FidRoiMode, Option(help="The ROI's box, or the ROI on black.")] = "crop",
    fid_batches: Annotated[int, _number("The most pictures for Inception at once.")] = Settings.fid_batches,
    fid_max_items: Annotated[int, _number("Take FID over the first N samples. 0 is all.")] = 0,
    fid_mode: Annotated[
        FidMode, Option(metavar="MODE", help="clean, legacy or legacy_tensorflow.")
    ] = "clean",
) -> dict[str, Any]:
    return locals()


def _embodied(
    disable_embodied: Annotated[
        bool, Option("--disable-embodied", help="No Removal, Fidelity or Interaction.")
    ] = False,
    contact_band_width_px: Annotated[
        int, _number("How far Interaction looks past the object or the ROI.")
    ] = Settings.contact_band_width_px,
    interaction_min_crop_size: Annotated[
        int, _number("Interaction's crops are enlarged to this side.")
    ] = Settings.interaction_min_crop_size,
    shape_model: Annotated[
        str, Option(metavar="MODEL", help="DINOv2, on the hub or in a folder, or none.")
    ] = DINOV2_BASE,
    clip_model: Annotated[
        str, Option(metavar="MODEL", help="CLIP, on the hub or in a folder, or none.")
    ] = CLIP_B32,
    id_clip_weight: Annotated[float, _number("CLIP's weight in Fidelity-ID.")] = Settings.id_clip_weight,
    id_lab_weight: Annotated[float, _number("The colours' weight in it.")] = Settings.id_lab_weight,
    lab_tau: Annotated[float, _number("The colour distance that scores 1/e.")] = Settings.lab_tau,
    lab_size: Annotated[int, _number("The side at which colours are compared.")] = Settings.lab_size,
) -> dict[str, Any]:
    return locals()


def _judge(
    vlm_mode: Annotated[VlmMode, Option(help="Ask a judge (online), or read its scores (merge).")] = "off",
    vlm_offline_jsonl: Annotated[str | None, _file("The scores to merge.")] = None,
    vlm_model: Annotated[
        str, Option(metavar="NAME", help="OpenAI's name for a model, gemini:MODEL or transformers:MODEL.")
    ] = Settings.vlm_model,
    vlm_api_key_path: Annotated[str | None, _file("A file with the key, in place of the variable.")] = None,
    vlm_base_url: Annotated[str | None, Option(metavar="URL", help="The judge's server.")] = None,
    vlm_sleep: Annotated[float, _number("Seconds to wait after asking about a sample.")] = Settings.vlm_sleep,
    vlm_cache_jsonl: Annotated[str | None, _file("For verdicts. [default: metrics/vlm_cache.jsonl]")] = None,
    vlm_concurrency: Annotated[int | None, _number("The most calls to the judge at once.")] = None,
    shuffle_references: Annotated[
        bool, Option("--shuffle-references", help="Hide from the judge which reference is the right one.")
    ] = False,
    seed: Annotated[int, _number("Of that shuffle.")] = 0,
) -> dict[str, Any]:
    return locals()


def _running(
    disable_additions: Annotated[
        bool, Option("--disable-additions", help="Leave out the columns that are not the paper's.")
    ] = False,
    video_frames: Annotated[int, _number("How many frames of a video are scored.")] = Settings.video_frames,
    batch_size: Annotated[int, _number("The most samples for a network at once.")] = Settings.batch_size,
    workers: Annotated[int | None, _number("Threads that read and measure. [default: the cores]")] = None,
    device: Device = "auto",
) -> dict[str, Any]:
    return locals()


@sharing(_regions, _fid, _embodied, _judge, _running)
def handedit(
    context: typer.Context,
    options: api.HandEditOptions,
    manifest: Annotated[Path, Option(metavar="FILE", help="JSON Lines with id, src_path and pred_path.")],
    experiment: Annotated[
        str | None, Option(metavar="NAME", help="The run's name. [default: the manifest's]")
    ] = None,
    output_dir: Annotated[
        Path, Option("--output-dir", "--out", "-o", metavar="DIR", help="The files go to DIR/NAME/metrics.")
    ] = Path("runs"),
    log_level: Annotated[
        Literal["DEBUG", "INFO", "WARNING", "ERROR"], Option(case_sensitive=False, help="How much to print.")
    ] = "INFO",
    as_json: AsJson = False,
    debug: Debug = False,
) -> None:
    """Score an editor's predictions on HandEdit, as its official evaluator does."""
    shown = {"error": 0} if log_level == "ERROR" else {"error": 0, "warning": 0}

    def show(row: dict[str, Any]) -> None:
        for kind in shown.keys() & row.keys():
            shown[kind] += 1
            if shown[kind] <= _MOST_SHOWN or log_level == "DEBUG":
                show_problem(f"{kind:<8} {row['id']}{': ' * bool(row['id'])}{row[kind]}")
            elif shown[kind] == _MOST_SHOWN + 1:
                show_problem(f"Further {kind}s are only in per_sample.jsonl.")

    options["debug"] = debug or context.obj
    with plain_errors(options["debug"]):
        scores = api.score_handedit(
            manifest, experiment=experiment, output_dir=output_dir, on_row=show, **options
        )
    is_quiet = as_json or log_level in ("WARNING", "ERROR")
    if not is_quiet:
        headings, *rows = scores.table()
        show_table(rows, headings)
    for note in scores.notes if log_level != "ERROR" else ():
        (show_problem if is_quiet else show_text)(note)
    if as_json:
        show_json(scores.summary)
    elif not is_quiet:
        show_text(f"Scores: {scores.files.folder}")
    raise typer.Exit(scores.exit_status)
