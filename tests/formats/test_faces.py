import json

import numpy as np
import pytest
from PIL import Image
from skimage import data

from veredit.core.errors import InputError, VereditError
from veredit.core.images import read_picture
from veredit.formats.faces import ATTRIBUTES, FACE, Face, FaceParser, Part, read_faces, region, regions

BOXES = {
    "skin": np.s_[16:56, 16:48],
    "nose": np.s_[32:38, 30:34],
    "l_eye": np.s_[27:30, 22:28],
    "r_eye": np.s_[27:30, 36:42],
    "u_lip": np.s_[43:46, 27:37],
    "hair": np.s_[8:20, 14:50],
}
BLANK = np.full((128, 128, 3), 128, np.uint8)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


@pytest.fixture(scope="module")
def parser():
    return FaceParser()


@pytest.fixture
def celeba(tmp_path):
    """Its masks have half the pictures' size, and its labels are not in the pictures' order."""
    for number in (7, 2345):
        save(tmp_path / f"CelebA-HQ-img/{number}.jpg", BLANK)
    for part, box in BOXES.items():
        mask = np.zeros((64, 64, 3), np.uint8)
        mask[box] = 255
        save(tmp_path / f"CelebAMask-HQ-mask-anno/1/02345_{part}.png", mask)
    labels = "2\r\nMale No_Beard Young\r\n2345.jpg  1 -1 -1\r\n7.jpg  -1 1 1\r\n"
    (tmp_path / "CelebAMask-HQ-attribute-anno.txt").write_text(labels)
    return tmp_path


def index(folder, *rows):
    (folder / "faces.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in rows))
    return folder


def test_celebas_labels_are_joined_by_name(celeba):
    assert [(it.id, it.labels) for it in read_faces(celeba)] == [
        ("7", {"Female", "No_Beard", "Young"}),
        ("2345", {"Male", "Beard", "Old"}),
    ]


def test_celebas_masks_are_painted_in_order_at_the_pictures_size(celeba, parser):
    labels = parser.parts(read_faces(celeba)[1], BLANK).labels
    assert [labels[y, 64] for y in (4, 36, 50, 70, 88)] == [
        Part.OTHER,
        Part.HAIR,
        Part.SKIN,
        Part.NOSE,
        Part.LIP,
    ]


def test_a_damaged_line_of_labels_is_named(celeba):
    (celeba / "CelebAMask-HQ-attribute-anno.txt").write_text("1\nMale Young\n7.jpg 1\n")
    with pytest.raises(InputError, match="line 3"):
        read_faces(celeba)


@pytest.mark.parametrize(
    ("attribute", "inside"),
    [
        ("anime", "hair eye cheek chin corner"),
        ("age", "hair eye cheek chin"),
        ("gender", "hair eye cheek chin"),
        ("hair", "hair"),
        ("eyes", "eye"),
        ("glasses", "eye"),
        ("expression", "eye"),
        ("skin", "cheek chin"),
        ("beard", "chin"),
    ],
)
def test_a_region_holds_its_own_parts_alone(attribute, inside, celeba, parser):
    points = {"hair": (22, 64), "eye": (57, 50), "cheek": (73, 56), "chin": (108, 64), "corner": (2, 2)}
    if attribute == "skin":
        del points["eye"]  # the margin covers an eye this small
    mask = region(attribute, parser.parts(read_faces(celeba)[1], BLANK))
    assert [name for name, at in points.items() if mask[at]] == inside.split()


def test_an_index_gives_ids_and_labels(tmp_path):
    rows = {"id": 3, "neutral": "a.png", "labels": "male, gray hair"}, {"neutral": "more/b.png"}
    assert read_faces(index(tmp_path, *rows)) == [
        Face("3", tmp_path / "a.png", frozenset({"Male", "Gray_Hair"})),
        Face("b", tmp_path / "more/b.png"),
    ]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([{"neutral": "a.png"}, {"neutral": "b/a.png"}], "line 2.*used twice"),
        ([{"neutral": "a.png"}, {"id": "b"}], "line 2.*no `neutral`"),
        ([{"neutral": "a.png", "labels": ["Tall"]}], "no label 'Tall'"),
        ([{"picture": "a.png"}], "neutral"),
        ([], "faces.jsonl"),
    ],
)
def test_a_bad_index_is_explained(rows, words, tmp_path):
    with pytest.raises(VereditError, match=words):
        read_faces(index(tmp_path, *rows))


def test_pictures_that_share_a_stem_keep_their_suffixes(tmp_path):
    for name in ("a.png", "a.jpg", "b.png"):
        save(tmp_path / name, BLANK)
    assert sorted(it.id for it in read_faces(tmp_path)) == ["a.jpg", "a.png", "b"]


@pytest.mark.parametrize(
    ("labels", "words"),
    [(np.full((128, 128), 18), "label 18"), (np.ones((128, 128)), "no eyes"), (np.ones((64, 32)), "32 x 64")],
)
def test_labels_of_something_else_are_refused(labels, words, tmp_path, parser):
    face = Face("a", tmp_path / "a.png", label_picture=save(tmp_path / "parts.png", labels.astype(np.uint8)))
    with pytest.raises(InputError, match=words):
        parser.parts(face, BLANK)


def test_the_parts_of_a_bare_photograph_are_found(tmp_path, parser):
    parts = parser.parts(Face("a", tmp_path / "a.png"), data.astronaut())
    found = [parts.labels[y, x] for x, y in ((204, 101), (224, 124), (225, 35), (400, 100))]
    assert found == [Part.EYE, Part.NOSE, Part.HAIR, Part.OTHER]
    assert regions(ATTRIBUTES[1:], parts).mean() < 0.15


def test_a_picture_without_a_face_is_refused(tmp_path, parser):
    with pytest.raises(InputError, match="No face was found"):
        parser.parts(Face("a", tmp_path / "a.png"), data.coffee())


def test_the_mesh_agrees_with_the_london_sets_landmarks(shared, parser):
    for face in read_faces(shared / "data/faces")[::9]:
        rgb = read_picture(face.picture).rgb
        given, found = (parser.parts(it, rgb) for it in (face, Face(face.id, face.picture)))
        for kinds, least in ((FACE, 0.75), ((Part.EYE,), 0.55), ((Part.LIP, Part.MOUTH), 0.7)):
            first, second = given.of(*kinds), found.of(*kinds)
            assert (first & second).sum() / (first | second).sum() > least
