"""The gates that each frame of a robot edit must pass, in the order of the pipeline's stages."""

from dataclasses import dataclass
from typing import Literal

Stage = Literal["segmentation", "tracking", "inpainting", "retargeting", "rendering"]

VALID_SHARE = "valid_share"
_MEND_POSE = "Give the right joints with --poses, and check --fov. Supplied ones may be late or swapped."
_REBASE = "Try --base 2 or 3, or another arm."


@dataclass(frozen=True, kw_only=True)
class Check:
    stage: Stage
    kind: Literal["keep", "follow", "quality"]
    question: str
    measure: str
    """A field of `Measures`, and the name of the limit."""
    cause: str
    """What a frame that fails is marked with."""
    limit: float
    finding: str
    """A sentence with the places `value` and `limit`."""
    fault: str
    """What is wrong when the limit is passed, and what to try."""
    unchecked: str | None
    """Why nothing was measured. With None, the question is then not asked."""
    is_floor: bool = False
    """Whether the value must reach the limit. Otherwise it must not exceed it."""
    share: float | None = None
    """Of a clip's frames, how many must pass, if not `VALID_SHARE`."""

    def passes(self, value: float, limit: float) -> bool:
        return value >= limit if self.is_floor else value <= limit


def _arm_check(cause: str, question: str, fault: str) -> Check:
    return Check(
        stage="retargeting",
        kind="quality",
        question=question,
        measure=cause,
        cause=cause,
        limit=0,
        finding="Arms at fault: {value:.0f}.",
        fault=fault,
        unchecked=None,
    )


