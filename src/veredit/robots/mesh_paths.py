"""Finds the file that a URDF's `<mesh>` names."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from veredit.core.errors import AssetError

_PACKAGE = re.compile(r"(?:package|model)://+([^/]+)/(.+)")


def find_mesh(urdf_path: Path, filename: str, search: Path | None = None) -> Path:
    """Resolve a path or a `package://` address, whatever the package's folder is called.

    Args:
        search: A folder to look through as a last resort, for the file whose path ends most alike.
    """
    address = filename.strip().replace("\\", "/")
    for is_exact in (True, False):
        for folder, rest in _places(urdf_path.absolute(), address):
            found = folder / rest if is_exact else _in_any_case(folder, unquote(rest))
            if os.path.isfile(found):  # noqa: PTH113  (Path.is_file raises where a folder is closed to us)
                return found
    if search and (alike := _most_alike(search, address)):
        return alike
    if package := _PACKAGE.fullmatch(address):
        cure = f"Keep the URDF inside its package {package[1]}, put that package on ROS_PACKAGE_PATH, or"
    else:
        cure = "Restore that file, or"
    raise AssetError(
        f"{urdf_path} names the mesh {filename}, which is missing{f' from {search} too' if search else ''}. "
        f"{cure} name the meshes' folder with `veredit robots add URDF --meshes DIR`."
    )


def _places(urdf_path: Path, address: str) -> Iterator[tuple[Path, str]]:
    if not (package := _PACKAGE.fullmatch(address)):
        rest = re.sub(r"^(file|package)://", "", address)
        yield from ((folder, rest) for folder in urdf_path.parents[:2])
        return
    name, rest = package.groups()
    for folder in urdf_path.parents:
        yield from ((folder, rest), (folder, f"{name}/{rest}"))
    for variable, below in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
        for root in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            yield Path(root, below), f"{name}/{rest}"
            if Path(root).name == name:
                yield Path(root), rest


def _in_any_case(folder: Path, rest: str) -> Path:
    """Exports from Windows do not keep to the case of their files' names."""
    for part in Path(rest).parts:
        try:
            names = {it.name.lower(): it.name for it in folder.iterdir()}
        except OSError:
            names = {}
        folder /= names.get(part.lower(), part)
    return folder


def _most_alike(folder: Path, address: str) -> Path | None:
    wanted = address.lower().split("/")[::-1]

    def shared_parts(path: Path) -> int:
        return len([*takewhile(bool, map(str.__eq__, wanted, path.as_posix().lower().split("/")[::-1]))])

    named = sorted(it for it in folder.rglob("*") if it.name.lower() == wanted[0] and it.is_file())
    best = [path for path in named if shared_parts(path) == max(map(shared_parts, named))]
    if len(best) > 1:
        raise AssetError(
            f"The mesh {address} could be {best[0]} or {best[1]}. Give --meshes a narrower folder."
        )
    return best[0] if best else None
