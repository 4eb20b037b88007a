"""Where assets lie, and how a file enters the cache: whole and verified, or not at all."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from veredit.core import progress
from veredit.core.errors import AssetError
from veredit.core.files import file_digest, replacing


def cache_dir() -> Path:
    """`VEREDIT_CACHE`, or else the user's cache folder for Veredit. It may not exist yet."""
    if moved := os.environ.get("VEREDIT_CACHE"):
        return Path(moved).expanduser().absolute()
    return platformdirs.user_cache_path("veredit", appauthor=False)


def mirror_dir() -> Path | None:
    """The folder that `VEREDIT_MIRROR` names, if it is set."""
    if not (setting := os.environ.get("VEREDIT_MIRROR")):
        return None
    mirror = Path(setting).expanduser().absolute()
    if not mirror.is_dir():
        raise AssetError(f"VEREDIT_MIRROR is {setting}, which is not a folder. Correct it or unset it.")
    return mirror


def mirrored_file(filename: str, sha256: str) -> Path | None:
    """The mirror's copy of a file, if it has one."""
    mirror = mirror_dir()
    if mirror is None or not (mirror / filename).exists():
        return None
    if lacking(mirror, {filename: sha256}):
        raise AssetError(
            f"{mirror / filename} is damaged: its SHA-256 is not {sha256}. Replace it or remove it."
        )
    return mirror / filename


def lacking(folder: Path, files: Mapping[str, str]) -> list[str]:
    """Those of `files` (path to SHA-256) that are absent from `folder`, or damaged."""
    return [
        name
        for name, sha256 in files.items()
        if not (folder / name).is_file() or file_digest(folder / name) != sha256
    ]


@contextmanager
def filling(folder: Path) -> Iterator[None]:
    """Be the only process that writes to this folder of the cache."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            yield
    except OSError as error:
        raise AssetError(
            f"Cannot write to the cache at {folder}: {error.strerror or error}. "
            "Set VEREDIT_CACHE to a writable folder with free space."
        ) from error


def under_bar(chunks: Iterable[bytes], what: str, size: int | None) -> Iterator[bytes]:
    with progress.bar(f"Downloading {what}", size) as advance:
        for chunk in chunks:
            yield chunk
            advance(len(chunk))


def store(chunks: Iterable[bytes], path: Path, sha256: str, origin: str) -> None:
    """Write `chunks` to `path`, provided that they have the pinned checksum."""
    digest = hashlib.sha256()
    with replacing(path) as temporary:
        with temporary.open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
        if digest.hexdigest() != sha256:
            raise AssetError(
                f"{path.name} from {origin} is not the pinned file: its SHA-256 is {digest.hexdigest()}, "
                f"not {sha256}. It was discarded. Try again, and check for a proxy that alters downloads."
            )
