"""CoIE's blocks and columns. The paper names four metrics, and every definition here is ours."""

from collections.abc import Sequence
from dataclasses import replace

from veredit.bench.embedding import Network
from veredit.bench.model import ALL, Metric, Sheet

CHANGE_BLOCKS = {count: f"{count} changes" for count in (2, 3, 4)}
CLIP_SIM, COVERAGE, PRESERVE, QUALITY = "CLIPSim", "Coverage", "Preserve L1", "Quality"
CONFIRMED, UNCHECKED = "Confirmed", "Unchecked"
PAPERS_GAINS = {CLIP_SIM: 0.1786, COVERAGE: 0.8545, PRESERVE: 0.1158, QUALITY: 0.0493}
"""From the abstract of arXiv 2312.07879, read as relative gains."""

_NOTES = (
    "CoIE names CLIPSim, Coverage, Preserve L1 and Quality. Their formulas, the instructions and the masks "
    "are Veredit's, so no figure here can be set beside the paper's.",
    "Doing nothing has a perfect Preserve L1 and the sources' own Quality. Read both beside Coverage.",
)


def sheet(clip: Network, notes: Sequence[str]) -> Sheet:
    meaning = "The cosine between the embeddings of the result and a caption of the fully edited face, by"
    clip_sim = Metric(name=CLIP_SIM, meaning=f"{meaning} {clip.papers}.", worst=-1, best=1, digits=4)
    another = replace(clip_sim, name=clip.column(CLIP_SIM), meaning=f"{meaning} {clip.name}.")
    coverage = Metric(
        name=COVERAGE,
        meaning="All changes achieved over all changes requested, where every change was checked.",
        worst=0,
        best=1,
        weighted=True,
    )
    confirmed = (
        "The same over all cases, with only the changes seen to be achieved: the least Coverage can be."
    )
    unchecked = "The share of the requested changes that the judge could not check."
    metrics = [
        clip_sim,
        *([another] if clip.is_another else []),
        coverage,
        Metric(
            name=PRESERVE,
            meaning="The mean absolute difference from the source, outside the requested regions.",
            worst=1,
            best=0,
            digits=4,
        ),
        Metric(
            name=QUALITY,
            meaning="How sharp the face is, and how free of noise and JPEG blocks. No model measures it.",
            worst=0,
            best=1,
        ),
        replace(coverage, name=CONFIRMED, meaning=confirmed, headline=False),
        replace(coverage, name=UNCHECKED, meaning=unchecked, worst=1, best=0, headline=False),
    ]
    return Sheet(
        title="CoIE",
        blocks=[ALL, *CHANGE_BLOCKS.values()],
        metrics=[replace(it, is_ours=True) for it in metrics],
        ranked_by=[COVERAGE, CONFIRMED, PRESERVE],
        notes=[*notes, *_NOTES],
    )
