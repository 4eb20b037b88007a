import numpy as np
import pytest

from veredit import api
from veredit.core.record import Base, FrameAudit, FrameRun
from veredit.core.runfolder import RunFolder
from veredit.embody.hints import HandHint
from veredit.studio import accounts, frames, history, items, jobs, redoing, screening, users
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError

CLICK = [HandHint(5, 5)]
FAULT = FrameRun(first=8, last=8, cause="too_fast", stage="retargeting")


@pytest.fixture
def clip(project, add_edit):
    """Ten frames, of which a check found frame 8 faulty. Nothing here decodes it."""
    project.folder.resolve("clip.mp4").write_bytes(b"frames")
    np.savez(project.folder.resolve("joints.npz"), valid=np.arange(10) != 8)
    audit = FrameAudit(total=10, tracked=10, valid=9, causes={"too_fast": 1}, invalid=[FAULT])
    bases = [Base(rank=it, chosen=it == 1, valid_share=1, T_world_base={}, picture="a.jpg") for it in (1, 2)]
    return add_edit("clip", result="clip.mp4", trajectory="joints.npz", frames=audit, bases=bases)["id"]


def version(project, id):
    return items.get(project, id)["version"]


def reject(project, user, id, *range_and_cause):
    return frames.reject(project, user, id, version(project, id), *range_and_cause)


def test_rejected_frames_reach_the_record_and_the_trajectory_with_their_author(project, admin, clip, stored):
    before = stored()["clip"]
    reject(project, admin, clip, 2, 4, "skin_left")
    second = reject(project, admin, clip, 4, 9, "other")
    record = stored()["clip"]
    assert (record.review.by, record.review.decision, record.status) == (admin.name, None, "accepted")
    assert record.review.result_sha256 == items.result_digest(project, record)
    assert record.frames.causes == {"other": 5, "skin_left": 2, "too_fast": 1}
    assert [it.stage for it in record.frames.invalid] == ["segmentation", "review", "retargeting", "review"]
    assert np.load(project.folder.resolve(record.trajectory))["valid"].tolist() == [True] * 2 + [False] * 8

    history.undo(project, admin, second.id)
    assert stored()["clip"].frames.valid == 6
    frames.restore(project, admin, clip, version(project, clip), 2, 4)
    assert stored()["clip"] == before
    assert items.get(project, clip)["decider"] is None


def test_a_range_keeps_the_decision_and_swallows_those_inside_it(project, admin, member, clip, stored):
    screening.decide(project, admin, clip, version(project, clip), "accepted", "fine")
    other = member("reviewer")
    reject(project, other, clip, 2, 3, "skin_left")
    reject(project, other, clip, 2, 5, "fill_seam")
    review = stored()["clip"].review
    assert (review.by, review.note, [it.cause for it in review.frames]) == (admin.name, "fine", ["fill_seam"])
    frames.restore(project, other, clip, version(project, clip), 2, 5)
    assert stored()["clip"].review.by == admin.name


def test_ranges_that_make_no_sense_are_refused(project, admin, member, clip, add_edit):
    for given, words in [((3, 2, "other"), "0 to 9"), ((0, 10, "other"), "0 to 9"), ((0, 1, "x"), "a cause")]:
        with pytest.raises(InvalidError, match=words):
            reject(project, admin, clip, *given)
    with pytest.raises(InvalidError, match="Only a robot clip"):
        reject(project, admin, add_edit()["id"], 0, 0, "other")
    with pytest.raises(InvalidError, match="not among the rejected"):
        frames.restore(project, admin, clip, 1, 8, 8)
    with pytest.raises(ForbiddenError):
        reject(project, member(), clip, 0, 0, "other")
    with pytest.raises(ConflictError):
        frames.reject(project, admin, clip, 7, 0, 0, "other")
    assert version(project, clip) == 1


def test_nobody_is_handed_an_edit_while_it_is_run_again(project, admin, member, clip):
    other = member("reviewer")
    assert screening.next_items(project, admin) == [clip]
    job = redoing.ask(project, admin, clip, 1, 2, [])
    assert [screening.next_items(project, it) for it in (admin, other)] == [[], []]
    assert [redoing.count_running(project, it) for it in (None, "clip", "still")] == [1, 1, 0]
    assert [redoing.of_user(project, it) for it in (admin, other)] == [[job], []]
    with pytest.raises(ConflictError, match="already"):
        redoing.ask(project, other, clip, 1, None, CLICK)
    jobs.cancel(project.db, admin, job.id)
    assert (screening.next_items(project, other), redoing.of_user(project, admin)) == ([clip], [])


