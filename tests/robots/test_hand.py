import functools
import subprocess
import sys

import numpy as np
import pytest
import yourdfpy

from veredit.core.errors import UsageError
from veredit.robots.catalogue import find_hand, hands
from veredit.robots.hand import load_hand

EVERY_HAND = [(entry.name, side) for entry in hands() for side in ("left", "right") if entry.dof > 1]
hand_of = functools.cache(load_hand)


@pytest.fixture(autouse=True)
def _needs_the_models(shared):
    pass


@pytest.mark.parametrize(("name", "side"), EVERY_HAND)
def test_kinematics_agree_with_yourdfpy(name, side):
    hand = hand_of(name, side)
    assert len(hand.joint_names) == find_hand(name).dof
    reference = yourdfpy.URDF.load(hand.urdf.path, load_meshes=False)
    q = np.random.default_rng(0).uniform(hand.lower, hand.upper)
    values = dict(zip(hand.all_joint_names, hand.all_joint_values(q), strict=True))
    if (name, side) == ("svh", "left"):  # the profile corrects this sign
        reference.joint_map["left_hand_j5"].mimic.multiplier = -1
    reference.update_cfg({joint: values[joint] for joint in reference.actuated_joint_names})
    assert np.allclose(hand.link_poses(q), [reference.get_transform(it) for it in hand.link_names], atol=1e-5)


@pytest.mark.parametrize(("name", "side"), EVERY_HAND)
def test_no_joint_passes_its_own_limit(name, side):
    hand = hand_of(name, side)
    joints = {joint.name: joint for joint in hand.urdf.joints}
    assert (hand.lower <= hand.upper).all()
    for q in (hand.lower, hand.upper):
        for joint, value in zip(hand.all_joint_names, hand.all_joint_values(q), strict=True):
            assert joints[joint].lower - 1e-9 <= value <= joints[joint].upper + 1e-9, joint


@pytest.mark.parametrize(("name", "side"), EVERY_HAND)
def test_the_wrists_frame_means_the_same_in_every_hand(name, side):
    hand = hand_of(name, side)

    def tips(q):
        T_root_wrist = hand.link_poses(q)[hand.wrist_link] @ hand.T_link_wrist
        return (hand.fingertips(q) - T_root_wrist[:3, 3]) @ T_root_wrist[:3, :3]

    straight, curled = tips(np.clip(0, hand.lower, hand.upper)), tips((hand.lower + hand.upper) / 2)
    assert 0.13 < straight[2, 2] < 0.3
    assert curled[2, 0] > straight[2, 0] + 0.01
    toward_thumb = straight[:, 1] * (1 if side == "right" else -1)
    assert toward_thumb[0] > toward_thumb[2]
    assert (np.diff(toward_thumb[1:]) < 0).all()


@pytest.mark.parametrize(("name", "side"), EVERY_HAND)
def test_the_mesh_is_sound_and_each_finger_reaches_its_tip(name, side):
    hand = hand_of(name, side)
    mesh, q = hand.mesh, (hand.lower + hand.upper) / 2
    for array in (it for it in vars(mesh).values() if isinstance(it, np.ndarray)):
        assert array.flags.c_contiguous
        assert array.dtype in (np.float32, np.int32)
    assert np.allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-4)
    assert (mesh.link[mesh.faces] == mesh.link[mesh.faces[:, :1]]).all()

    poses = hand.posed(q, np.eye(4)).T_camera_link.astype(np.float32)[mesh.link]
    vertices = np.einsum("vij,vj->vi", poses[:, :3, :3], mesh.vertices_m) + poses[:, :3, 3]
    assert 0.1 < np.ptp(vertices, axis=0).max() < 0.5
    assert set(hand.link_finger) == {-1, *hand.fingers}
    for finger, tip in zip(hand.fingers, hand.fingertips(q), strict=True):
        distances = np.linalg.norm(vertices[hand.link_finger[mesh.link] == finger] - tip, axis=1)
        assert distances.min() < 0.012
        assert distances.max() < 0.2


@pytest.mark.parametrize("name", [entry.name for entry in hands()])
def test_both_sides_have_the_same_ranges(name):
    left, right = (np.sort(it.upper - it.lower) for it in (hand_of(name, "left"), hand_of(name, "right")))
    assert np.allclose(left, right, atol=0.1)


def test_abilitys_followers_have_their_offset_and_its_palm_is_not_a_thumb():
    hand = hand_of("ability", "right")
    values = dict(zip(hand.all_joint_names, hand.all_joint_values(np.ones(6)), strict=True))
    assert values["index_q2"] == pytest.approx(1.0585 + 0.7235, abs=1e-3)
    assert hand.link_finger[hand.link_names.index("thumb_base")] == -1


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("finger", ["if", "mf", "rf", "lf"])
def test_rohands_linkages_stay_closed(side, finger):
    """Some point of the connecting bar stays pinned to the distal link all along the slider's travel."""
    hand = hand_of("rohand", side)
    bar, distal = (hand.link_names.index(f"{finger}_{part}_link") for part in ("connecting", "distal"))
    poses = np.array([hand.link_poses(q) for q in np.linspace(hand.lower, hand.upper, 25)])
    T_distal_bar = np.linalg.solve(poses[:, distal], poses[:, bar])[:, :3]
    moves = (T_distal_bar - T_distal_bar.mean(axis=0)).reshape(-1, 4)
    pin = np.linalg.lstsq(moves[:, :3], -moves[:, 3], rcond=1e-3)[0]
    assert 0.02 < np.linalg.norm(pin) < 0.05
    assert np.abs(moves @ (*pin, 1)).max() < 0.002
    assert hand.link_finger[bar] == hand.link_finger[distal] > 0


def test_colours_follow_the_real_hands():
    def albedo(name, side, link):
        hand = hand_of(name, side)
        return hand.mesh.albedo[hand.mesh.link == hand.link_names.index(link)]

    assert albedo("orca", "left", "left_palm").max() < 0.05
    assert albedo("orca", "left", "left_index_ip").max() > 0.7
    assert albedo("wuji", "left", "left_palm_link").max() == albedo("wuji", "right", "right_palm_link").max()
    for name in ("sharpa", "dexhand021"):  # no green pads or red markers
        assert np.ptp(hand_of(name, "right").mesh.albedo, axis=1).max() < 0.05


def test_a_warm_load_imports_no_mesh_library():
    faces = len(hand_of("allegro", "right").mesh.faces)
    code = (
        "import sys; from veredit.robots.hand import load_hand;"
        "print(len(load_hand('allegro', 'right').mesh.faces), *sys.modules)"
    )
    count, *modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert int(count) == faces
    assert not {"trimesh", "yourdfpy", "numba"}.intersection(modules)


@pytest.mark.parametrize("damage", [b"", b"not an archive", b"PK\x03\x04 cut off"])
def test_a_damaged_cached_mesh_is_rebuilt(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("VEREDIT_CACHE", str(tmp_path))
    built = load_hand("svh", "left").mesh
    (cached,) = (tmp_path / "meshes").iterdir()
    cached.write_bytes(damage)
    assert np.array_equal(load_hand("svh", "left").mesh.vertices_m, built.vertices_m)
    assert cached.stat().st_size > built.vertices_m.nbytes


def test_a_cache_that_cannot_be_written_does_not_stop_a_load(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("VEREDIT_CACHE", str(tmp_path / "file"))
    assert len(load_hand("svh", "left").mesh.faces) > 18_000


def test_an_unknown_side_is_refused():
    with pytest.raises(UsageError, match="'left' or 'right', not 'both'"):
        load_hand("allegro", "both")
