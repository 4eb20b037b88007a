"""The files that an editor is given, made once for each edit."""

from dataclasses import dataclass
from pathlib import Path

from veredit.bench.cache import ScoreCache, cache_key
from veredit.bench.unpacking import Files, file_of
from veredit.core.errors import UsageError
from veredit.core.files import first_bytes
from veredit.core.images import write_mask, write_rgb
from veredit.formats.humanedit import HumanEdit, read_pair

_VERSION = 2


@dataclass(frozen=True)
class LinedUp:
    source: Path
    truth: Path
    mask: Path | None
    is_reframed: bool
    is_lined_up: bool


def line_up(edit: HumanEdit, files: Files, folder: Path, cache: ScoreCache) -> LinedUp:
    """Raises InputError if a picture cannot be read."""
    source, truth = file_of(edit.source, files, "source"), file_of(edit.truth, files, "edited")
    stored_mask = files(edit.mask) if edit.mask else None
    # Not by content: reopening would then read every picture.
    key = cache_key("pair", _VERSION, *(_stamp(file) for file in (source, truth, stored_mask) if file))
    reframed, mask = folder / f"{key[:20]}-source.png", folder / f"{key[:20]}-mask.png"
    kept = cache.get(key)
    if not kept or (kept["reframed"] and not reframed.exists()) or (kept["mask"] and not mask.exists()):
        pair = read_pair(source, truth, stored_mask)
        try:
            if pair.is_reframed:
                write_rgb(reframed, pair.source)
            if pair.mask is not None:
                write_mask(mask, pair.mask)
        except OSError as error:
            raise UsageError(
                f"Cannot write to {folder}: {error.strerror}. Choose an output folder with free space."
            ) from error
        kept = {"reframed": pair.is_reframed, "mask": pair.mask is not None, "lined_up": pair.is_lined_up}
        cache.put(key, kept)
    given = reframed if kept["reframed"] else source
    return LinedUp(given, truth, mask if kept["mask"] else None, kept["reframed"], kept["lined_up"])


def _stamp(file: Path) -> tuple[str, int, int]:
    first_bytes(file)
    status = file.stat()
    return str(file), status.st_size, status.st_mtime_ns
