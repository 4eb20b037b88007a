"""A manifest's records as tasks for editors."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from veredit.bench.cache import cache_key
from veredit.bench.handedit.decoding import read_grey_mask
from veredit.bench.handedit.reading import digest_of, is_clip
from veredit.bench.handedit.scene import roi_of
from veredit.bench.handedit.settings import Settings
from veredit.bench.model import ALL, Case, Opening
from veredit.bench.sampling import spread
from veredit.core import progress, threads
from veredit.core.errors import InputError
from veredit.core.files import first_bytes
from veredit.core.images import read_picture, write_mask
from veredit.formats.handedit import SCOPES, BadLine, Manifest, Sample
from veredit.formats.tables import named_lines


def read_cases(
    manifest: Manifest, opening: Opening, settings: Settings
) -> tuple[list[Sample], list[Case], list[str]]:
    """The records within the limit, a case for each, and a note of those that cannot be used."""
    items = [_checked(item) for item in manifest]
    bad = [item for item in items if isinstance(item, BadLine)]
    named = named_lines(bad)
    sound = [item for item in items if isinstance(item, Sample)]
    samples = spread(sound, opening.limit, lambda it: (it.scope, it.target, it.dataset))
    if not samples:
        raise InputError(f"No record of {opening.data.name} can be used. {named}")
    folder = opening.workspace.absolute() / "masks"
    with threads.pool(threads.cores()) as pool:
        written = pool.map(lambda sample: _written_roi(sample, folder, settings), samples)
        masks = list(progress.track(written, "Reading the cases", len(samples)))
    targets = defaultdict(set)
    for sample in samples:
        targets[sample.scope].add(sample.target)
    cases = [_case(it, mask, len(targets[it.scope]) > 1) for it, mask in zip(samples, masks, strict=True)]
    return samples, cases, [f"Records left out, as they cannot be used: {len(bad):,}. {named}"] if bad else []


def blocks_of(cases: Sequence[Case]) -> list[str]:
    """The paper's tracks, any others, and then each track's robots."""
    tracks = {case.blocks[0] for case in cases}
    robots = {block for case in cases for block in case.blocks[1:]}
    return [*(it for it in SCOPES if it in tracks), *sorted(tracks - set(SCOPES)), *sorted(robots)]


def _checked(item: Sample | BadLine) -> Sample | BadLine:
    try:
        if isinstance(item, Sample):
            first_bytes(item.src)
    except InputError as error:
        return BadLine(item.line, str(error), item.id)
    return item


def _case(sample: Sample, mask: Path | None, has_rivals: bool) -> Case:
    track = sample.scope or ALL
    return Case(
        id=sample.id,
        source=sample.src,
        instruction=sample.instruction,
        mask=mask,
        references=sample.refs[:1],
        truth=sample.gt,
        blocks=(track, f"{track}: {sample.target}") if has_rivals and sample.target else (track,),
        # One frame with several robots is no more independent than one clip's frames are.
        cluster=f"{sample.dataset}/{sample.clip}" if sample.clip else str(sample.src),
    )


def _written_roi(sample: Sample, folder: Path, settings: Settings) -> Path | None:
    """None for a video, and where a mask cannot be read, which scoring reports."""
    paths = [path for path in (sample.human_mask, sample.robot_mask) if path]
    if not paths or is_clip(sample.src):
        return None
    with suppress(InputError):
        target = folder / f"{cache_key(*map(digest_of, [sample.src, *paths]))[:32]}.png"
        if not target.is_file():
            masks = [read_grey_mask(path)[0] for path in paths]
            write_mask(target, roi_of(masks, read_picture(sample.src).size_wh, settings))
        return target
    return None
