"""Writes one recording with known 3D truth in the layout of each dataset.

    datasets = runpy.run_path("tests/formats/datasets.py")
    recording = datasets["Recording"](frames, {"right": joints_m}, camera)
    datasets["write_hocap"](folder / "hocap", recording)
    datasets["write_models"](folder / "mano", recording)

Each `write_<dataset>` returns the path that names the episode. Nothing here uses the readers' code.
"""

import json
import pickle
import runpy
from pathlib import Path

import av
import cv2
import h5py
import numpy as np
import trimesh
import yaml
from PIL import Image
from scipy.spatial.transform import Rotation

from veredit.core.camera import Camera
from veredit.core.video import write_clip

mano_files = runpy.run_path(str(Path(__file__).with_name("mano_files.py")))
human_hand = runpy.run_path(str(Path(__file__).parents[1] / "robots/human_poses.py"))["human_hand"]

SIDES = ("left", "right")
BETAS = mano_files["BETAS"]
BOX_M = np.array([0.12, 0.08, 0.04])
HINGE_RAD = 0.7
ARCTIC_OFFSET = 2
ARCTIC_DISTORTION = (-0.2, 0.05, 0.002, -0.001, 0.01, 0.03, 0.002, 0.001)
OAKINK2_NAME = "scene_01__A001++0a1b2c3d4e5f6a7b8c9d__2023-04-15-10-32-08"
HOI4D_NAME = "ZY20210800001/H1/C5/N12/S55/s01/T2"
HOCAP_SERIALS = ["037522251142", "043422252387"]


def transforms(rotvecs, translations_m):
    T = np.tile(np.eye(4), (len(rotvecs), 1, 1))
    T[:, :3, :3], T[:, :3, 3] = Rotation.from_rotvec(rotvecs).as_matrix(), translations_m
    return T


def move(T, points):
    return np.einsum("...ab,...pb->...pa", T[..., :3, :3], points) + T[..., None, :3, 3]


class Recording:
    """RGB frames, each side's (N, 21, 3) joints in the camera's frame (NaN where absent), and the camera.

    The world is arbitrary and the head turns in it, unless `T_world_camera` is given. There is one object, a
    box of `BOX_M`, far behind the hands unless `T_camera_box` is given.
    """

    def __init__(self, frames, joints_m, camera, T_world_camera=None, T_camera_box=None):
        self.frames, self.camera, self.count = list(frames), camera, len(joints_m[next(iter(joints_m))])
        self.joints_m = {side: joints_m.get(side, np.full((self.count, 21, 3), np.nan)) for side in SIDES}
        t = np.linspace(0, 1, self.count)[:, None]
        head = transforms((-2.2, 0.2, 0.3) + t * (0.1, 0, 0.2), (0.1, -0.4, 0.6) + t * (0.05, 0.02, 0))
        box = transforms((0.4, -0.6, 0.8) + t * (0.3, 0, 0), (0.05, -0.1, 1.5) + t * (0.1, 0, 0))
        self.T_world_camera = head if T_world_camera is None else T_world_camera
        self.T_camera_box = box if T_camera_box is None else T_camera_box
        self.T_camera_world = np.linalg.inv(self.T_world_camera)
        self.T_world_box = self.T_world_camera @ self.T_camera_box
        self.K = np.array([[camera.fx, 0, camera.cx - 0.5], [0, camera.fy, camera.cy - 0.5], [0, 0, 1]])

    def seen(self, side):
        return np.flatnonzero(np.isfinite(self.joints_m[side]).all(axis=(1, 2)))

    def rest_m(self, side):
        seen = self.seen(side)
        return self.joints_m[side][seen[0]] if len(seen) else human_hand("open", side)

    def world_m(self, side):
        return move(self.T_world_camera, self.joints_m[side])

    def model(self, side):
        return mano_files["model_of"](self.rest_m(side))

    def parameters(self, side, *, in_world=True):
        joints_m = self.world_m(side) if in_world else self.joints_m[side]
        return mano_files["parameters"](joints_m, self.rest_m(side))


