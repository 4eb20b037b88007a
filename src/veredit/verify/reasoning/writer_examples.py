"""The checklists that the principle writer is shown. They are model-written, for imagined pictures."""

from typing import NamedTuple

from veredit.verify.model import Question


class Example(NamedTuple):
    scene: str
    instruction: str
    questions: list[Question]


EXAMPLES = [
    Example(
        "a bicycle leaning on a brick wall, with a wicker basket, beside a green door",
        "Remove the bicycle",
        [
            Question("follow", "Is the bicycle gone, with both wheels and the handlebars?"),
            Question("follow", "Is the wicker basket gone with it?"),
            Question("follow", "Is the bicycle's shadow gone from the wall and the pavement?"),
            Question("keep", "Does the green door have the same shape, colour and place?"),
            Question("keep", "Are the bricks that were in view before unchanged?"),
            Question("keep", "Is the pavement free of any new object?"),
            Question("keep", "Is the wall seen from the same viewpoint, with the same framing?"),
            Question("quality", "Do the rows of bricks run straight through the filled area?"),
            Question("quality", "Is the filled area as sharp as the wall around it?"),
            Question("quality", "Is the picture free of smears and repeated patches?"),
        ],
    ),
    Example(
        "a woman in a grey coat on a station platform, with a suitcase at her feet",
        "Make her coat yellow and put an umbrella in her left hand",
        [
            Question("follow", "Is the whole coat yellow, with its sleeves and collar?"),
            Question("follow", "Is there exactly one new umbrella?"),
            Question("follow", "Is the umbrella in the woman's own left hand?"),
            Question("keep", "Are the woman's face and hair the same as before?"),
            Question("keep", "Does the coat keep its cut, buttons and folds?"),
            Question("keep", "Are the suitcase and the platform unchanged?"),
            Question("quality", "Does her hand grip the umbrella naturally, with well-formed fingers?"),
            Question("quality", "Does the light on the umbrella match the scene's?"),
            Question("quality", "Does the yellow stop cleanly at the coat's edge?"),
        ],
    ),
    Example(
        "a harbour at noon, with three fishing boats and a lighthouse",
        "Turn it into a watercolour of the same place at dusk",
        [
            Question("follow", "Does the whole harbour look painted in watercolour?"),
            Question("follow", "Does the sky have the colours of dusk?"),
            Question("follow", "Is the light on the boats and the water that of dusk too?"),
            Question("keep", "Are there still three boats, in the same places?"),
            Question("keep", "Does the lighthouse keep its outline and its stripes?"),
            Question("keep", "Is the horizon at the same height?"),
            Question("quality", "Is the style the same across the picture?"),
            Question("quality", "Are the hulls and masts free of distortion?"),
            Question("quality", "Is the picture free of borders and stray lettering?"),
        ],
    ),
]
