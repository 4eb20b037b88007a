import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def tiny():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "tiny_networks.py")))


@pytest.fixture(scope="session")
def peers():
    """What `lpips` and `clean-fid` gave with the same weights, from `benchmarks/network_parity.py --pin`."""
    return json.loads(Path(__file__).with_name("peer_values.json").read_text())


class _Trap:
    def __init__(self, sprung):
        self.sprung = sprung

    def __reduce__(self):
        return Path.touch, (self.sprung,)


@pytest.fixture
def trap(tmp_path):
    """Unpickling it makes the file `trap.sprung`."""
    return _Trap(tmp_path / "sprung")
