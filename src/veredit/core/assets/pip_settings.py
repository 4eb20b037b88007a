"""The user's package-index settings, read as pip reads them. pip itself need not be installed."""

import configparser
import os
import sys
from pathlib import Path

import platformdirs

from veredit.core.errors import AssetError

_FILE_NAME = "pip.ini" if os.name == "nt" else "pip.conf"
_SECTIONS = ("global", "install", "download")
_UV_VARIABLES = {
    "UV_INDEX_URL": "index-url",
    "UV_DEFAULT_INDEX": "index-url",
    "UV_EXTRA_INDEX_URL": "extra-index-url",
}


def pip_settings() -> dict[str, str]:
    """Values by option name (`index-url`). `PIP_*` variables beat uv's, which beat pip's files."""
    parser = configparser.RawConfigParser()
    try:
        parser.read(_config_files(), encoding="utf-8")
    except (configparser.Error, UnicodeError) as error:
        raise AssetError(f"pip's configuration cannot be read. Correct it: {error}") from error
    pairs = [pair for section in _SECTIONS if section in parser for pair in parser.items(section)]
    pairs += [(option, os.environ.get(variable, "")) for variable, option in _UV_VARIABLES.items()]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {option.lower().replace("_", "-"): value for option, value in pairs if value}


def _config_files() -> list[Path]:
    """From the weakest to the strongest."""
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    folders = [
        *platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep),
        "/etc",
    ]
    if not (named and Path(named).exists()):
        user = platformdirs.user_config_dir("pip", appauthor=False, roaming=True)
        folders += ["~/.pip", "~/.config/pip", user]
    files = [Path(folder).expanduser() / _FILE_NAME for folder in [*folders, sys.prefix]]
    return [*files, Path(named)] if named else files
