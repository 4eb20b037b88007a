from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from veredit.core.camera import Camera
from veredit.core.errors import UsageError
from veredit.robots.mesh import Mesh, PosedMesh
from veredit.robots.render import Light, Stage, depth_map, render, shadow
from veredit.robots.render import stage as stage_module
from veredit.robots.render.outlines import smooth_outlines
from veredit.robots.render.simplifying import simple_surface

CAMERA = Camera.from_focal(160, 120, 200)
WHOLE = (0, 0, 160, 120)
BLACK = (0, 0, 0)
HEAD_ON = Light(direction=(0, 0, -1), up=(0, 0, -1))


def mesh_of(vertices, faces, normals, albedo=0.5, roughness=1.0, metallic=0.0):
    count = len(vertices)
    return Mesh(
        vertices_m=np.array(vertices, np.float32),
        normals=np.full((count, 3), normals, np.float32),
        faces=np.array(faces, np.int32).reshape(-1, 3),
        albedo=np.full((count, 3), albedo, np.float32),
        roughness=np.full(count, roughness, np.float32),
        metallic=np.full(count, metallic, np.float32),
        link=np.zeros(count, np.int32),
    )


def at(mesh, position=(0, 0, 0), turn_deg=(0, 0, 0)):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_euler("xyz", turn_deg, degrees=True).as_matrix(), position
    return PosedMesh(mesh, pose[None])


def square(half_m, **material):
    corners = half_m * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    return mesh_of(corners, [[0, 1, 2], [0, 2, 3]], (0, 0, -1), **material)


def ball(radius_m, subdivisions=4, **material):
    sphere = trimesh.creation.icosphere(subdivisions)
    return mesh_of(radius_m * sphere.vertices, sphere.faces, sphere.vertices, **material)


def whole(layer, name, elsewhere=0):
    part = getattr(layer, name)
    picture = np.full((CAMERA.height, CAMERA.width, *part.shape[2:]), elsewhere, part.dtype)
    picture[layer.window] = part
    return picture


def rays(camera=CAMERA):
    return camera.unproject(
        np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1) + 0.5
    )


def centroid(weights):
    rows, columns = np.indices(weights.shape) + 0.5
    return np.array([np.average(columns, weights=weights), np.average(rows, weights=weights)])


