"""Keeps processed meshes on disk, named by the content that they were made from."""

import dataclasses
import hashlib
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from veredit.core.assets import cache_dir
from veredit.core.files import file_digest, replacing
from veredit.robots.mesh import Mesh
from veredit.robots.sources import HandFiles
from veredit.robots.urdf import Urdf

_FIELDS = [field.name for field in dataclasses.fields(Mesh) if field.default is dataclasses.MISSING]
_BUILDERS = ("visuals.py", "normals.py", "urdf.py", "kinematics.py")


def cached_mesh(files: HandFiles, urdf: Urdf, link_names: list[str]) -> Mesh:
    """The hand's mesh from the cache. One that is absent or damaged is built, and stored if possible."""
    path = cache_dir() / "meshes" / f"{urdf.path.stem}-{_key(files)}.npz"
    with (
        suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        path.open("rb") as file,
        np.load(file, allow_pickle=False) as arrays,
    ):
        return Mesh(**{name: arrays[name] for name in _FIELDS})

    from veredit.robots.visuals import build_mesh

    mesh = build_mesh(urdf, link_names, files.profile)
    with suppress(OSError), replacing(path) as temporary:
        np.savez(temporary, **{name: getattr(mesh, name) for name in _FIELDS})
    return mesh


def _key(files: HandFiles) -> str:
    """Changes with the model's files, the profile's looks, and the code that builds meshes."""
    code = [file_digest(Path(__file__).with_name(name)) for name in _BUILDERS]
    looks = (files.profile.paint, files.profile.hidden, files.profile.swapped_names, files.profile.root)
    return hashlib.sha256(repr((sorted(files.digests.items()), looks, code)).encode()).hexdigest()[:20]
