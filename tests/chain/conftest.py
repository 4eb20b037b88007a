import numpy as np
import pytest
from skimage import data

from veredit import api
from veredit.core.images import read_picture, write_rgb
from veredit.core.record import Principle
from veredit.verify.model import Verdict

PLACES = {"red": np.s_[30:90, 30:100], "green": np.s_[150:210, 40:110], "blue": np.s_[100:160, 260:330]}
PAINTS = {"red": (230, 20, 20), "green": (20, 200, 40), "blue": (20, 40, 230)}


class Stickers:
    """An editor that sticks on a patch of the colour named, and a judge that knows where each belongs.

    A script gives, for a colour, what its tries do before they start to succeed.
    """

    concurrency = 1

    def __init__(self, folder):
        self.source = np.ascontiguousarray(data.chelsea()[20:276, 40:424])
        self.photo, self.out = folder / "cat.png", folder / "out"
        write_rgb(self.photo, self.source)
        self.script, self.calls = {}, []
        self.verifier = api.verifier(self, detector="none", matcher="none", segmenter="none")

    def editor(self, image: np.ndarray, instruction, feedback, seed):
        self.calls.append((instruction, feedback, seed))
        for colour in (it for it in PLACES if it in instruction):
            deed = (self.script.get(colour) or ["right"]).pop(0)
            if isinstance(deed, BaseException):
                raise deed
            if deed.startswith("cover "):
                image[PLACES[deed.split()[1]]] = 255
            if deed != "nothing":
                image[PLACES[colour]] = {"wrong": (250, 250, 0)}.get(deed, PAINTS[colour])
            if deed == "ugly":
                image[PLACES[colour]][20:40, 20:40] = 0
        return image

    def __call__(self, evidence):
        result, principles = evidence.edit.result, []
        for question in (it for it in evidence.questions if it.subject is not None and it.kind == "follow"):
            colour = next(it for it in PLACES if it in question.text)
            is_done = self.has(result, colour)
            principles += [
                Principle(
                    kind="follow", question=question.text, passed=is_done, evidence=f"Seen: {is_done}."
                ),
                Principle(
                    kind="quality",
                    question="Is it free of holes?",
                    passed=bool(result[PLACES[colour]][30, 30].max() > 40),
                    evidence="Looked for a hole.",
                ),
            ]
        failed = [it for it in principles if not it.passed]
        score = 9 - sum(4 if it.kind == "quality" else 7 for it in failed[:1])
        return Verdict(
            "rejected" if failed else "accepted", score, principles, failed[0].evidence if failed else None
        )

    def has(self, rgb, colour):
        return bool(np.abs(np.median(rgb[PLACES[colour]], axis=(0, 1)) - PAINTS[colour]).max() < 12)

    def run(self, instruction="add a red sticker, a green sticker and a blue sticker", **options):
        options = {"editor": self.editor, "judge": self.verifier, "out": self.out} | options
        self.last = api.edit(options.pop("input", self.photo), instruction, **options)
        return self.last.records[0]

    def read(self, path):
        return read_picture(self.out / path).rgb

    def shown(self, record):
        return [it for it in PLACES if self.has(self.read(record.result), it)]


@pytest.fixture
def stickers(tmp_path):
    return Stickers(tmp_path)
