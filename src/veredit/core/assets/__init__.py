"""Gets every model and robot: pinned, verified and cached, with no network use once it is at hand.

Each source has a function that fetches what is missing, and a `find_` twin that never downloads.
"""

from veredit.core.assets.cache import cache_dir, mirror_dir
from veredit.core.assets.hub import find_hub_model, hub_cache, hub_model
from veredit.core.assets.repos import find_repo_files, mirrored_repo, repo_files
from veredit.core.assets.wheels import Wheel, find_wheel_files, wheel_files

__all__ = [
    "Wheel",
    "cache_dir",
    "find_hub_model",
    "find_repo_files",
    "find_wheel_files",
    "hub_cache",
    "hub_model",
    "mirror_dir",
    "mirrored_repo",
    "repo_files",
    "wheel_files",
]