class TestGeometry:
    def test_a_ball_has_the_depth_and_the_area_of_a_true_sphere(self):
        layer = render([at(ball(0.08, 5), (0, 0, 0.5))], CAMERA, Light(), samples=1)
        ray = rays()
        a, b = (ray**2).sum(-1), ray[..., 2] * 0.5
        discriminant = b**2 - a * (0.5**2 - 0.08**2)
        inside = discriminant > 2e-4
        expected = (b - np.sqrt(discriminant.clip(0))) / a
        assert whole(layer, "depth_m")[inside] == pytest.approx(expected[inside], abs=2e-4)
        assert layer.alpha.sum() == pytest.approx((discriminant > 0).sum(), rel=0.003)

    @pytest.mark.parametrize("seed", range(3))
    def test_triangles_on_both_sides_of_the_camera_match_embree(self, seed):
        scenes = pytest.importorskip("embreex.rtcore_scene", reason="needs embreex, the reference")
        from embreex.mesh_construction import TriangleMesh

        random = np.random.default_rng(seed)
        corners = random.uniform((-0.2, -0.2, -0.05), (0.2, 0.2, 0.5), (60, 1, 3))
        corners = corners + random.normal(0, 0.07, (60, 3, 3))
        mesh = mesh_of(corners.reshape(-1, 3), np.arange(180), (0, 0, 1))
        mesh = replace(mesh, link=np.arange(60, dtype=np.int32).repeat(3))
        layer = render([PosedMesh(mesh, np.tile(np.eye(4), (60, 1, 1)))], CAMERA, Light(), samples=1)

        scene = scenes.EmbreeScene()
        TriangleMesh(scene, mesh.vertices_m, mesh.faces)
        directions = rays().reshape(-1, 3).astype(np.float32)
        hits = scene.run(directions * np.float32(0.01), directions, output=1)
        face, depth_m = hits["primID"].reshape(120, 160), hits["tfar"].reshape(120, 160) + 0.01
        same = whole(layer, "link", -1) == face
        assert same.mean() > 0.999
        assert whole(layer, "depth_m")[same & (face >= 0)] == pytest.approx(
            depth_m[same & (face >= 0)], rel=1e-3
        )

    @pytest.mark.parametrize("turn_deg", [0, 45, 180, 225])
    def test_a_floor_that_passes_under_the_camera_is_cut_and_keeps_its_perspective(self, turn_deg):
        floor = at(square(2.0), (0, 0.1, 0), (90, turn_deg, 0))
        layer = render([floor], CAMERA, Light(), samples=1)
        assert whole(layer, "depth_m")[75:] == pytest.approx(0.1 / rays()[75:, :, 1], rel=1e-4)
        assert not whole(layer, "alpha")[:60].any()

    def test_colours_are_interpolated_in_space_and_not_on_the_screen(self):
        slope = square(0.15, albedo=[[0.1] * 3, [0.5] * 3, [0.5] * 3, [0.1] * 3])
        light = Light(key=BLACK, sky=(1, 1, 1), ground=(1, 1, 1))
        ramp, middle = (
            whole(render([at(mesh, (0, 0, 0.3), (0, 60, 0))], CAMERA, light), "rgb")
            for mesh in (slope, square(0.15, albedo=0.3))
        )
        assert ramp[60, 79:81].mean() == pytest.approx(middle[60, 79:81].mean(), rel=0.01)

    @pytest.mark.parametrize("samples", [2, 3, 4])
    def test_coverage_at_an_edge_is_the_share_of_the_pixel(self, samples):
        edge_px = 20 + 1 / samples
        layer = render([at(square(edge_px / 400), (0, 0, 0.5))], CAMERA, HEAD_ON, samples)
        assert layer.box_xyxy == (59, 39, 101, 81)
        assert (layer.alpha[1:-1, 1:-1] == 1).all()
        assert layer.alpha[1:-1, 0] == pytest.approx(1 / samples)
        assert layer.alpha[0, 0] == pytest.approx(1 / samples**2)
        assert layer.rgb[20, 0] == pytest.approx(layer.rgb[20, 1], rel=0.02)  # not premultiplied

    def test_no_sample_falls_between_faces(self):
        layer = render([at(ball(0.3, 6), (0.01, 0, 0.05))], CAMERA, Light(), samples=3)
        assert layer.box_xyxy == WHOLE
        assert (layer.alpha == 1).all()

    def test_the_nearest_mesh_wins_in_either_order(self):
        near, far = at(square(0.02), (0, 0, 0.4)), at(square(0.1), (0, 0, 0.5))
        one, other = render([near, far], CAMERA, Light()), render([far, near], CAMERA, Light())
        assert (whole(one, "instance")[60, [80, 110]] == [0, 1]).all()
        assert (one.instance == 1 - other.instance).all()
        assert one.rgb == pytest.approx(other.rgb, abs=1e-5)

    def test_a_layer_agrees_with_itself_about_what_is_covered(self):
        layer = render([at(ball(0.05), (0.19, 0, 0.5)), at(ball(0.03), (0.15, 0.03, 0.45))], CAMERA, Light())
        covered = layer.alpha > 0
        assert layer.box_xyxy[2] == 160
        for other in (np.isfinite(layer.depth_m), layer.instance >= 0, layer.link >= 0):
            assert (other == covered).all()
        assert 0 <= layer.rgb.min() < layer.rgb.max() <= 1

    def test_bands_leave_no_seams(self, monkeypatch):
        meshes = [at(ball(0.08), (0, 0, 0.5)), at(square(0.1), (0.03, 0, 0.5), (20, 30, 10))]
        at_once = render(meshes, CAMERA, Light())
        monkeypatch.setattr(stage_module, "BAND_SAMPLES", 3000)
        in_bands = render(meshes, CAMERA, Light())
        assert (in_bands.alpha == at_once.alpha).all()
        assert in_bands.rgb == pytest.approx(at_once.rgb, abs=2e-3)

    def test_a_large_picture_takes_fewer_samples(self, monkeypatch):
        monkeypatch.setattr(stage_module, "MOST_SAMPLES", 20_000)
        layer = render([at(ball(0.08), (0, 0, 0.5))], CAMERA, Light(), samples=4)
        assert set(np.unique(layer.alpha)) == {0, 0.25, 0.5, 0.75, 1}

    @pytest.mark.parametrize(
        "meshes",
        [
            [],
            [at(mesh_of(np.empty((0, 3)), [], (0, 0, 1)))],
            [at(square(0.05), (5, 0, 0.5))],
            [at(square(0.05), (0, 0, -0.5))],
            [at(square(0.0), (0.001, 0.001, 0.5))],
        ],
        ids=["no mesh", "no face", "beside", "behind", "no area"],
    )
    def test_nothing_in_view_gives_an_empty_layer_and_no_shadow(self, meshes):
        layer = render(meshes, CAMERA, Light())
        assert layer.box_xyxy == (0, 0, 0, 0)
        assert layer.rgb.shape == (0, 0, 3)
        assert not shadow(meshes, CAMERA, Light(), WHOLE, np.full((120, 160), 0.6)).any()


