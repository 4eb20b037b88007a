"""What the tests of `studio` and `review` share. Their conftests load it with `runpy`."""

import numpy as np
import pytest

from veredit.core.images import write_rgb
from veredit.core.record import Principle, Record
from veredit.studio import accounts
from veredit.studio.mirror import Mirror
from veredit.studio.project import Project


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    yield project
    project.db.close()


@pytest.fixture
def admin(project):
    return accounts.owner(project)


@pytest.fixture
def member(project, admin):
    """Makes an account: `member("reviewer")`."""

    def make(role="annotator", name=None, qualified=True):
        name = name or f"{role}-{project.db.value('SELECT count(*) FROM users')}"
        return accounts.add(project.db, name, role, qualified=qualified)

    return make


@pytest.fixture
def add_edit(project, tmp_path):
    """Adds a machine-made still to the run folder, and gives its row of `items`.

    Edits with one `photo` and instruction are results of one task.
    """
    count = iter(range(10**6))

    def add(id=None, photo=None, shade=None, **fields):
        number, folder = next(count), project.folder
        id, photo = id or f"edit-{number}", number if photo is None else photo
        source = (
            np.random.default_rng(photo).integers(0, 256, (6, 8, 3), np.uint8).repeat(12, 0).repeat(12, 1)
        )
        result = source.copy()
        result[24:48, 24:60] = (255, number % 256 if shade is None else shade, 0)
        write_rgb(tmp_path / f"photo-{photo}.png", source)
        with folder.staging(id) as staged:
            write_rgb(staged / "result.png", result)
        check = Principle(
            kind="follow", question="Is there a red box?", passed=True, evidence="One is found."
        )
        defaults = {
            "source": folder.keep_source(tmp_path / f"photo-{photo}.png"),
            "result": folder.item_path(id, "result.png"),
            "instruction": "add a red box",
            "status": "accepted",
            "score": 8,
            "principles": [check],
        }
        folder.add(Record(id=id, **defaults | fields))
        Mirror(project).sync()
        return project.db.row("SELECT * FROM items WHERE key = ?", [id])

    return add


@pytest.fixture
def stored(project):
    """Gives the run folder's records by id, once the decisions have reached it."""

    def read():
        Mirror(project).sync()
        return {record.id: record for record in project.folder.records()}

    return read


FIXTURES = {name: globals()[name] for name in ("project", "admin", "member", "add_edit", "stored")}
