import json

import numpy as np
import pytest

from veredit.core.errors import InputError
from veredit.demo import Scene
from veredit.embody.supplied import read_poses

HAND = Scene(frame_count=1).hands(0)[0].joints_m


def written(tmp_path, table, encoding="utf-8"):
    path = tmp_path / "poses.json"
    path.write_text(json.dumps(table, default=np.ndarray.tolist), encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_json_with_absent_frames(tmp_path, encoding):
    poses = read_poses(
        written(tmp_path, {"Right": [HAND, None, 0 * HAND], "left": None}, encoding), 3, (64, 48)
    )
    assert list(poses.joints_m) == ["right"]
    assert np.isfinite(poses.joints_m["right"]).all(axis=(1, 2)).tolist() == [True, False, False]
    assert poses.joints_m["right"][0] == pytest.approx(HAND)
    assert poses.camera is None


def test_reads_npz_and_scales_its_camera(tmp_path):
    intrinsics = [[500, 0, 320], [0, 510, 200], [0, 0, 1]]
    np.savez(tmp_path / "poses.npz", left=HAND, intrinsics=intrinsics, size_wh=(640, 480))
    camera = read_poses(tmp_path / "poses.npz", 1, (1280, 960)).camera
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == (1000, 1020, 640, 400)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([1, 2], "which hand is which"),
        ({"hand": HAND}, "holds no hand; its keys are .'hand'."),
        ({"right": HAND[:, :2]}, "has the shape .21, 2."),
        ({"right": [HAND, HAND]}, "has 2 frames, but the input has 1"),
        ({"right": [[None, 0, 1], *HAND[1:]]}, "null, NaN or infinite"),
        (
            {"right": HAND[[0, 5, 6, 7, 9, 10, 11, 17, 18, 19, 13, 14, 15, 1, 2, 3, 4, 8, 12, 16, 20]]},
            "order",
        ),
        ({"right": HAND * 1000}, "in metres"),
        ({"right": HAND * (1, 1, -1)}, "never in front of the camera"),
        ({"right": [["a", "b"], 3]}, "not a regular array"),
        ({"right": HAND, "intrinsics": [500, 500]}, "camera in poses.json is unusable"),
    ],
)
def test_says_what_is_wrong(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        read_poses(written(tmp_path, table), 1, (64, 48))


def test_never_unpickles(tmp_path):
    np.savez(tmp_path / "poses.npz", right=np.array([{"joints": HAND}], object))
    with pytest.raises(InputError, match="cannot be read"):
        read_poses(tmp_path / "poses.npz", 1, (64, 48))