class TestShading:
    def test_a_white_matte_surface_facing_the_key_shows_key_plus_sky(self):
        light = replace(HEAD_ON, key=(0.4, 0.3, 0.2), sky=(0.1, 0.2, 0.3))
        layer = render([at(square(0.05, albedo=1), (0, 0, 0.5))], CAMERA, light)
        assert layer.rgb[20, 20] == pytest.approx([0.5, 0.5, 0.5], rel=0.04)

    def test_a_matte_ball_follows_lamberts_law(self):
        light = Light(direction=(1, -1, -1), key=(1, 1, 1), sky=BLACK, ground=BLACK, softness=0)
        layer = render([at(ball(0.08), (0, 0, 0.5))], CAMERA, light, samples=1)
        covered = whole(layer, "alpha") > 0
        normals = ((rays() * whole(layer, "depth_m")[..., None])[covered] - (0, 0, 0.5)) / 0.08
        error = whole(layer, "rgb")[covered, 1] - 0.5 * (normals @ light.direction).clip(0)
        assert np.abs(error).max() < 0.04

    def test_a_black_glossy_ball_has_a_highlight_where_it_mirrors_the_key(self):
        light = Light(direction=(1, 0, -1), softness=0.1)
        layer = render([at(ball(0.1, albedo=0.01, roughness=0.2), (0, 0, 1))], CAMERA, light)
        brightness = whole(layer, "rgb")[..., 1]
        mirror_m = (0, 0, 1) + 0.1 * np.array([np.sin(np.pi / 8), 0, -np.cos(np.pi / 8)])
        assert centroid(brightness > 0.3) == pytest.approx(CAMERA.project(mirror_m), abs=1)

    def test_metal_colours_its_highlight_and_plastic_does_not(self):
        balls = (ball(0.1, albedo=(0.3, 0.02, 0.02), roughness=0.3, metallic=m) for m in (1, 0))
        light = replace(HEAD_ON, key=(0.5, 0.5, 0.5))
        metal, plastic = (whole(render([at(b, (0, 0, 1))], CAMERA, light), "rgb")[60, 80] for b in balls)
        assert metal[1] / metal[0] < 0.3
        assert plastic[1] / plastic[0] > 0.45

    def test_both_sides_of_a_face_look_alike(self):
        front, back = (render([at(square(0.05), (0, 0, 0.5), (0, y, 0))], CAMERA, Light()) for y in (0, 180))
        assert back.rgb == pytest.approx(front.rgb, abs=0.01)

    def test_bright_light_bends_toward_white_without_clipping(self):
        levels = [
            render(
                [at(square(0.05, albedo=1), (0, 0, 0.5))], CAMERA, replace(HEAD_ON, key=(k, k, k))
            ).rgb.mean()
            for k in (1, 2, 8)
        ]
        assert 0.8 < levels[0] < levels[1] < levels[2] < 1

    def test_one_part_shadows_another(self):
        meshes = [at(square(0.2), (0, 0, 0.5)), at(square(0.02), (0, 0, 0.45))]
        light = Light(direction=(-1, 0, -1), sky=BLACK, ground=BLACK)
        wall = whole(render(meshes, CAMERA, light), "rgb")[60, :, 1]
        assert wall[100] < 0.05 * wall[60]

    def test_the_foot_of_a_wall_gets_less_ambient_light(self):
        meshes = [at(square(0.2), (0, 0, 0.5)), at(square(0.08), (0, 0, 0.42), (0, 90, 0))]
        light = Light(key=BLACK, sky=(1, 1, 1), ground=(1, 1, 1))
        floor = whole(render(meshes, CAMERA, light), "rgb")[60, :, 1]
        assert floor[83] < 0.8 * floor[155]

    def test_a_sharp_edge_catches_a_light_that_neither_face_mirrors(self):
        box = trimesh.creation.box((0.05, 0.05, 0.05))
        mesh = mesh_of(box.triangles.reshape(-1, 3), np.arange(36), box.face_normals.repeat(3, 0), 0.01, 0.3)
        row = whole(render([at(mesh, (0, 0, 0.15), (0, 45, 0))], CAMERA, HEAD_ON), "rgb")[60, :, 1]
        assert row[79:81].min() > 3 * row[[70, 90]].max()


