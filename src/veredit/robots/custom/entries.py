"""The catalogue's entry for a user's profile."""

import functools
import hashlib
import re
from pathlib import Path

from veredit.core.files import file_digest
from veredit.core.hands import SIDES
from veredit.robots.custom.checks import first_misfit
from veredit.robots.custom.profile_file import profile_error, read_profile_file
from veredit.robots.kinematics import Kinematics
from veredit.robots.sources import HandEntry, HandFiles
from veredit.robots.urdf import Urdf, read_urdf


def own_entry(path: Path, name: str, label: str) -> HandEntry:
    """Read and check the profile at `path`."""
    title, profiles = read_profile_file(path)
    digests, motors = {}, {}
    for side, profile in profiles.items():
        urdf = read_urdf(path.parent / profile.urdf)
        if misfit := first_misfit(profile, urdf):
            raise profile_error(path, f"{side}.{misfit}")
        urdf = urdf.below(profile.root) if profile.root else urdf
        digests[side] = model_digests(urdf)
        motors[side] = len(Kinematics(urdf, profile.couplings).joint_names)
    # From the settings and not their text, so that a comment changes no edit's id.
    digest = hashlib.sha256(repr((profiles, digests)).encode()).hexdigest()
    source = f"{label}@{digest[:16]}"
    return HandEntry(
        name=name,
        title=title or label,
        dof=motors["right"],
        licence="your own",
        repo="",
        commit="",
        caution=None,
        spellings=(label,),
        ordinary_words=(),
        licence_files=(),
        profiles=profiles,
        wheel=None,
        wheel_profiles={},
        digest=digest,
        own_files={side: HandFiles(source, path.parent, profiles[side], digests[side]) for side in SIDES},
    )


def model_digests(urdf: Urdf) -> dict[str, str]:
    """The SHA-256 of the URDF, its meshes and their companions, by names that survive a move."""
    digests = {"urdf": digest_of(urdf.path)}
    for filename in sorted({visual.filename for visual in urdf.visuals if visual.shape == "mesh"}):
        mesh = urdf.mesh_path(filename)
        digests[filename] = digest_of(mesh)
        digests |= {f"{filename}/{name}": digest_of(mesh.parent / name) for name in companions(mesh)}
    return digests


def companions(mesh: Path) -> list[str]:
    """The material libraries and buffers in or below a mesh's folder that it needs."""
    pattern = {".obj": rb"(?m)^mtllib (.+)$", ".gltf": rb'"uri"\s*:\s*"([^":]+)"'}.get(mesh.suffix.lower())
    found = re.findall(pattern, mesh.read_bytes()) if pattern else []
    names = {Path(name.decode(errors="replace").strip()) for name in found}
    inside = (name for name in names if not name.is_absolute() and ".." not in name.parts)
    return sorted(name.as_posix() for name in inside if (mesh.parent / name).is_file())


def digest_of(path: Path) -> str:
    status = path.stat()
    if status.st_size < 100_000:
        return file_digest(path)
    return _digest_of_version(path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=1024)
def _digest_of_version(path: Path, changed_ns: int, size: int) -> str:
    return file_digest(path)
