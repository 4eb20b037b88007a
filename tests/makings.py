"""What the tests of making pairs share. They load it with `runpy`."""

import numpy as np
import pytest

from veredit.core.images import write_rgb
from veredit.studio import files
from veredit.studio.making import candidates, drafts, masks
from veredit.studio.making.work import Work

SIZE_WH = 320, 240
BOX = np.s_[80:160, 120:200]


def photo_rgb(number=0):
    rgb = np.random.default_rng(number).integers(90, 130, (12, 16, 3), np.uint8).repeat(20, 0).repeat(20, 1)
    rgb[BOX] = 200, 30, 30
    return rgb


def box_mask():
    mask = np.zeros(SIZE_WH[::-1], bool)
    mask[BOX] = True
    return mask


@pytest.fixture
def add_photo(project, tmp_path):
    """Gives its id. By default it shows a red box."""
    count = iter(range(10**6))

    def add(title=None, state="kept", rgb=None, suffix=".png"):
        number = next(count)
        write_rgb(path := tmp_path / f"photo{suffix}", photo_rgb(number) if rgb is None else rgb)
        file = files.store(project, path, None).name
        return project.db.insert(
            "photos", file=file, title=title or f"photo-{number}{suffix}", source="Unsplash", state=state
        )

    return add


@pytest.fixture
def start(project):
    return lambda user: drafts.get(project, int(drafts.start(project, user).link.rpartition("/")[2]))


@pytest.fixture
def save(project):
    """Changes some of a draft's work, and gives the draft."""

    def change(user, draft, **changes):
        now = drafts.get(project, draft.id)
        work = Work.model_validate(now.work.model_dump() | changes)
        return drafts.save(project, user, draft.id, work, now.revision, "a test")

    return change


@pytest.fixture
def worded(add_photo, start, save):
    """Makes a draft that lacks only a candidate."""

    def make(user, title=None, suffix=".png", **changes):
        add_photo(title, suffix=suffix)
        words = {"instruction": "make the box blue", "category": "replace", "description": "A blue box."}
        return save(user, start(user), **words | {"mask": masks.runs_of(box_mask())} | changes)

    return make


@pytest.fixture
def upload(project, tmp_path):
    def bring(user, draft, rgb):
        write_rgb(tmp_path / "upload.png", rgb)
        name = files.store(project, tmp_path / "upload.png", user).name
        return candidates.upload(project, user, draft.id, draft.revision, name)

    return bring


@pytest.fixture
def finished(worded, upload, save):
    """Makes a draft that can be submitted."""

    def make(user, **changes):
        draft, rgb = worded(user, **changes), photo_rgb()
        rgb[BOX] = 30, 30, 200
        return save(user, draft, chosen=upload(user, draft, rgb).id)

    return make


_NAMES = ("add_photo", "start", "save", "worded", "upload", "finished")
FIXTURES = {name: globals()[name] for name in _NAMES}
