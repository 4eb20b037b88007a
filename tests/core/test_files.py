import doctest
import re

import pytest

from veredit.core import files
from veredit.core.files import file_digest, printable, replacing, stable_id


def test_the_examples_in_the_docstrings_hold():
    outcome = doctest.testmod(files)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    path = tmp_path / "new" / f"{'x' * 250}.txt"

    def write(text, *, fail=False):
        with replacing(path) as temporary:
            temporary.write_text(text)
            assert temporary.suffix == ".txt"
            if fail:
                raise KeyboardInterrupt

    write("first")
    with pytest.raises(KeyboardInterrupt):
        write("second", fail=True)
    assert [file.read_text() for file in path.parent.iterdir()] == ["first"]
    write("third")
    assert [file.read_text() for file in path.parent.iterdir()] == ["third"]


def test_the_digest_is_sha256(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    assert file_digest(tmp_path / "a").startswith("ba7816bf8f01cfea414140de5dae2223")


def test_ids_are_safe_names_that_tell_inputs_and_settings_apart():
    calls = [
        ("a.png",),
        ("A.png",),
        ("a.png", 1),
        ("a.png", "1"),
        ("写真",),
        ("手",),
        ("../" * 99,),
        ("\udce9",),
    ]
    ids = [stable_id(*call) for call in calls]
    assert len(set(ids)) == len(calls)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]{1,60}", id) for id in ids)
    assert stable_id("a", {"x": 1, "y": 2}) == stable_id("a", {"y": 2, "x": 1})


def test_only_undecodable_bytes_are_replaced():
    assert printable("caf\udce9 写真 🤖") == "caf\ufffd 写真 🤖"
