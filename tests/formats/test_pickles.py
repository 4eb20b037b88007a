import pickle
import tracemalloc

import numpy as np
import pytest
import torch
from scipy.sparse import csc_matrix, csr_matrix

from veredit.core.errors import InputError
from veredit.formats.pickles import load_npy, load_pickle

GRID = np.arange(24.0).reshape(2, 3, 4)
VALUES = {
    "plain": GRID,
    "fortran": np.asfortranarray(GRID),
    "shuffled": GRID.transpose(1, 0, 2),
    "big-endian": GRID.astype(">i4"),
    "empty": np.zeros((0, 3)),
    "text": np.array(["cup", "lid"]),
    "objects": np.array(["cup", "lid"], object),
    "scalar": np.float32(1.5),
    "tensor": torch.tensor(GRID, dtype=torch.float32),
    "view": torch.tensor(GRID)[1, :, 1:].T,
    "one": torch.tensor(7),
    "parameter": torch.nn.Parameter(torch.ones(2), requires_grad=False),
}


@pytest.mark.parametrize("protocol", range(6))
def test_arrays_and_tensors_keep_their_values(tmp_path, protocol):
    sparse = {"csc": csc_matrix(GRID[0]), "csr": csr_matrix(GRID[0])}
    (path := tmp_path / "a.pkl").write_bytes(pickle.dumps(VALUES | sparse | {np.int64(3): {4}}, protocol))
    loaded = load_pickle(path)
    assert loaded[3] == {4}
    for key, value in (VALUES | dict.fromkeys(sparse, GRID[0])).items():
        assert np.array_equal(np.asarray(loaded[key]), np.asarray(value)), key


def test_an_npy_of_numpy_1(tmp_path):
    with (path := tmp_path / "a.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "|O", "fortran_order": False, "shape": ()})
        content = pickle.dumps(np.array({"big": np.arange(999.0)}), 3)
        file.write(content.replace(b"numpy._core", b"numpy.core"))
    assert np.array_equal(load_npy(path)["big"], np.arange(999.0))


def test_an_npys_large_arrays_stay_on_disk(tmp_path):
    np.save(path := tmp_path / "a.npy", {"large": np.ones(2_000_000), "small": GRID})
    tracemalloc.start()
    loaded = load_npy(path)
    assert np.asarray(loaded["large"])[-1] == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 10
    assert np.array_equal(loaded["small"], GRID)


class Call:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def test_code_is_refused_and_not_run(tmp_path):
    call = Call(open, str(mark := tmp_path / "ran"), "w")
    (tmp_path / "a.pkl").write_bytes(pickle.dumps({"pose": call}))
    np.save(tmp_path / "a.npy", {"pose": call})
    for load, name in ((load_pickle, "a.pkl"), (load_npy, "a.npy")):
        with pytest.raises(InputError, match=r"asks for _?io\.open.*not loaded"):
            load(tmp_path / name)
    assert not mark.exists()


def test_code_inside_a_tensor_is_not_run(tmp_path):
    inner = pickle.dumps(Call(open, str(mark := tmp_path / "ran"), "w"))
    storage = Call(torch.storage._load_from_bytes, inner)
    tensor = Call(torch._utils._rebuild_tensor_v2, storage, 0, (1,), (1,), False, {})
    (path := tmp_path / "a.pkl").write_bytes(pickle.dumps(tensor))
    with pytest.raises(pickle.UnpicklingError, match=r"io\.open"):
        np.asarray(load_pickle(path))
    assert not mark.exists()
