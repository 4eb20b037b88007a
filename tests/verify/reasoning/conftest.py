import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from skimage import data

from veredit.llm import load_chat
from veredit.verify.model import Answer, Edit, Evidence, Question

chat_server = runpy.run_path(str(Path(__file__).parents[2] / "chat_servers.py"))["chat_server"]


@pytest.fixture
def chat(chat_server):
    return load_chat("openai:m", base_url=chat_server.url, backoff_s=0.001)


@pytest.fixture(scope="session")
def evidence_of():
    """Makes the evidence of a blue square on a photo. Its Follow question, the first, is not measured."""
    source = data.coffee()
    result = source.copy()
    result[40:120, 460:540] = (0, 0, 255)

    def evidence_of(instruction="Add a blue square", keep=None, **changes):
        evidence = Evidence(
            edit=Edit(source, result, instruction),
            questions=[
                Question("follow", f"Was this done: {instruction}?"),
                Question("keep", "Is the rest of the picture unchanged?", "outside"),
                Question("quality", "Is the result as sharp as the source?", "blur"),
            ],
            answers=[
                Answer(None, "Nothing measures this."),
                keep or Answer(True, "0.1% of the rest changed.", 0.9, {"changed": 0.001}, [(0, 0, 60, 40)]),
                Answer(True, "It is as sharp.", 1.0),
            ],
            before=source,
            after=result,
            changed=np.any(source != result, axis=2),
            regions_xyxy=[(460, 40, 540, 120)],
            score=9.0,
            cap=10.0,
        )
        return replace(evidence, **changes)

    return evidence_of
