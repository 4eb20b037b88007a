"""Small robots that are written here, so these tests need no downloaded model."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from veredit.core.errors import AssetError, UsageError
from veredit.robots.kinematics import Kinematics
from veredit.robots.normals import creased_normals
from veredit.robots.profile import Coupling, Paint, Profile
from veredit.robots.urdf import read_urdf
from veredit.robots.visuals import build_mesh

BOX = '<geometry><box size="1 1 1"/></geometry>'


def robot(folder, body):
    path = folder / "urdf" / "robot.urdf"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'<robot name="r">{body}</robot>')
    return read_urdf(path)


def joint(name, parent, kind="revolute", limits=(0, 1), extra=""):
    return (
        f'<link name="{name}"/><joint name="{name}" type="{kind}"><parent link="{parent}"/>'
        f'<child link="{name}"/><origin xyz="1 0 0"/><axis xyz="0 0 2"/>'
        f'<limit lower="{limits[0]}" upper="{limits[1]}"/>{extra}</joint>'
    )


def mesh_of(folder, visuals, top="", **looks):
    links = "".join(f'<link name="l{i}"><visual>{it}</visual></link>' for i, it in enumerate(visuals))
    urdf = robot(folder, top + links)
    return build_mesh(urdf, urdf.links, Profile("", "", "+z", "+x", 0.02, {}, **looks))


def colours(mesh):
    return [mesh.albedo[mesh.link == link][0] for link in np.unique(mesh.link)]


def test_a_hinge_and_a_slider_move_as_worked_out_by_hand(tmp_path):
    tree = Kinematics(
        robot(tmp_path, joint("b", "a", "prismatic") + joint("a", "o") + '<link name="o"/>'), {}
    )
    assert (tree.link_names, tree.joint_names) == (["o", "a", "b"], ["b", "a"])
    assert tree.link_poses(np.array([0.3, np.pi / 2]))[2, :3, 3] == pytest.approx([1, 1, 0.3])


def test_mimic_joints_chain_and_narrow_their_motors_limits(tmp_path):
    body = (
        '<link name="o"/>'
        + joint("c", "b", limits=(-2, 0), extra='<mimic joint="b" multiplier="-1"/>')
        + joint("b", "a", limits=(0.7, 9), extra='<mimic joint="a" multiplier="2" offset="0.5"/>')
        + joint("a", "o")
    )
    tree = Kinematics(robot(tmp_path, body), {})
    assert tree.all_joint_values(np.array([0.25])) == pytest.approx([-1, 1, 0.25])
    assert (*tree.lower, *tree.upper) == pytest.approx((0.1, 0.75))


def test_couplings_interpolate(tmp_path):
    urdf = robot(tmp_path, '<link name="o"/>' + joint("a", "o", "prismatic") + joint("b", "o", "continuous"))
    tree = Kinematics(urdf, {"a": Coupling([0.2, 1.0], {"b": [1, 3, 2]})})
    assert [tree.all_joint_values(np.array([a]))[1] for a in (0.2, 0.4, 0.8, 1)] == pytest.approx(
        [1, 2, 2.5, 2]
    )


@pytest.mark.parametrize("q", [[], [0, 0], [np.nan]])
def test_wrong_joint_values_are_refused(tmp_path, q):
    with pytest.raises(UsageError, match="Expected 1 finite joint values"):
        Kinematics(robot(tmp_path, '<link name="o"/>' + joint("a", "o")), {}).link_poses(np.array(q))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            '<link name="o"/>'
            + joint("a", "o")
            + joint("b", "a", limits=(-1, 0), extra='<mimic joint="a"/>'),
            "limits of b lock its motor",
        ),
        ("<link", "not a usable URDF"),
        ('<xacro:include filename="hand.xacro"/>', "xacro template.*pip install xacro"),
        (joint("a", "o", limits=("${low}", 1)), "xacro template"),
        (joint("a", "o", limits=("0,5", 1)), "<joint name='a'>, lower='0,5' should be 1 number"),
        (joint("a", "o", limits=(1, 0)), "lower limit, 1, lies above"),
        (joint("a", "o"), "names the link 'o', which is not defined"),
        ('<link name="o"/><link name="o"/>', "more than one link is called 'o'"),
        ("<link/>", "attribute 'name' is missing"),
        (joint("a", "o", "floating"), "joint a is floating"),
        ('<link name="o"><visual/></link>', "lacks its geometry"),
        ('<link name="o"/><link name="p"/>', "do not form one tree"),
        ('<link name="o"/>' + joint("a", "o", extra='<mimic joint="a"/>'), "mimic no motor"),
    ],
)
def test_broken_files_name_their_fault(tmp_path, body, message):
    with pytest.raises(AssetError, match=message):
        Kinematics(robot(tmp_path, body), {})


@pytest.mark.parametrize("filename", ["../meshes/cube.STL", "package://another_name/meshes/cube.STL"])
def test_meshes_are_found_scaled_and_placed(tmp_path, filename):
    visual = f'<origin xyz="0 0 1"/><geometry><mesh filename="{filename}" scale=".001 .001 .002"/></geometry>'
    with pytest.raises(AssetError, match=r"cube\.STL, which is missing"):
        mesh_of(tmp_path, [visual])
    (tmp_path / "meshes").mkdir()
    (tmp_path / "meshes/cube.STL").write_bytes(trimesh.creation.box((20, 20, 20)).export(file_type="stl"))
    plugin = '<gazebo><plugin filename="lib.so"/></gazebo>'
    assert mesh_of(tmp_path, [visual], plugin).vertices_m.max(axis=0) == pytest.approx([0.01, 0.01, 1.02])


def test_undeclared_prefixes_and_commented_macros_do_no_harm(tmp_path):
    body = '<!-- <xacro:hand/> --><link name="o"/><drake:group name="g"/>'
    assert robot(tmp_path, body).links == ["o"]


def test_a_windows_path_is_found_in_any_case(tmp_path):
    (tmp_path / "meshes").mkdir()
    trimesh.creation.box().export(tmp_path / "meshes/cube.stl")
    assert len(mesh_of(tmp_path, [r'<geometry><mesh filename="..\Meshes\Cube.STL"/></geometry>']).faces) == 12


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.stl", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.glb", "x", "cannot be read"),
    ],
)
def test_a_file_that_is_no_mesh_names_its_cure(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(AssetError, match=message):
        mesh_of(tmp_path, [f'<geometry><mesh filename="../{name}"/></geometry>'])


def test_a_collada_file_keeps_its_unit(tmp_path):
    text = trimesh.creation.box((20, 20, 20)).export(file_type="dae").decode()
    (tmp_path / "a.dae").write_text(text.replace("<up_axis>", '<unit name="mm" meter="0.001"/><up_axis>'))
    mesh = mesh_of(tmp_path, ['<geometry><mesh filename="../a.dae"/></geometry>'])
    assert mesh.vertices_m.max() == pytest.approx(0.01)


def test_a_glb_keeps_its_node_transforms_and_its_own_materials(tmp_path):
    scene = trimesh.Scene()
    for height, rgb in ((1, (255, 51, 51)), (5, (51, 51, 255))):
        part = trimesh.creation.box()
        material = trimesh.visual.material.PBRMaterial(baseColorFactor=rgb, roughnessFactor=0.25)
        part.visual = trimesh.visual.TextureVisuals(material=material)
        scene.add_geometry(part, transform=trimesh.transformations.translation_matrix((0, height, 0)))
    scene.export(tmp_path / "two.glb")
    grey = '<material name="grey"><color rgba=".5 .5 .5 1"/></material>'
    mesh = mesh_of(tmp_path, [f'<geometry><mesh filename="../two.glb"/></geometry>{grey}'])
    high = mesh.vertices_m[:, 1] > 4
    assert high.mean() == 0.5
    assert np.allclose(mesh.albedo, np.where(high[:, None], (0.2, 0.2, 1), (1, 0.2, 0.2)))
    assert np.allclose(mesh.roughness, 0.25)


def test_nameless_materials_stay_apart_and_named_ones_are_shared(tmp_path):
    visuals = [f'{BOX}<material name=""><color rgba="{it} 1"/></material>' for it in ("1 0 0", "0 1 0")]
    shared = '<material name="blue"><color rgba="0 0 1 1"/></material>'
    mesh = mesh_of(tmp_path, [*visuals, f'{BOX}<material name="blue"/>'], shared)
    assert np.allclose(colours(mesh), np.eye(3), atol=0.021)


def test_a_profile_paints_and_hides_parts(tmp_path):
    paint = [Paint("*", "#ffffff", 0.5), Paint("l1/*", "#bc00ff", 0.5)]
    mesh = mesh_of(tmp_path, [BOX] * 3, paint=paint, hidden=["l2/box"])
    assert np.allclose(colours(mesh), [(1, 1, 1), (0.5, 0, 1)], atol=0.021)


def test_primitives_have_their_sizes(tmp_path):
    shapes = ('<box size="1 2 3"/>', '<sphere radius="2"/>', '<cylinder radius="1" length="5"/>')
    mesh = mesh_of(tmp_path, [f"<geometry>{shape}</geometry>" for shape in shapes])
    sizes = [np.ptp(mesh.vertices_m[mesh.link == link], axis=0) for link in range(3)]
    assert np.allclose(sizes, [(1, 2, 3), (4, 4, 4), (2, 2, 5)], rtol=0.01)


def test_normals_are_smooth_round_a_cylinder_and_sharp_at_its_rims():
    cylinder = trimesh.creation.cylinder(radius=1, height=2, sections=24)
    turn = Rotation.from_rotvec((0.3, 0.5, 0.7))
    soup = np.concatenate([turn.apply(np.array(cylinder.triangles).reshape(-1, 3)), np.zeros((3, 3))])
    faces = np.arange(len(soup)).reshape(-1, 3)
    faces[::3] = faces[::3, ::-1]  # wound the other way

    vertices, normals, kept = creased_normals(soup, faces)
    vertices, normals = turn.inv().apply(vertices), turn.inv().apply(normals)
    assert len(kept) == len(cylinder.faces)
    on_cap = np.abs(normals[:, 2]) > 0.5
    assert np.allclose(np.abs(normals[on_cap, 2]), 1)
    outward = np.abs(np.sum(normals[~on_cap, :2] * vertices[~on_cap, :2], axis=1))
    assert outward.min() > np.cos(np.radians(3))  # a flat facet's would be 7.5 degrees off