class TestQuickPaths:
    @pytest.fixture(autouse=True)
    def cache(self, tmp_path, monkeypatch):
        monkeypatch.setenv("VEREDIT_CACHE", str(tmp_path))

    def test_a_groove_between_the_nodes_of_shading_is_not_smoothed_over(self):
        x_m = np.array([-40, 0.9, 2, 2, 3.1, 40]) / 400
        z_m = [0, 0, 0.002, 0.002, 0, 0]
        profile = np.column_stack([x_m, np.zeros(6), z_m])[[0, 1, 1, 2, 3, 4, 4, 5]]
        vertices = (profile[:, None] + [[0, -0.1, 0], [0, 0.1, 0]]).reshape(-1, 3)
        faces = (4 * np.arange(4)[:, None, None] + [[0, 1, 2], [1, 3, 2]]).reshape(-1, 3)
        normals = np.repeat([[0, 0, -1], [0.6, 0, -0.8], [-0.6, 0, -0.8], [0, 0, -1]], 4, axis=0)
        layer = render([at(mesh_of(vertices, faces, normals), (0, 0, 0.5))], CAMERA, Light(), samples=1)
        row = whole(layer, "rgb")[60, :, 1]
        assert row[81] < 0.85 * row[70]

    @pytest.mark.parametrize("turn_deg", [4, 30, 82])
    def test_smoothed_outlines_come_close_to_many_samples(self, turn_deg):
        meshes = [at(square(0.09), (0, 0, 0.5), (0, 0, turn_deg))]
        truth = whole(render(meshes, CAMERA, Light(), samples=8), "alpha")
        [layer] = Stage(meshes, Light()).layers(CAMERA, samples=1, margin_px=2)
        before = np.abs(whole(layer, "alpha") - truth).sum()
        smooth_outlines(layer.rgba, layer.nearness)
        assert np.abs(whole(layer, "alpha") - truth).sum() < 0.65 * before

    def test_meshes_share_a_layer_only_where_their_boxes_meet(self):
        meshes = [at(ball(0.03), (x_m, 0, 0.5)) for x_m in (-0.12, 0.12, 0.08)]
        layers = Stage(meshes[:2], Light(), bulky=meshes[2:]).layers(CAMERA)
        assert [set(np.unique(layer.instance)) for layer in layers] == [{-1, 0}, {-1, 1, 2}]
        assert (
            sum(whole(it, "alpha") for it in layers) == whole(render(meshes, CAMERA, Light()), "alpha")
        ).all()

    def test_a_bulky_mesh_shadows_a_fine_one_and_the_scene(self):
        light = Light(direction=(-1, 0, -1), sky=BLACK, ground=BLACK)
        stage = Stage([at(square(0.1), (0, 0, 0.5))], light, bulky=[at(square(0.02), (0, 0, 0.45))])
        wall = whole(stage.layer(CAMERA), "rgb")[60, :, 1]
        assert wall[100] < 0.05 * wall[60]
        assert (
            Stage([], light, [at(square(0.03), (0, 0, 0.48))])
            .shadow(CAMERA, WHOLE, np.full((120, 160), 0.5))
            .max()
            > 0.8
        )

    def test_a_dense_mesh_looks_the_same_with_a_tenth_of_its_faces(self):
        meshes = [at(ball(0.04, 6), (0, 0, 0.2))]
        assert len(simple_surface(meshes[0].mesh).look.faces) < len(meshes[0].mesh.faces) / 10
        exact, simple = (
            whole(Stage(meshes, Light(), simplify=it).layer(CAMERA), "rgba") for it in (False, True)
        )
        assert np.abs(simple - exact).mean() < 0.001
        assert np.abs(simple - exact)[exact[..., 3] == 1, :3].mean() < 0.005

    @pytest.mark.parametrize("winding", ["outward", "inward", "random", "open", "mirrored"])
    def test_leaving_out_back_faces_opens_no_hole(self, winding):
        mesh = ball(0.04, 3)
        chance = {"inward": 1, "random": 0.5}.get(winding, 0)
        is_turned = np.random.default_rng(0).random((len(mesh.faces), 1)) < chance
        faces = np.where(is_turned, mesh.faces[:, ::-1], mesh.faces)
        if winding == "open":
            faces = faces[mesh.vertices_m[faces[:, 0], 2] > 0]
        posed = at(replace(mesh, faces=faces), (0, 0, 0.2))
        posed.T_camera_link[0, 0, 0] = -1 if winding == "mirrored" else 1
        exact, simple = (Stage([posed], Light(), simplify=it).layer(CAMERA, 1) for it in (False, True))
        assert simple.depth_m == pytest.approx(exact.depth_m, abs=1e-5)

    def test_a_piece_inside_another_is_left_out(self):
        shell = ball(0.04, 2)
        vertices, faces = (
            [shell.vertices_m, shell.vertices_m / 2],
            [shell.faces, shell.faces + len(shell.normals)],
        )
        both = mesh_of(np.vstack(vertices), np.vstack(faces), (0, 0, 1))
        assert len(simple_surface(both).look.faces) == len(shell.faces)

    def test_a_simplified_mesh_is_kept_on_disk_and_rebuilt_if_damaged(self, tmp_path):
        faces = simple_surface(ball(0.04, 3)).blocker.faces
        [path] = tmp_path.rglob("*.npz")
        inode = path.stat().st_ino
        assert np.array_equal(simple_surface(ball(0.04, 3)).blocker.faces, faces)
        assert path.stat().st_ino == inode
        path.write_bytes(path.read_bytes()[:1000])
        assert np.array_equal(simple_surface(ball(0.04, 3)).blocker.faces, faces)
        assert path.stat().st_size > 1000