CHECKS = (
    Check(
        stage="segmentation",
        kind="follow",
        question="Is every human hand gone?",
        measure="hand_left",
        cause="skin_left",
        limit=0.0005,
        finding="{value:.2%} of the picture shows an unedited hand (limit {limit:.2%}).",
        fault="A human hand is still visible. Give a mask that covers it with --mask.",
        unchecked="The picture has no pixels.",
        share=1,
    ),
    Check(
        stage="segmentation",
        kind="follow",
        question="Are the human's arms and sleeves gone?",
        measure="human_left",
        cause="sleeve_left",
        limit=0.04,
        finding="{value:.1%} of the limbs seen in the source are unedited (limit {limit:.0%}).",
        fault="Part of a human arm or sleeve is still visible. Give a mask that covers it with --mask.",
        unchecked="No limb was seen in the source.",
        share=1,
    ),
    Check(
        stage="segmentation",
        kind="quality",
        question="Is the segmenter sure of the mask?",
        measure="mask_confidence",
        cause="mask_unsure",
        limit=0.75,
        is_floor=True,
        finding="Its confidence is {value:.2f} (at least {limit:.2f}).",
        fault="The human's outline is uncertain. Give a mask with --mask, or a larger --segmenter.",
        unchecked="The mask was supplied, or is empty.",
    ),
    Check(
        stage="tracking",
        kind="follow",
        question="Does the supplied tracking hold?",
        measure="hands_lost",
        cause="tracking_lost",
        limit=0,
        finding="Hands in view that have no pose: {value:.0f}.",
        fault="A hand is in view for long without a supplied pose, and no robot takes its place. "
        "Give its joints too, or edit the video alone to have them estimated.",
        unchecked=None,
        share=0.7,
    ),
    Check(
        stage="tracking",
        kind="follow",
        question="Does a robot hand follow each human hand?",
        measure="hands_unposed",
        cause="hand_unread",
        limit=0,
        finding="Hands in view that no robot follows, or only by a guess: {value:.0f}.",
        fault="No robot faithfully follows one of the hands: its joints could not be read, or it is a third. "
        "Use a clearer view of one person's hands, or give every hand's joints with --poses.",
        unchecked="No hand was in view.",
    ),
    Check(
        stage="tracking",
        kind="quality",
        question="Does each pose lie on a hand?",
        measure="palm_astray",
        cause="pose_astray",
        limit=0.5,
        finding="{value:.0%} of the worse pose's palm lies where no hand shows (limit {limit:.0%}).",
        fault="A pose lies where no hand shows, so the robot's size or place is wrong. " + _MEND_POSE,
        unchecked="No posed palm is in view.",
    ),
    Check(
        stage="tracking",
        kind="quality",
        question="Are the two hands of matching size?",
        measure="distance_ratio",
        cause="size_mismatch",
        limit=2.3,
        finding="By their sizes, one is {value:.1f} times as far away as the other (limit {limit:.1f}).",
        fault="One robot hand is far larger than the other, so a pose is probably misread. "
        "Give the hands' joints with --poses.",
        unchecked="Two whole hands are not in view, or the poses were supplied.",
    ),
    Check(
        stage="inpainting",
        kind="quality",
        question="Does the fill meet the scene round it?",
        measure="seam",
        cause="fill_seam",
        limit=0.5,
        finding="It visibly fails to along {value:.0%} of its rim (limit {limit:.0%}).",
        fault="The background behind the human does not fit. Give a better one with --background.",
        unchecked="Nothing was filled.",
    ),
    Check(
        stage="inpainting",
        kind="keep",
        question="Is the rest of the scene kept?",
        measure="scene_changed",
        cause="scene_changed",
        limit=0.02,
        finding="{value:.2%} of the scene away from the limbs and the robot changed (limit {limit:.0%}).",
        fault="More than the human was erased. Give a tighter mask with --mask.",
        unchecked="The limbs and the robot fill the picture.",
    ),
    _arm_check("wrist_flip", "Do the arms move without a wrist flip?", f"An arm's wrist flips. {_REBASE}"),
    _arm_check("joint_limit", "Do the arms' joints have room?", f"A joint's limit stops an arm. {_REBASE}"),
    Check(
        stage="retargeting",
        kind="follow",
        question="Do the arms bring the wrists to their places?",
        measure="wrist_error_mm",
        cause="unreachable",
        limit=10,
        finding="The worse wrist is {value:.1f} mm off (limit {limit:.0f} mm).",
        fault=f"An arm cannot reach its wrist's place. {_REBASE}",
        unchecked=None,
    ),
    Check(
        stage="retargeting",
        kind="follow",
        question="Do the arms turn the wrists as the human's were?",
        measure="wrist_error_deg",
        cause="unreachable",
        limit=5,
        finding="The worse wrist is {value:.1f} degrees off (limit {limit:.0f}).",
        fault=f"An arm cannot turn its wrist as the human did. {_REBASE}",
        unchecked=None,
    ),
    _arm_check("self_collision", "Does each arm keep clear of itself?", f"An arm hits itself. {_REBASE}"),
    _arm_check("arm_collision", "Do the arms keep clear of each other?", f"The arms collide. {_REBASE}"),
    Check(
        stage="retargeting",
        kind="quality",
        question="Do the arms keep to their speed limits?",
        measure="arm_speed",
        cause="too_fast",
        limit=1,
        finding="The fastest joint moves at {value:.2f} times its limit (at most {limit:.2f}).",
        fault="The human moves faster than the arm can. Slow the clip down, or raise --limit arm_speed.",
        unchecked=None,
    ),
    Check(
        stage="retargeting",
        kind="follow",
        question="Are the robot's fingertips where the human's were?",
        measure="tip_error_mm",
        cause="fingertips_off",
        limit=20,
        finding="In the worse hand they are {value:.1f} mm off on average, across the line of sight "
        "(limit {limit:.0f} mm).",
        fault="The robot's fingertips cannot reach the human's. Try one with more joints, such as shadow.",
        unchecked="No hand was posed.",
    ),
    Check(
        stage="rendering",
        kind="quality",
        question="Does the robot fill the place of the human's hands?",
        measure="hand_uncovered",
        cause="hand_uncovered",
        limit=0.35,
        finding="{value:.0%} of the hands' area has no robot on or beside it (limit {limit:.0%}).",
        fault="The robot does not sit where the hand was, so the pose is probably wrong. " + _MEND_POSE,
        unchecked="No hand was seen inside the human's mask.",
    ),
    Check(
        stage="rendering",
        kind="keep",
        question="Is the held object kept?",
        measure="object_lost",
        cause="object_lost",
        limit=0.5,
        finding="{value:.0%} of what showed of it is now erased or under the robot (limit {limit:.0%}).",
        fault="Most of the held object is erased or under the robot. Try a slimmer robot, such as revo2.",
        unchecked="No held object was found.",
    ),
    Check(
        stage="rendering",
        kind="keep",
        question="Does the held object show past the arms?",
        measure="object_hidden",
        cause="object_lost",
        limit=0.85,
        finding="{value:.0%} of what showed of it is behind the robot (limit {limit:.0%}).",
        fault=f"The robot hides the held object from the camera. {_REBASE}",
        unchecked=None,
    ),
)

LIMITS = {check.measure: check.limit for check in CHECKS} | {VALID_SHARE: 0.9}
STAGE_OF_CAUSE = {check.cause: check.stage for check in CHECKS}
