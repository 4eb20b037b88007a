"""Single files of weights, which their publishers serve themselves."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from veredit.core.assets.cache import cache_dir, filling, lacking, mirrored_file, store, under_bar
from veredit.core.errors import AssetError

_CONNECT_S, _READ_S = 5, 60
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Published:
    url: str
    sha256: str
    also_in: Path | None = None
    """A folder where another program leaves the file. Anyone may be able to write there."""

    @property
    def filename(self) -> str:
        return self.url.rpartition("/")[2]


def weights_dir() -> Path | None:
    """The folder that `VEREDIT_WEIGHTS` names. When it is set, weights come from nowhere else."""
    setting = os.environ.get("VEREDIT_WEIGHTS")
    return Path(setting).expanduser().absolute() if setting else None


def first_in(folder: Path, patterns: Sequence[str]) -> Path | None:
    """The file that matches the earliest of these patterns."""
    return next((it for pattern in patterns for it in sorted(folder.glob(pattern)) if it.is_file()), None)


def required_in(folder: Path, patterns: Sequence[str], origin: str) -> Path:
    """As `first_in`, in a folder that the user chose. The first pattern is the publisher's name."""
    if found := first_in(folder, patterns):
        return found
    subject = f"VEREDIT_WEIGHTS names {folder}, which" if folder == weights_dir() else str(folder)
    problem = f"has no {patterns[0]}" if folder.is_dir() else "does not exist"
    raise AssetError(f"{subject} {problem}. Get {patterns[0]} from {origin}, and put it in that folder.")


def find_published_file(file: Published) -> Path | None:
    """As `published_file`, but None where that would download."""
    if mirrored := mirrored_file(file.filename, file.sha256):
        return mirrored
    for folder in (_folder(), _torch_folder()):
        with suppress(OSError):
            if not lacking(folder, {file.filename: file.sha256}):
                return folder / file.filename
    return _adopted(file)


def published_file(file: Published) -> Path:
    """The very file: from the mirror, our cache or another program's, and downloaded if need be."""
    if found := find_published_file(file):
        return found
    with filling(_folder()):
        if lacking(_folder(), {file.filename: file.sha256}):
            _download(file)
    return _folder() / file.filename


def _folder() -> Path:
    return cache_dir() / "weights"


def _torch_folder() -> Path:
    import torch

    return Path(torch.hub.get_dir()) / "checkpoints"


def _adopted(file: Published) -> Path | None:
    """A copy in our cache, where nobody can swap it between the check and the use."""
    if file.also_in is None or not os.path.isfile(file.also_in / file.filename):  # noqa: PTH113
        return None
    with suppress(AssetError), filling(_folder()):
        store(_chunks(file.also_in / file.filename), _folder() / file.filename, file.sha256, "the disk")
        return _folder() / file.filename
    return None


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def _download(file: Published) -> None:
    import httpx2

    timeout = httpx2.Timeout(_READ_S, connect=_CONNECT_S)
    try:
        with httpx2.stream("GET", file.url, follow_redirects=True, timeout=timeout) as response:
            if response.is_success:
                size = int(response.headers.get("content-length", 0)) or None
                chunks = under_bar(response.iter_bytes(), file.filename, size)
                store(chunks, _folder() / file.filename, file.sha256, response.url.host)
                return
            cause = f"the server answered {response.status_code} {response.reason_phrase}"
    except httpx2.HTTPError as error:
        cause = str(error) or type(error).__name__
    raise AssetError(
        f"Cannot download {file.filename}: {cause}. Check the network. To work offline, get it from "
        f"{file.url}, put it in a folder and set VEREDIT_WEIGHTS to the folder."
    )
