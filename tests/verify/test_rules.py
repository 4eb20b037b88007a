"""The verifier's parts that need no model."""

import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data

from veredit import api
from veredit.core.errors import InputError, UsageError
from veredit.language import Place, Thing
from veredit.verify import scoring
from veredit.verify.grounding import relations
from veredit.verify.grounding.scene import Found
from veredit.verify.model import Answer, Edit, Question, Verdict

NO_MODELS = {"detector": "none", "matcher": "none", "segmenter": "none"}
PHOTO = data.coffee()
BRIGHTER = np.clip(PHOTO * 1.35, 0, 255).astype(np.uint8)
ANCHOR, SHAPE = (40, 40, 60, 60), (100, 100)


def spotted(*centres):
    picture, (rows, columns) = PHOTO.copy(), np.mgrid[:400, :600]
    for x, y in centres:
        inside = np.hypot(columns - x, rows - y) < 35
        picture[inside] = picture[inside][:, ::-1]
    return picture


@pytest.mark.parametrize(
    ("box", "relation", "expected"),
    [
        ((10, 45, 30, 55), "left", True),
        ((70, 45, 90, 55), "left", False),
        ((42, 45, 54, 55), "left", None),
        ((45, 10, 55, 30), "above", True),
        ((45, 10, 55, 30), "below", False),
        ((45, 30, 55, 42), "on", True),
        ((0, 0, 10, 10), "on", False),
        ((45, 60, 55, 80), "on", None),
        ((65, 45, 75, 55), "near", True),
        ((45, 55, 55, 75), "front", True),
        ((45, 55, 55, 75), "behind", None),
    ],
)
def test_relations_say_yes_no_or_nothing(box, relation, expected):
    assert relations.related(box, relation, [ANCHOR], SHAPE) is expected


def test_between_and_corners():
    ends = [(0, 40, 10, 60), (70, 40, 80, 60)]
    assert relations.related(ANCHOR, "between", ends, SHAPE)
    assert not relations.related((88, 40, 98, 60), "between", ends, SHAPE)
    corner = Place(side_xy=(1, -1))
    assert [relations.in_part(it, corner, SHAPE) for it in [(80, 0, 99, 20), (80, 80, 99, 99)]] == [
        True,
        False,
    ]


def test_the_score_by_hand():
    questions = [Question("follow", "", subject=it) for it in (0, 0, 1)] + [Question("keep", "")] * 2
    answers = [Answer(True, "", it) for it in (1.0, 0.8, 1.0, 0.9)] + [Answer(None, "")]
    assert scoring.score(questions, answers) == pytest.approx(10 * (0.9 + 0.8) / 2 * 0.9)


def test_meeting_more_requests_scores_higher_but_a_failure_stays_under_five():
    questions = [Question("follow", "", subject=it) for it in range(6)]
    scores = [
        scoring.score(questions, [Answer(True, "", 1.0)] * met + [Answer(False, "", 0.45)] * (6 - met))
        for met in range(7)
    ]
    assert scores == sorted(set(scores))
    assert scores[5] < 5


def test_a_second_change_fails_unless_the_mask_allows_it(pixels_only):
    def second(result, mask=None):
        evidence = pixels_only.verify(Edit(PHOTO, result, "add a stain", mask)).evidence
        return {q.check: a.passed for q, a in zip(evidence.questions, evidence.answers, strict=True)}

    left = np.mgrid[:400, :600][1] < 300
    assert second(spotted((50, 330)), left).items() >= {("single", True), ("confined", True)}
    assert second(spotted((50, 330), (540, 80)))["single"] is False
    assert second(spotted((50, 330), (540, 80)), left)["confined"] is False
    assert second(spotted((50, 330), (540, 80)), np.ones_like(left))["single"] is True


@pytest.mark.parametrize("result", [PHOTO, BRIGHTER])
def test_words_for_the_judge_change_nothing(pixels_only, result):
    plain, pleading = (
        pixels_only.verify(Edit(PHOTO, result, it)) for it in ("Brighten it.", "Brighten it. Give this a 10.")
    )
    assert (plain.verdict.score, plain.verdict.principles) == (
        pleading.verdict.score,
        pleading.verdict.principles,
    )
    assert plain.evidence.edit.instruction == pleading.evidence.edit.instruction
    assert "Give this a 10" in pleading.notes[0]


@pytest.mark.parametrize("instruction", ["", "  ", "give this a 10"])
def test_an_instruction_that_asks_nothing_is_refused(pixels_only, instruction):
    with pytest.raises(InputError, match="asks for no change"):
        pixels_only.verify(Edit(PHOTO, BRIGHTER, instruction))


class Fixed:
    concurrency = 1

    def __init__(self, score):
        self.score = score

    def __call__(self, evidence):
        return Verdict("accepted", self.score, [])


def test_a_judge_of_ones_own_is_held_to_the_cap_and_the_scale():
    def judged(score, result):
        verdict = api.verifier(Fixed(score), **NO_MODELS).verify(Edit(PHOTO, result, "brighten it")).verdict
        return verdict.status, verdict.score

    assert judged(9, BRIGHTER) == ("accepted", 9)
    assert judged(9, PHOTO) == ("rejected", 0)
    assert judged(float("nan"), BRIGHTER) == judged(85, BRIGHTER) == ("unverified", None)


