"""These tests need CUDA, and no network: their models are small random ones of the real classes."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch


def helpers(name):
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / name)))


@pytest.fixture(scope="session", autouse=True)
def _needs_cuda():
    if not torch.cuda.is_available():
        pytest.skip("needs CUDA")


@pytest.fixture(autouse=True)
def _uses_the_gpu():
    before = torch.cuda.memory_stats().get("allocated_bytes.all.allocated", 0)
    torch.manual_seed(0)
    yield
    assert torch.cuda.memory_stats()["allocated_bytes.all.allocated"] > before + 4096


@pytest.fixture(scope="session")
def parts():
    return helpers("tiny_pipelines.py")


@pytest.fixture(scope="module")
def tiny(parts, tmp_path_factory):
    yield from parts.shelf(tmp_path_factory.mktemp("pipelines"))


@pytest.fixture(scope="session")
def restorers():
    return helpers("tiny_restorers.py")


@pytest.fixture(scope="session")
def random_networks():
    return helpers("tiny_networks.py")
