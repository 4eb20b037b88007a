import pytest

from veredit.core.record import Record
from veredit.studio import browsing, items
from veredit.studio.errors import ForbiddenError


@pytest.fixture
def find(project, admin):
    def add(key, instruction, result="r.png", **columns):
        record = Record(id=key, source="s.png", result=result, instruction=instruction, status="accepted")
        items.insert(project.db, record, **{"state": "open"} | columns)

    with project.db.transaction():
        add("1", "Zoom 50% on it's [lid]", state="accepted", core=True, needs_mask=False, editor="local")
        add("2", "Write snake_case or a\\b", author=admin.id, category="Add", needs_mask=True, captions="{}")
        add("3", "Paint the CAFÉ* red", "r.mp4", description="Fifty snakes")

    def keys(number=1, size=60, **filters):
        page = browsing.find(project.db, admin, browsing.Filters(**filters), number, size)
        return "".join(row["key"] for row in page.rows)

    return keys


def test_filters(find, admin):
    assert [find(), find(state="accepted"), find(kind="clip")] == ["321", "1", "3"]
    assert [find(origin="pair"), find(origin="machine"), find(author=admin.id)] == ["2", "31", "2"]
    assert [find(category="Add"), find(category="none"), find(editor="local")] == ["2", "31", "1"]
    assert [find(core="yes"), find(core="no"), find(captions="yes")] == ["1", "32", "2"]
    assert [find(mask=it) for it in ("yes", "no", "unsaid")] == ["2", "1", "3"]
    assert find(origin="machine", mask="unsaid", q="red") == "3"


def test_a_search_takes_every_character_as_it_is_and_ignores_case(find):
    expected = {"%": "1", "_": "2", "\\": "2", "'S [": "1", "snake": "32", "RED fifty": "3", "p_int": ""}
    expected |= {"café*": "3", "é?": "", "c*é": "", "é[": "", "' OR 1=1 --": ""}
    assert {it: find(q=it) for it in expected} == expected


def test_pages_and_one_past_the_end(find):
    assert [find(number, size=2) for number in (0, 1, 2, 9)] == ["32", "32", "1", "1"]
    assert find(9, q="nothing") == ""


def test_annotators_cannot_browse(project, member):
    with pytest.raises(ForbiddenError):
        browsing.find(project.db, member(), browsing.Filters())
