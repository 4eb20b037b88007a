import itertools
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from veredit import api

TESTS = Path(__file__).parents[3]
NO_NETWORKS = {"disable_lpips": True, "disable_fid": True, "shape_model": "none", "clip_model": "none"}

chat_server = runpy.run_path(str(TESTS / "chat_servers.py"))["chat_server"]


def _module(name):
    return SimpleNamespace(**runpy.run_path(str(TESTS / f"{name}.py")))


@pytest.fixture(scope="session")
def plain():
    return _module("plain_handedit")


@pytest.fixture(scope="session")
def made():
    return _module("handedit_samples")


@pytest.fixture(scope="session")
def tiny():
    return _module("tiny_networks")


@pytest.fixture
def sample(made, tmp_path):
    """Writes a sample, and gives its record."""
    return lambda number, *size_wh, **fields: made.write_sample(
        tmp_path / "files", number, *size_wh, **fields
    )


@pytest.fixture
def manifest(made, tmp_path):
    numbers = itertools.count()
    return lambda *records: made.write_manifest(tmp_path / f"manifest-{next(numbers)}.jsonl", records)


@pytest.fixture
def score(manifest, tmp_path):
    """Scores records. Networks and added columns are off unless asked for, and all calls share a cache."""

    def run(*records, **options):
        options = NO_NETWORKS | {"disable_additions": True} | options
        return api.score_handedit(manifest(*records), output_dir=tmp_path / "runs", **options)

    return run


class MeanColour:
    """In the place of an embedder or of Inception. It notes the size of each batch."""

    name = identity = "mean colour"

    def __init__(self):
        self.batches = []

    def features(self, pictures):
        self.batches.append(len(pictures))
        return np.array([it.mean(axis=(0, 1)) for it in pictures])

    def embed(self, pictures):
        features = self.features(pictures)
        return features / np.linalg.norm(features, axis=1, keepdims=True)


@pytest.fixture
def network():
    return MeanColour()