class TestDepthMap:
    def thing(self, half_m, *pose):
        posed = at(square(half_m), *pose)
        return posed.mesh.vertices_m.astype(float), posed.mesh.faces.astype(int), posed.T_camera_link[0]

    def test_it_holds_the_nearest_object_and_infinity_elsewhere(self):
        floor, lost = self.thing(2, (0, 0.1, 0), (90, 0, 0)), self.thing(1, (np.nan, 0, 0.1))
        depth_m = depth_map([floor, self.thing(0.02, (0, 0.04, 0.2)), lost], CAMERA)
        assert depth_m[75:, :50] == pytest.approx(0.1 / rays()[75:, :50, 1], rel=1e-4)
        assert depth_m[80:120, 60:100] == pytest.approx(0.2)
        assert np.isinf(depth_m[:60]).all()
        assert np.isinf(depth_map([], CAMERA)).all()

    def test_faces_past_the_vertices_are_refused(self):
        vertices_m, faces, pose = self.thing(0.1)
        with pytest.raises(UsageError, match="index its 4 vertices"):
            depth_map([(vertices_m, faces + 1, pose)], CAMERA)


class TestShadow:
    table_m = np.full((120, 160), 0.5)

    def cast(self, height_m, light=HEAD_ON):
        return shadow([at(square(0.03), (0, 0, 0.5 - height_m))], CAMERA, light, WHOLE, self.table_m)

    def test_it_falls_away_from_the_light(self):
        lost = self.cast(0.05, Light(direction=(-1, -0.5, -1), sky=BLACK, softness=0.05))
        assert centroid(lost) == pytest.approx(CAMERA.project(np.array([0.05, 0.025, 0.5])), abs=0.5)
        assert lost.sum() == pytest.approx(24 * 24, rel=0.15)

    def test_it_is_dark_and_sharp_at_contact_and_fades_and_blurs_with_distance(self):
        touching, near, far, beyond = (self.cast(height_m) for height_m in (0.004, 0.05, 0.15, 0.4))
        assert 1 >= touching.max() > 0.9 > near.max() > far.max() > beyond.max() == 0
        steepest = [np.abs(np.diff(lost[60])).max() / lost.max() for lost in (touching, near, far)]
        assert steepest[0] > 1.5 * steepest[1] > 2 * steepest[2]
        assert not touching[:, :50].any()

    def test_a_receiver_in_front_of_the_mesh_stays_lit(self):
        assert self.cast(-0.05).max() < 0.01

    def test_unknown_depth_receives_nothing(self):
        depth_m = self.table_m.copy()
        depth_m[:55], depth_m[55:58], depth_m[58:60] = np.inf, np.nan, -1
        lost = shadow([at(square(0.03), (0, 0, 0.49))], CAMERA, HEAD_ON, WHOLE, depth_m)
        assert not lost[:60].any()
        assert lost[65, 80] > 0.8

    def test_a_box_holds_its_part_of_the_whole(self):
        meshes = [at(square(0.03), (0, 0, 0.47))]
        part = shadow(meshes, CAMERA, Light(), (50, 40, 130, 110), self.table_m[40:110, 50:130])
        assert part == pytest.approx(self.cast(0.03, Light())[40:110, 50:130], abs=0.06)


