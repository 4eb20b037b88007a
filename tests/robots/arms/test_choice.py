import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from veredit.core.errors import UsageError
from veredit.robots.arms import parse_base


def test_a_digit_is_a_rank():
    assert [(it.rank, dict(it.poses)) for it in map(parse_base, ("1", " 2", "3"))] == [
        (1, {}),
        (2, {}),
        (3, {}),
    ]


def test_inline_poses_take_a_yaw_or_three_angles():
    choice = parse_base("World: left=1e-1, 0.4, -0.5, 30; right=0,-0.4,-0.5,10,20,30")
    assert choice.frame == "world"
    assert np.allclose(choice.T_frame_base("left")[:3, 3], (0.1, 0.4, -0.5))
    for side, angles in (("left", (0, 0, 30)), ("right", (10, 20, 30))):
        expected = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
        assert np.allclose(choice.T_frame_base(side)[:3, :3], expected)


def test_files_say_the_same_as_the_inline_form(tmp_path):
    inline = parse_base("camera:right=0.1,0.2,0.3,10,20,30")
    (tmp_path / "rig.toml").write_text(
        'frame = "camera"\n[right]\nxyz_m = [0.1, 0.2, 0.3]\nrpy_deg = [10, 20, 30]'
    )
    assert parse_base(str(tmp_path / "rig.toml")) == inline
    rounded = inline.T_frame_base("right").round(3).tolist()
    (tmp_path / "rig.json").write_text(json.dumps({"frame": "camera", "right": {"matrix": rounded}}))
    pose = parse_base(str(tmp_path / "rig.json")).T_frame_base("right")
    assert np.allclose(pose, inline.T_frame_base("right"), atol=1e-3)
    assert np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=1e-12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4", "Give 1, 2 or 3"),
        ("", "Give 1, 2 or 3"),
        ("0.1,0.2,0.3", "right=-0.3"),
        ("1=2", "Give 1, 2 or 3"),
        ("right=1,2", "needs 3, 4 or 6"),
        ("right=1,2,nan", "three numbers"),
        ("right=1,2,3,ten", "three angles"),
        ("middle=1,2,3", "'left', 'right' or both"),
        ("right=1,2,3;right=1,2,3", "twice"),
        ("table:right=1,2,3", "level, camera, world"),
        ("right=-300,-400,-500", "in metres"),
        ("nowhere.toml", "cannot be read"),
    ],
)
def test_bad_text_is_told_its_cure(text, message):
    with pytest.raises(UsageError, match=message):
        parse_base(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "syntax"),
        ("[1, 2]", "It has: list"),
        ('{"right": {"xyz": [0, 0, 0]}}', "must hold 'xyz_m'"),
        ('{"right": {"matrix": [[1, 0], [0, 1]]}}', "4 rows of 4"),
        (json.dumps({"left": {"matrix": np.diag([1, 1, -1, 1]).tolist()}}), "not a rotation"),
    ],
)
def test_a_bad_file_is_told_its_cure(tmp_path, content, message):
    (tmp_path / "rig.json").write_text(content)
    with pytest.raises(UsageError, match=message):
        parse_base(str(tmp_path / "rig.json"))