def sample(count=8):
    """Two hands that close as they cross the view. Frame i is flat grey, of level 40 + 20 i."""
    camera = Camera(160, 120, 130.0, 131.0, 82.0, 59.0)
    joints_m = {}
    for side, sign, last in (("left", -1, "pinch"), ("right", 1, "fist")):
        first, final = human_hand("open", side), human_hand(last, side)
        bend = mano_files["parameters"](final[None], first)[0][0]
        hands = []
        for t in np.linspace(0, 1, count):
            hand = first - first[0]
            for joint in range(15, 0, -1):  # outer joints first, so that each turns about its rest place
                at = mano_files["NATIVE"][joint]
                beyond = slice(at + 1, (at + 3) // 4 * 4 + 1)
                hand[beyond] = Rotation.from_rotvec(t * bend[joint]).apply(hand[beyond] - hand[at]) + hand[at]
            wrist_m = (sign * (0.2 - 0.16 * t), 0.12 - 0.1 * t * t, 0.5 + 0.05 * t)
            hands.append(Rotation.from_rotvec((0.5 * t, sign * 0.8 * t, 0.2)).apply(hand) + wrist_m)
        joints_m[side] = np.array(hands)
    frames = [np.full((120, 160, 3), (40 + 20 * index) % 256, np.uint8) for index in range(count)]
    return Recording(frames, joints_m, camera)


def write_models(folder, recording):
    """The MANO stand-ins that go with the recording's datasets."""
    for side in SIDES:
        mano_files["write_mano"](folder, side, recording.model(side))
    return folder


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def save_picture(path, values):
    Image.fromarray(values).save(made(path), quality=95)


def save_box(path, size):
    trimesh.creation.box(size).export(made(path))


def save_document(path, value):
    text = json.dumps(value, indent=1) if path.suffix == ".json" else yaml.safe_dump(value)
    made(path).write_text(text)


def write_egodex(root, recording, name="stack_cups/7"):
    """As in the real files, a hand that is absent keeps its last pose, at a confidence of 0."""
    video = made(root / f"{name}.mp4")
    write_clip(video, recording.frames, 30)
    names = ["Hand"] + [
        finger + joint
        for finger in ("Thumb", "IndexFinger", "MiddleFinger", "RingFinger", "LittleFinger")
        for joint in ("Knuckle", "IntermediateBase", "IntermediateTip", "Tip")
    ]
    count, camera = recording.count, recording.camera
    with h5py.File(video.with_suffix(".hdf5"), "w") as file:
        file["camera/intrinsic"] = [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]
        file["transforms/camera"] = recording.T_world_camera.astype(np.float32)
        for side in SIDES:
            seen, world_m = recording.seen(side), recording.world_m(side)
            tracked = np.isin(np.arange(count), seen)
            # A tracker's fingers tremble, even where a generated hand is perfectly still.
            world_m[:, 1:] += np.random.default_rng(0).uniform(-2e-5, 2e-5, (count, 20, 3))
            world_m = np.nan_to_num(world_m[np.maximum.accumulate(np.arange(count) * tracked)])
            arm_m = {
                "Forearm": (world_m[:, 0] + move(recording.T_world_camera, shoulder_m(side))[:, 0]) / 2,
                "Arm": move(recording.T_world_camera, shoulder_m(side))[:, 0],
                "Shoulder": recording.T_world_camera[:, :3, 3],
            }
            for joint, places_m in [*zip(names, world_m.swapaxes(0, 1), strict=True), *arm_m.items()]:
                file[f"transforms/{side}{joint}"] = transforms(np.zeros((count, 3)), places_m).astype("f4")
                file[f"confidences/{side}{joint}"] = tracked * np.float32(0.95 if joint == "Hand" else 0.05)
        file.attrs.update(llm_type="reset", llm_description="Stack the cups.", llm_description2="None")
        file.attrs["llm_objects"] = ["cup", "tray"]
    return video


def shoulder_m(side):
    """(1, 3) in the camera's frame."""
    return np.array([[-0.18 if side == "left" else 0.18, 0.25, -0.05]])


def distorted(rgb, K, distortion):
    grid = np.stack(np.meshgrid(*map(np.arange, rgb.shape[1::-1])), -1).astype(np.float32)
    ideal = cv2.undistortPoints(grid.reshape(-1, 1, 2), K, np.array(distortion), P=K).reshape(grid.shape)
    return cv2.remap(rgb, ideal, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def write_arctic(root, recording, *, cropped=False, splits=False, distortion=ARCTIC_DISTORTION):
    """With `cropped`, the frames are the small copies of pictures that are three times their size."""
    name, count = "s01/box_use_01", recording.count
    sequence = root / ("cropped_images" if cropped else "images") / name
    for index, rgb in enumerate([0 * recording.frames[0], *recording.frames], ARCTIC_OFFSET - 1):
        save_picture(sequence / f"0/{index:05d}.jpg", distorted(rgb, recording.K, distortion))
        save_picture(sequence / f"3/{index:05d}.jpg", rgb[:8, :8])
    scale = 3 if cropped else 1
    K = np.diag([scale, scale, 1]) @ recording.K
    K[:2, 2] += (scale - 1) / 2
    size_wh = [recording.camera.width * scale, recording.camera.height * scale]
    subject = {"ioi_offset": ARCTIC_OFFSET, "image_size": [size_wh] + [[2000, 2800]] * 8}
    save_document(root / "meta/misc.json", {"s01": subject, "s02": subject | {"ioi_offset": 1}})
    template = root / "meta/object_vtemplates/box"
    save_box(template / "bottom.obj", BOX_M * 1000)
    save_box(template / "top.obj", BOX_M * (1000, 1000, 100))
    save_picture(template / "material.jpg", recording.frames[0][:8, :8])

    T, box = recording.T_camera_world, recording.T_world_box
    ego = {"R_k_cam_np": T[:, :3, :3], "T_k_cam_np": T[:, :3, 3:], "intrinsics": K.tolist()}
    np.save(made(root / f"raw_seqs/{name}.egocam.dist.npy"), ego | {"dist8": np.array(distortion)})
    hinged = np.full(count, HINGE_RAD), Rotation.from_matrix(box[:, :3, :3]).as_rotvec(), box[:, :3, 3] * 1000
    np.save(root / f"raw_seqs/{name}.object.npy", np.column_stack(hinged))
    fits, points = {}, {"joints.smplx": np.zeros((count, 10, 127, 3))}
    for side in SIDES:
        rotvecs, translations_m = recording.parameters(side)
        pose = rotvecs[:, 1:].reshape(-1, 45) - recording.model(side)["hands_mean"]
        fits[side] = {"rot": rotvecs[:, 0], "pose": pose, "trans": translations_m, "shape": BETAS}
        native_m = recording.joints_m[side][:, mano_files["NATIVE"] + mano_files["TIPS"]]
        points[f"joints.{side}"] = (native_m[:, None] + 0.01 * np.arange(10)[:, None, None]).astype("f4")
        points[f"{side}_valid"] = np.ones((count, 9), int)
        points["joints.smplx"][:, 0, 16 + SIDES.index(side)] = shoulder_m(side)
    np.save(root / f"raw_seqs/{name}.mano.npy", fits)
    if splits:
        lens = {"K_ego": np.tile(K, (count, 1, 1)), "dist": np.tile(distortion, (count, 1)), "world2ego": T}
        params = lens | dict(zip(("obj_arti", "obj_rot", "obj_trans"), hinged, strict=True))
        np.save(made(root / "splits/p2_val.npy"), {"data_dict": {"s05/box_use_01": {}}, "imgnames": []})
        np.save(root / "splits/p2_train.npy", {"data_dict": {name: {"cam_coord": points, "params": params}}})
    return sequence


def write_oakink2(root, recording, *, suffix=".png"):
    """Poses have four numbers to a picture, and those between the pictures are wrong on purpose."""
    import torch

    sequence, ids = root / "data" / OAKINK2_NAME, [9 + 4 * index for index in range(recording.count)]
    for number, rgb in zip(ids, recording.frames, strict=True):
        save_picture(sequence / f"104422070969/{number:06d}{suffix}", rgb)
        save_picture(sequence / f"043422252387/{number:06d}{suffix}", rgb[:8, :8])
    mocap_ids = list(range(ids[-1] + 3))
    shapes = {"pose_coeffs": (1, 16, 4), "tsl": (1, 3), "betas": (1, 10)}
    wrong = {f"{hand}h__{key}": torch.full(shape, 0.5) for hand in "lr" for key, shape in shapes.items()}
    fits = {number: dict(wrong) if number not in ids else {} for number in mocap_ids}
    for side in SIDES:
        rotvecs, wrists_m = recording.parameters(side)[0], recording.world_m(side)[:, 0]
        for index in recording.seen(side):
            quats_wxyz = Rotation.from_rotvec(rotvecs[index]).as_quat(scalar_first=True)
            for key, values in zip(shapes, (quats_wxyz, wrists_m[index], BETAS), strict=True):
                fits[ids[index]][f"{side[0]}h__{key}"] = torch.tensor(values[None], dtype=torch.float32)
    elsewhere = dict.fromkeys(mocap_ids, np.eye(4))
    record = {
        "cam_def": {"043422252387": "allocentric_top", "104422070969": "egocentric"},
        "frame_id_list": ids,
        "mocap_frame_id_list": mocap_ids,
        "cam_intr": {"egocentric": dict.fromkeys(ids, recording.K)},
        "cam_extr": {"egocentric": dict(zip(ids, recording.T_camera_world, strict=True))},
        "obj_list": ["O02@0015@00001"],
        "obj_transf": {"O02@0015@00001": elsewhere | dict(zip(ids, recording.T_world_box, strict=True))},
        "raw_mano": fits,
    }
    made(root / f"anno_preview/{OAKINK2_NAME}.pkl").write_bytes(pickle.dumps(record))
    save_box(root / "object_raw/align_ds/O02@0015@00001/scan.ply", BOX_M)
    save_picture(root / "object_raw/align_ds/O02@0015@00001/texture.png", recording.frames[0][:8, :8])
    save_document(root / "object_raw/obj_desc.json", {"O02@0015@00001": {"obj_name": "box"}})
    steps = {"((120, 300), (90, 310))": "Open the box", "(None, (20, 80))": "Move the box."}
    descriptions = {key: {"seg_desc": text} for key, text in steps.items()}
    save_document(root / f"program/desc_info/{OAKINK2_NAME}.json", descriptions)
    return sequence


def write_hoi4d(root, recording, *, apart=True, name=HOI4D_NAME, labels=None, depths_m=None):
    """`apart` gives each download its own root. `labels` and `depths_m` are (H, W) for each frame."""
    downloads = ("HOI4D_release", "HOI4D_annotations", "HOI4D_depth_video") if apart else ("", "", "")
    sequence, annotations, depth = (root / download / name for download in downloads)
    write_clip(made(sequence / "align_rgb/image.mp4"), recording.frames, 15)
    save_picture(sequence / "align_rgb/00000.jpg", recording.frames[0])
    np.save(made(root / f"camera_params/{name.split('/')[0]}/intrin.npy"), recording.K)
    log = [
        f"{index} {index} {index + 1}\n" + "".join(" ".join(f"{v:.8f}" for v in row) + "\n" for row in T)
        for index, T in enumerate(recording.T_camera_world[0] @ recording.T_world_camera)
    ]
    made(annotations / "3Dseg/output.log").write_text("".join(log))
    events = [("Pickup", 2.5), ("rest", 0.0), ("Grasp", 1.0)]
    events = [{"event": event, "startTime": start, "endTime": start + 1} for event, start in events]
    save_document(annotations / "action/color.json", {"events": events})

    for side in SIDES:
        folder = f"handpose/refinehandpose_{side}" if apart else f"Hand_pose/handpose_{side}_hand"
        rotvecs, translations_m = recording.parameters(side, in_world=False)
        for index in recording.seen(side):
            fit = {"poseCoeff": rotvecs[index].ravel(), "beta": BETAS, "trans": translations_m[index]}
            fit["kps2D"] = recording.camera.project(recording.joints_m[side][index]) - 0.5
            made(root / folder / name / f"{index}.pickle").write_bytes(mano_files["python2_pickle"](fit))

    save_box(root / "HOI4D_CAD_Model_for_release/rigid/Bottle/012.obj", BOX_M)
    save_picture(root / "HOI4D_CAD_Model_for_release/rigid/Bottle/012.jpg", recording.frames[0][:8, :8])
    for index, T in enumerate(recording.T_camera_box):
        boxes = {"isEffective": 1, "dataList" if apart else "objects": [hoi4d_box("bottle", T, BOX_M)]}
        save_document(annotations / "objpose" / f"{index:{'' if apart else '05d'}}.json", boxes)
    palette = [(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0), (0, 0, 128), (128, 0, 128), (0, 128, 128)]
    for index, label in enumerate(labels or ()):
        path = annotations / f"2Dseg/{'shift_mask' if apart else 'mask'}/{index:05d}.png"
        save_picture(path, np.uint8(palette)[label])
    if depths_m:
        with av.open(str(made(depth / "align_depth/depth_video.avi")), "w") as output:
            stream = output.add_stream("ffv1", 15)
            stream.height, stream.width, stream.pix_fmt = *depths_m[0].shape, "gray16le"
            for depth_m in depths_m:
                depth_mm = np.rint(np.nan_to_num(depth_m, posinf=0) * 1000).astype(np.uint16)
                output.mux(stream.encode(av.VideoFrame.from_ndarray(depth_mm, "gray16le")))
            output.mux(stream.encode(None))
    return sequence


def hoi4d_box(label, T, size_m):
    return {
        "label": label,
        "center": dict(zip("xyz", T[:3, 3], strict=True)),
        "rotation": dict(zip("xyz", Rotation.from_matrix(T[:3, :3]).as_euler("XYZ"), strict=True)),
        "dimensions": dict(zip(("length", "width", "height"), size_m, strict=True)),
    }


def write_hocap(root, recording, *, first_release=False, labels=True):
    """The first release has no labels. In the current one, the first fixed camera misses the odd frames."""
    sequence, head = root / "subject_3/20231025_165502", "hololens_kv5h72"
    camera, count = recording.camera, recording.count
    for index, rgb in enumerate(recording.frames):
        save_picture(sequence / f"{head}/color_{index:06d}.jpg", rgb)
        save_picture(sequence / f"{HOCAP_SERIALS[0]}/color_{index:06d}.jpg", rgb[:8, :8])
        save_picture(sequence / f"{HOCAP_SERIALS[0]}/depth_{index:06d}.png", rgb[:8, :8, 0])
    save_box(root / "models/G01_1/cleaned_mesh_10000.obj", BOX_M)
    save_picture(root / "models/G01_1/textured_mesh_0.jpg", recording.frames[0][:8, :8])

    def rows(T):
        return np.hstack([Rotation.from_matrix(T[:, :3, :3]).as_quat(), T[:, :3, 3]]).astype(np.float32)

    np.save(sequence / "poses_pv.npy", rows(recording.T_world_camera))
    np.save(sequence / "poses_o.npy", rows(recording.T_world_box)[None])
    fits = []
    for side in ("right", "left"):
        rotvecs, translations_m = recording.parameters(side)
        coefficients = rotvecs[:, 1:].reshape(-1, 45) @ np.linalg.inv(
            recording.model(side)["hands_components"]
        )
        fits.append(np.hstack([rotvecs[:, 0], coefficients, translations_m]))
    np.save(sequence / "poses_m.npy", np.nan_to_num(fits, nan=-1).astype(np.float32))

    T_master_world = transforms([(0.3, -0.2, 0.9)], (0.2, 0.1, 0.8))[0]
    T_world_fixed = recording.T_world_camera[0] @ transforms([(0, 0.2, 0), (0.2, 0, 1)], (0.1, 0, -1))
    to_master = dict(zip(HOCAP_SERIALS, T_master_world @ T_world_fixed, strict=True))
    to_master |= {"tag_0": np.eye(4), "tag_1": T_master_world}
    extrinsics = {"extrinsics": {key: T[:3].ravel().tolist() for key, T in to_master.items()}}
    lens = dict(
        zip(("fx", "fy", "ppx", "ppy"), recording.K[[0, 1, 0, 1], [0, 1, 2, 2]].tolist(), strict=True)
    )
    meta = {
        "num_frames": count,
        "object_ids": ["G01_1"],
        "mano_sides": [side for side in SIDES if len(recording.seen(side))],
        "task_id": 1,
        "realsense": {"serials": HOCAP_SERIALS, "width": 640, "height": 480},
        "hololens": {"pv_width": camera.width, "pv_height": camera.height},
    }
    if first_release:
        meta["hololens"]["serials"] = [head]
        meta["calibration"] = {"extrinsics": "extrinsics_20231014", "mano": "subject_3"}
        size = f"{camera.width}x{camera.height}"
        paths = [f"{head}_{size}.json", "extrinsics_20231014/extrinsics.json", "subject_3/mano.json"]
    else:
        meta["hololens"]["serial"] = head
        meta |= {"extrinsics": "extrinsics_20231014.yaml", "subject_id": "subject_3"}
        paths = [f"{head}.yaml", "extrinsics_20231014.yaml", "subject_3.yaml"]
    save_document(sequence / ("meta.json" if first_release else "meta.yaml"), meta)
    documents = {"intrinsics": {"color": lens}, "extrinsics": extrinsics, "mano": {"betas": BETAS.tolist()}}
    for (kind, document), path in zip(documents.items(), paths, strict=True):
        save_document(root / "calibration" / kind / path, document)

    if labels and not first_release:
        world_m = np.stack([recording.world_m("right"), recording.world_m("left")], axis=1)
        for step, serial, T in zip((2, 1), HOCAP_SERIALS, np.linalg.inv(T_world_fixed), strict=True):
            for index in range(0, count, step):
                joints_m = np.nan_to_num(move(T, world_m[index]), nan=-1).astype(np.float32)
                np.savez(made(sequence / f"{serial}/label_{index:06d}.npz"), hand_joints_3d=joints_m)
    return sequence