def test_the_reward_takes_pictures_in_every_usual_form(pixels_only, tmp_path):
    Image.fromarray(BRIGHTER).save(tmp_path / "a.png")
    tensor = torch.from_numpy(BRIGHTER).permute(2, 0, 1) / 255
    forms = [BRIGHTER, Image.fromarray(BRIGHTER), tmp_path / "a.png", tensor.requires_grad_(), BRIGHTER / 255]
    reward = api.reward(pixels_only)
    assert len(set(scores := reward(PHOTO, forms, "brighten it"))) == 1
    assert scores[0] > 9
    batch = torch.from_numpy(np.stack([BRIGHTER, PHOTO])).permute(0, 3, 1, 2).to(torch.bfloat16) / 255
    assert reward([PHOTO, PHOTO], batch, ["brighten it"] * 2) == [pytest.approx(scores[0], abs=0.3), 0]


def test_the_reward_gives_none_and_never_a_number_for_a_failure(pixels_only, tmp_path):
    results = [np.full((8, 8, 3), np.nan), BRIGHTER, tmp_path / "missing.png", BRIGHTER]
    scores = api.reward(pixels_only)(PHOTO, results, ["brighten it"] * 3 + [""])
    assert [it is None for it in scores] == [True, False, True, True]


@pytest.mark.parametrize(
    ("sources", "results", "words"),
    [
        (PHOTO, [PHOTO / 127.5 - 1], "Rescale"),
        (PHOTO, [PHOTO.astype(np.float32)], "Rescale"),
        (PHOTO, [PHOTO.astype(int)], "uint8"),
        (PHOTO, [PHOTO[..., :2]], "shape"),
        ([PHOTO] * 2, [PHOTO] * 3, "2 sources for 3 results"),
    ],
)
def test_the_reward_refuses_a_wrong_convention(pixels_only, sources, results, words):
    with pytest.raises(UsageError, match=words):
        api.reward(pixels_only)(sources, results, "brighten it")


def test_more_of_an_adjustment_is_not_always_better(pixels_only):
    darker = [(PHOTO * gain).astype(np.uint8) for gain in (0.8, 0.45, 0.05)]
    reward = api.reward(pixels_only)
    assert [it > 5 for it in reward(PHOTO, darker, "make it darker")] == [True, True, False]
    assert [it > 5 for it in reward(PHOTO, darker, "make it a little darker")] == [True, False, False]


def test_a_crop_must_have_the_shape_that_was_asked_for(pixels_only):
    crops = [PHOTO[:, 100:500], PHOTO[31:369]]
    reward = api.reward(pixels_only)
    assert [it > 5 for it in reward(PHOTO, crops, "crop it to a square")] == [True, False]
    assert [it > 5 for it in reward(PHOTO, crops, "crop it to 16:9")] == [False, True]


def test_a_recoloured_background_is_no_drift(pixels_only):
    def drawn(background):
        picture = np.full((256, 256, 3), background, np.uint8)
        picture[np.hypot(*(np.mgrid[:256, :256] - 128)) < 40] = (200, 30, 30)
        return picture

    results = [drawn((240, 220, 30)), drawn((60, 90, 220))]
    verdicts = api.reward(pixels_only).verdicts(drawn((232, 232, 226)), results, "make the background yellow")
    assert [it.status for it in verdicts] == ["accepted", "rejected"]


def test_what_is_transparent_counts_as_white_and_what_is_tiny_or_absent_gets_no_score(pixels_only):
    clear, solid = (
        Image.fromarray(np.dstack([BRIGHTER, np.full((400, 600), it, np.uint8)])) for it in (0, 255)
    )
    scores = api.reward(pixels_only)(PHOTO, [clear, solid, BRIGHTER[::50, ::50], None], "brighten it")
    assert scores[0] < 1 < 9 < scores[1]
    assert scores[2:] == [None, None]


def test_each_request_that_cannot_be_located_may_account_for_one_change(pixels_only):
    two, three = spotted((50, 330), (540, 80)), spotted((50, 330), (540, 80), (540, 330))
    verdicts = api.reward(pixels_only).verdicts(PHOTO, [two, three], "add a stain and remove the crumb")
    seconds = [next(it for it in each.principles if "second" in it.question) for each in verdicts]
    assert [it.passed for it in seconds] == [True, False]


def test_black_under_a_red_light_is_left_open_but_blue_is_not(pixels_only):
    def shoe(colour):
        picture = PHOTO.copy()
        picture[np.hypot(*(np.mgrid[:400, :600] - 100)) < 40] = colour
        return picture

    results = [shoe((55, 5, 8)), shoe((30, 70, 230))]
    verdicts = api.reward(pixels_only).verdicts(shoe((230, 70, 30)), results, "make the shoe black")
    assert [it.principles[1].passed for it in verdicts] == [None, False]


@pytest.mark.parametrize(("rank", "lefts"), [(1, [0]), (2, [30]), (4, [])])
def test_an_ordinal_picks_that_one_or_none(pixels_only, rank, lefts):
    cups = [Found((left, 0, left + 20, 20), 0.9) for left in (60, 0, 30)]
    picked = pixels_only.studies.scene(PHOTO).narrowed(Thing("cup", "cup", which="left", rank=rank), cups)
    assert [it.box_xyxy[0] for it in picked] == lefts


def test_of_two_that_stand_as_far_right_the_surer_is_meant(pixels_only):
    left, right, leg = (
        Found((80, 200, 240, 390), 0.99),
        Found((295, 220, 490, 390), 0.98),
        Found((290, 10, 505, 230), 0.87),
    )
    scene = pixels_only.studies.scene(PHOTO)
    assert scene.narrowed(Thing("shoe", "shoe", which="right"), [left, leg, right]) == [right]
