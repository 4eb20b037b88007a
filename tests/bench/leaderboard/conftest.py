import pytest
from PIL import Image

from veredit.bench.model import Case, Entry, Metric, Scores, Sheet


class Maker:
    """Small benchmarks, whose cases are numbered and whose main metric is `score`, from 0 to 10."""

    SCORE = Metric(name="score", meaning="How good", worst=0, best=10, digits=2)
    FID = Metric(name="FID", meaning="Of the set", worst=float("inf"), best=0, of_whole=True, digits=1)

    def __init__(self, picture):
        self.picture = picture

    def sheet(self, *metrics, **fields):
        metrics = metrics or [self.SCORE]
        defaults = {"title": "Trial", "blocks": ["all"], "ranked_by": [metrics[0].name]}
        return Sheet(metrics=metrics, **defaults | fields)

    def cases(self, count, **lists):
        return [
            Case(
                **{"id": str(at), "source": self.picture, "instruction": "Paint it"}
                | {name: values[at] for name, values in lists.items()}
            )
            for at in range(count)
        ]

    def entry(self, name, values, scores=None, **fields):
        """Each value is a score, a dict of them, "missing", "unreadable", or "unscored"."""
        scores, predictions = Scores(**scores or {}), {}
        for at, value in enumerate(values):
            if value != "missing":
                predictions[str(at)] = self.picture
            if value == "unreadable":
                scores.unusable[str(at)] = f"{self.picture} is cut short."
            elif value == "unscored":
                scores.problems[str(at)] = "The judge gave no answer."
            elif value != "missing":
                scores.values[str(at)] = value if isinstance(value, dict) else {"score": value}
        return Entry(name=name, predictions=predictions, scores=scores, **fields)

    @staticmethod
    def figures(board, metric="score"):
        return {row.editor: row.figures[metric] for row in board.blocks[0].tables[0].rows}


@pytest.fixture
def make(tmp_path):
    Image.new("RGB", (64, 48), "teal").save(tmp_path / "teal.png")
    return Maker(tmp_path / "teal.png")
