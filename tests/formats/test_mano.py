import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from veredit.core.errors import InputError
from veredit.formats.mano import load_mano


def skinned(model, rotvecs, betas, parents):
    """The paper's equations as they stand: the 16 joints and all the vertices, by homogeneous matrices."""
    rotations = Rotation.from_rotvec(rotvecs).as_matrix()
    shaped = model["v_template"] + model["shapedirs"] @ betas
    rest = model["J_regressor"] @ shaped
    posed = shaped + model["posedirs"] @ (rotations[1:] - np.eye(3)).ravel()
    chain = []
    for rotation, joint, parent in zip(rotations, rest, parents, strict=True):
        about = np.block([[rotation, (joint - rotation @ joint)[:, None]], [0, 0, 0, 1]])
        chain.append(about if parent < 0 else chain[parent] @ about)
    vertices = np.einsum("vj,jab,vb->va", model["weights"], chain, np.c_[posed, np.ones(778)])
    return np.einsum("jab,jb->ja", chain, np.c_[rest, np.ones(16)])[:, :3], vertices[:, :3]


@pytest.mark.parametrize(("side", "middle_tip"), [("left", 445), ("right", 444)])
def test_joints_and_tips_are_those_of_the_whole_skinned_mesh(datasets, truth, tmp_path, side, middle_tip):
    files, random = datasets.mano_files, np.random.default_rng(0)
    model = truth.model(side) | {
        "v_template": random.normal(0, 0.05, (778, 3)),
        "posedirs": random.normal(0, 0.002, (778, 3, 135)),
        "weights": random.dirichlet(np.ones(16), 778),
    }
    files["write_mano"](tmp_path, side, model)
    rotvecs, betas = random.normal(0, 0.6, (16, 3)), random.normal(0, 1, 10)
    (found,) = load_mano(tmp_path, side).joints_m(Rotation.from_rotvec(rotvecs).as_matrix()[None], betas)
    joints, vertices = skinned(model, rotvecs, betas, files["PARENTS"])
    np.testing.assert_allclose(found[files["NATIVE"]], joints, atol=1e-12)
    np.testing.assert_allclose(found[files["TIPS"]], vertices[[745, 317, middle_tip, 556, 673]], atol=1e-12)


@pytest.mark.parametrize("inside", ["", "mano_v1_2", "mano_v1_2/models", "mano_v1_2/models/MANO_RIGHT.pkl"])
def test_any_level_of_the_unpacked_zip_may_be_named(mano, inside):
    assert load_mano(mano / inside, "left").path == mano / "mano_v1_2/models/MANO_LEFT.pkl"


def test_the_environment_names_the_folder_unless_the_call_does(
    datasets, truth, tmp_path, mano, read, check_hands, monkeypatch
):
    sequence = datasets.write_arctic(tmp_path, truth)
    monkeypatch.setenv("VEREDIT_MANO", str(mano))
    check_hands(episode := read(sequence))
    assert mano / "mano_v1_2/models/MANO_LEFT.pkl" in episode.files
    with pytest.raises(InputError, match=r"no MANO_LEFT\.pkl in .*elsewhere.*unzip"):
        read(sequence, tmp_path / "elsewhere")


def test_a_model_converted_to_plain_arrays_is_read_and_another_model_is_not(truth, tmp_path, mano):
    path = tmp_path / "MANO_LEFT.pkl"
    path.write_bytes(pickle.dumps(truth.model("left")))
    np.testing.assert_allclose(load_mano(tmp_path, "left").shape_m, load_mano(mano, "left").shape_m)
    path.write_bytes(pickle.dumps(truth.model("left") | {"v_template": np.zeros((6890, 3))}))
    with pytest.raises(InputError, match="should be 778 x 3, and is 6890 x 3"):
        load_mano(tmp_path, "left")