def test_a_rerun_needs_something_new_and_the_version_that_was_seen(project, admin, member, clip):
    for base in (None, 1, 3):
        with pytest.raises(InvalidError, match="Pick"):
            redoing.ask(project, admin, clip, 1, base, [])
    with pytest.raises(ConflictError, match="has changed"):
        redoing.ask(project, admin, clip, 2, 2, [])
    with pytest.raises(ForbiddenError):
        redoing.ask(project, member(), clip, 1, 2, [])


def test_the_new_edit_replaces_the_old_until_that_is_undone(project, admin, clip, add_edit, stored):
    new = add_edit("new")
    outcome = redoing.finish(project, admin, clip, 1, stored()["new"])
    old = stored()["clip"]
    assert (outcome["item"], old.status) == (new["id"], "rejected")
    assert old.reason == f"Replaced by {admin.name}: it was run again as new."
    history.undo(project, admin, outcome["event"])
    assert (stored()["clip"].review, items.get(project, clip)["state"]) == (None, "open")


def test_a_decision_or_a_suspension_meanwhile_keeps_the_old_edit(
    project, admin, member, clip, add_edit, stored
):
    add_edit("new")
    asker = member("reviewer")
    screening.decide(project, admin, clip, 1, "accepted")
    assert f"{admin.name} accepted" in redoing.finish(project, asker, clip, 1, stored()["new"])["kept"]
    accounts.update(project, admin, asker.id, asker.version, suspended=True)
    asker = users.get(project.db, asker.id)
    assert "suspended" in redoing.finish(project, asker, clip, 2, stored()["new"])["kept"]
    assert items.get(project, clip)["state"] == "accepted"


def test_a_rerun_without_a_result_leaves_only_the_old_edit_to_screen(project, admin, clip, add_edit, stored):
    failure = {"failure": "no_hand", "again_of": "clip"}
    add_edit("new", result=None, status="failed", reason="No hand was found.", provenance=failure)
    with pytest.raises(InvalidError, match="No hand was found"):
        redoing.finish(project, admin, clip, 1, stored()["new"])
    assert (screening.next_items(project, admin, 3), version(project, clip)) == ([clip], 1)


def test_a_rerun_that_changes_nothing_does_not_bring_a_rejected_result_back(
    project, admin, clip, add_edit, stored
):
    screening.decide(project, admin, clip, 1, "rejected", "Human shows")
    add_edit("new", result="clip.mp4", notes=["The hint at 5,5 found no hand or arm."])
    with pytest.raises(InvalidError, match=r"very same result\. The hint at 5,5"):
        redoing.finish(project, admin, clip, 2, stored()["new"])
    outcomes = [(it.status, it.review.decision) for it in stored().values()]
    assert outcomes == [("rejected", "rejected"), ("rejected", "replaced")]
    assert stored()["clip"].review.note == "Human shows"


def test_a_rerun_keeps_the_rejected_frames_and_the_earlier_reason(project, admin, clip, add_edit, stored):
    reject(project, admin, clip, 2, 4, "skin_left")
    screening.decide(project, admin, clip, 2, "rejected", "Bad base")
    add_edit("new", frames=FrameAudit(total=10, tracked=10, valid=10))
    redoing.finish(project, admin, clip, 3, stored()["new"])
    assert stored()["new"].frames.causes == {"skin_left": 3}
    assert stored()["clip"].reason.endswith("Before that it was rejected: Bad base")


def test_an_export_has_one_trajectory_and_no_clip_without_frames(project, admin, clip, add_edit, tmp_path):
    add_edit()
    reject(project, admin, clip, 2, 4, "skin_left")
    screening.decide(project, admin, clip, 2, "accepted")
    out = api.data_export(project.folder.path, out=tmp_path / "out").out
    record = RunFolder.open(out).records()[0]
    assert [it.name for it in out.rglob("*.npz")] == [record.trajectory] == ["joints.npz"]
    assert [np.load(out / it.trajectory)["valid"].sum() for it in (record, record.unreviewed())] == [6, 9]
    reject(project, admin, clip, 0, 9, "other")
    assert api.data_export(project.folder.path, out=out).left_out == {"clips with no valid frame left": 1}
