import shutil

import pytest

from veredit.core.files import file_digest
from veredit.core.runfolder import RunFolder


@pytest.fixture
def copy_of(tmp_path):
    return lambda path, name="copy": RunFolder.open(shutil.copytree(path, tmp_path / name))


@pytest.fixture
def contents():
    """Each file's digest and time, so that writing the same bytes again shows too."""
    return lambda path: {
        it.relative_to(path): (file_digest(it), it.stat().st_mtime_ns)
        for it in path.rglob("*")
        if it.is_file()
    }