class TestBadInput:
    @pytest.mark.parametrize(
        ("change", "cause"),
        [
            ({"faces": np.array([[0, 1, 9]], np.int32)}, "index its 4 vertices"),
            ({"vertices_m": np.zeros((4, 3))}, "float32"),
            ({"albedo": np.zeros((3, 3), np.float32)}, "albedo"),
            ({"normals": np.full((4, 3), np.nan, np.float32)}, "NaN"),
            ({"link": np.full(4, 2, np.int32)}, r"\(3, 4, 4\)"),
        ],
    )
    def test_a_broken_mesh_is_refused(self, change, cause):
        with pytest.raises(UsageError, match=cause):
            render([at(replace(square(0.1), **change))], CAMERA, Light())

    def test_a_pose_with_nan_is_refused(self):
        with pytest.raises(UsageError, match="pose holds NaN"):
            render([at(square(0.1), (0, np.nan, 1))], CAMERA, Light())

    def test_depth_of_the_wrong_shape_is_refused(self):
        with pytest.raises(UsageError, match=r"\(120, 160\), not \(160, 120\)"):
            shadow([], CAMERA, Light(), WHOLE, np.ones((160, 120)))

    @pytest.mark.parametrize(
        "change", [{"direction": BLACK}, {"key": (1, np.nan, 1)}, {"sky": (-1, 0, 0)}, {"softness": 2}]
    )
    def test_an_impossible_light_is_refused(self, change):
        with pytest.raises(UsageError, match=next(iter(change))):
            Light(**change)


def test_a_very_dense_mesh_casts_the_shadow_of_a_light_one():
    table_m = np.full((120, 160), 0.5)
    light, dense = (
        shadow([at(ball(0.03, n), (0, 0, 0.46))], CAMERA, Light(), WHOLE, table_m) for n in (4, 7)
    )
    assert light.max() > 0.5
    assert np.abs(dense - light).max() < 0.12
