"""Whether screening the most doubtful edits first finds the verifier's mistakes sooner than chance does.

    python benchmarks/doubt.py ../shared/data/rated-edits -o out/rated

It verifies the edits into that run folder, unless it has them. A mistake is an accepted edit that people
rated 5 or less, or a rejected one that they rated 8 or more. Unverified edits come first, and are left out.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from veredit import api
from veredit.core.runfolder import RunFolder
from veredit.studio.doubt import doubt

_WELL_RATED, _POORLY_RATED = 8, 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--out", type=Path, required=True)
    arguments = parser.parse_args()
    home = arguments.data.absolute()
    rows = {it["id"]: it for it in map(json.loads, (home / "edits.jsonl").read_text().splitlines())}
    folder = RunFolder.create(arguments.out)
    if missing := [rows[id] for id in sorted(rows.keys() - {it.id for it in folder.records()})]:
        with tempfile.TemporaryDirectory() as scratch:
            paths = [
                {"source": str(home / it["source"]), "result": str(home / it["edited"])} for it in missing
            ]
            edits = [
                {"id": it["id"], "instruction": it["instruction"], **own}
                for it, own in zip(missing, paths, strict=True)
            ]
            (manifest := Path(scratch, "edits.json")).write_text(json.dumps(edits))
            api.verify_manifest(manifest, out=folder.path)

    judged = sorted((it for it in folder.records() if it.status in ("accepted", "rejected")), key=doubt)[::-1]
    ratings = np.array([rows[it.id]["human"]["overall"] for it in judged])
    is_accepted = np.array([it.status == "accepted" for it in judged])
    is_wrong = np.where(is_accepted, ratings <= _POORLY_RATED, ratings >= _WELL_RATED)
    print(f"{len(rows)} edits, {len(judged)} with a verdict, {is_wrong.sum()} of them mistakes")
    for share in (0.25, 0.5):
        found = is_wrong[: round(share * len(judged))].sum()
        print(f"The most doubtful {share:.0%} hold {found}: {found / is_wrong.sum():.0%}")


if __name__ == "__main__":
    main()
