"""Files of a GitHub repository at a pinned commit."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

from veredit.core import progress
from veredit.core.assets.cache import cache_dir, filling, lacking, mirror_dir, store
from veredit.core.errors import AssetError

_GITHUB = "https://github.com"
_LFS_POINTER = b"version https://git-lfs"
_TIMEOUT_S = 30


def mirrored_repo(repo: str, files: Iterable[str]) -> Path | None:
    """`$VEREDIT_MIRROR/<owner>__<repo>`, if it has all of `files`."""
    if (mirror := mirror_dir()) is None:
        return None
    folder = mirror / _folder_name(repo)
    return folder if folder.is_dir() and all((folder / name).is_file() for name in files) else None


def find_repo_files(repo: str, commit: str, files: Mapping[str, str]) -> Path | None:
    """As `repo_files`, but None where that would download."""
    if mirrored := mirrored_repo(repo, files):
        if changed := lacking(mirrored, files):
            raise AssetError(
                f"{mirrored / changed[0]} is not the file of {repo} at commit {commit}. "
                "Check out that commit with Git LFS installed, or remove the folder from VEREDIT_MIRROR."
            )
        return mirrored
    folder = _cached_folder(repo, commit)
    return None if lacking(folder, files) else folder


def repo_files(repo: str, commit: str, files: Mapping[str, str], *, notice: str | None = None) -> Path:
    """The folder under which `files` lie: in the mirror, else in the cache, downloaded if need be.

    Args:
        repo: `owner/name`.
        commit: The full hash.
        files: Each path in the repository, with its SHA-256.
        notice: Shown before anything is downloaded, such as a warning about the licence.
    """
    if found := find_repo_files(repo, commit, files):
        return found
    folder = _cached_folder(repo, commit)
    if notice:
        progress.notify(notice)
    with filling(folder):
        _download(repo, commit, {name: files[name] for name in lacking(folder, files)}, folder)
    return folder


def _folder_name(repo: str) -> str:
    return repo.replace("/", "__")


def _cached_folder(repo: str, commit: str) -> Path:
    return cache_dir() / "repos" / _folder_name(repo) / commit


def _download(repo: str, commit: str, files: Mapping[str, str], folder: Path) -> None:
    import httpx2

    def failure(name: str, cause: str) -> AssetError:
        return AssetError(
            f"Cannot download {name} from {repo}: {cause}. Check the network. To work offline, check out "
            f"commit {commit} as {_folder_name(repo)} in a folder, and set VEREDIT_MIRROR to that folder."
        )

    # Unlike the raw-content host, the site's /raw/ route redirects to the content of a Git LFS file.
    base = f"{(os.environ.get('VEREDIT_GITHUB_URL') or _GITHUB).rstrip('/')}/{repo}/raw/{commit}"
    with httpx2.Client(follow_redirects=True, timeout=_TIMEOUT_S) as client:
        for name, sha256 in progress.track(files.items(), f"Downloading {repo}"):
            try:
                response = client.get(f"{base}/{quote(name)}")
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise failure(name, str(error) or type(error).__name__) from error
            if not response.is_success:
                raise failure(name, f"the server answered {response.status_code} {response.reason_phrase}")
            if response.content.startswith(_LFS_POINTER):
                raise failure(name, "the server sent a Git LFS pointer in place of the file")
            store([response.content], folder / name, sha256, repo)
