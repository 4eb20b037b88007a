"""How well photos are flagged, and how the search for near-duplicates and the queue bear 57,000 photos.

    python benchmarks/curation.py ../shared/data [--photos FOLDER] [--vlm MODEL]

The methods and thresholds were chosen on every third photo and portrait. Only the others are measured.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import planted_photos as planted
from numpy.random import Generator

from veredit.core.arrays import Rgb
from veredit.core.images import read_picture, write_rgb
from veredit.core.inputs import collect_inputs
from veredit.llm import load_chat
from veredit.studio import accounts, files
from veredit.studio.curation import adding, deciding, duplicates, finding, likeness, measures, opinions
from veredit.studio.curation.flags import Thresholds
from veredit.studio.project import Project

PAPERS_PHOTOS = 57_000
FEW = 500
LIMITS = Thresholds()


def split(paths: Iterable[Path]) -> tuple[list[Rgb], list[Rgb]]:
    """Those that were tuned on, and the rest."""
    photos = [read_picture(it).rgb for it in sorted(paths)]
    return photos[::3], [it for index, it in enumerate(photos) if index % 3]


def say(what: str, outcomes: Sequence[object]) -> None:
    print(f"  {what}: {sum(map(bool, outcomes))} of {len(outcomes)}", flush=True)


def flag_of(rgb: Rgb) -> str | None:
    rgb = measures.reduced(rgb)
    if measures.content(rgb) * 100 < LIMITS.least_content:
        return "plain"
    return "blurred" if (measures.blur(rgb) or 0) > LIMITS.most_blur else None


def blur_and_content(photos: list[Rgb], rng: Generator) -> None:
    for name, plant in (planted.HARMLESS | planted.BLURS | {"emptied": planted.emptied}).items():
        flags = [flag_of(planted.saved(plant(it, rng))) for it in photos]
        print(f"  {name}: {flags.count('blurred')} blurred and {flags.count('plain')} plain, of {len(flags)}")


def resolutions(photos: list[Rgb], rng: Generator) -> None:
    """Each large photo, sharp and defocused, at its own size and with a shorter side of 500 px."""
    large = [*photos, *(planted.defocused(0.015, it, rng) for it in photos)]
    small = [planted.saved(planted.scaled(500 / min(it.shape[:2]), it, rng)) for it in large]
    say("the same flag at 500 px", [flag_of(a) == flag_of(b) for a, b in zip(large, small, strict=True)])


def put(project: Project, sketch: likeness.Sketch) -> int:
    """A photo's rows, without its file."""
    name = str(project.db.value("SELECT coalesce(max(id), 0) FROM photos"))
    project.db.insert("files", name=name, width=512, height=512, at="")
    id = project.db.insert("photos", file=name, title=name, side=512, blur=2, content=1)
    duplicates.remember(project.db, id, sketch)
    return id


def fill(project: Project, count: int, photos: list[Rgb], rng: Generator) -> None:
    """With turned and mirrored parts of other real photos."""
    halves = [planted.scaled(0.5, it, rng) for it in photos]
    with project.db.transaction():
        for _ in range(count):
            part = planted.cropped(rng.uniform(0.2, 0.7), halves[rng.integers(len(halves))], rng)
            sketch = np.rot90(likeness.sketch_of(part), int(rng.integers(4)))[:: rng.choice([1, -1])]
            put(project, np.ascontiguousarray(sketch))


def twin_of(project: Project, rgb: Rgb) -> int | None:
    return duplicates.search(project.db, likeness.sketch_of(measures.reduced(rgb))).twin


def put_each(project: Project, what: str, photos: list[Rgb]) -> list[int]:
    twins, ids = [], []
    for photo in photos:
        twins.append(twin_of(project, photo))
        ids.append(put(project, likeness.sketch_of(measures.reduced(photo))))
    say(f"false alarms, {what}", twins)
    return ids


def median_ms(calls: Iterable[Callable[[], object]]) -> float:
    """Of this process's own time, which other programs do not disturb."""
    times = []
    for call in calls:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def costs(project: Project, photos: list[Rgb]) -> dict[str, float]:
    user = accounts.owner(project)
    return {
        "search": median_ms(partial(duplicates.search, project.db, likeness.sketch_of(it)) for it in photos),
        "next photo": median_ms([partial(deciding.next_photos, project, user, 3)] * 50),
        "the grid's counts": median_ms([partial(finding.by_flag, project, "new")] * 5),
    }


def near_duplicates(
    folder: Path, tuned: list[Rgb], photos: list[Rgb], faces: list[Rgb], rng: Generator
) -> None:
    project = Project(folder / "many")
    fill(project, FEW, tuned, rng)
    few = costs(project, photos)
    fill(project, PAPERS_PHOTOS - FEW, tuned, rng)
    many = costs(project, photos)
    ids = put_each(project, "different photos", photos)
    put_each(project, "different people in one pose before one wall", faces)
    for name, plant in planted.COPIES.items():
        found = [twin_of(project, planted.saved(plant(it, rng))) for it in photos]
        say(name, [twin == id for twin, id in zip(found, ids, strict=True)])
    crops = [put(project, likeness.sketch_of(planted.cropped(0.2, it[:, ::-1], rng))) for it in photos]
    found = [twin_of(project, np.ascontiguousarray(it[:, ::-1])) for it in photos]
    say("the whole photo, after its 20% crop", [twin == id for twin, id in zip(found, crops, strict=True)])
    for name, cost in many.items():
        print(f"  {name}: {few[name]:.2f} ms among {FEW}, {cost:.2f} ms among all ({cost / few[name]:.1f}x)")
    write_rgb(path := folder / "camera.jpg", planted.scaled(3464 / 512, photos[0], rng))
    decoding = median_ms([partial(read_picture, path)] * 5)
    print(
        f"  decoding a 12-megapixel JPEG: {decoding:.0f} ms; the search is {many['search'] / decoding:.2f}x"
    )


def model(folder: Path, name: str, photos: list[Rgb], rng: Generator) -> None:
    plants: dict[str, planted.Plant] = {
        "untouched": planted.HARMLESS["untouched"],
        "JPEG quality 3": lambda rgb, rng: planted.saved(rgb, 3),
        "defocused by 2.5%": partial(planted.defocused, 0.025),
        "emptied": planted.emptied,
    }
    chat = load_chat(name)
    for fault, plant in plants.items():
        project = Project(folder / "asked")
        for photo in photos:
            write_rgb(path := folder / "photo.png", plant(photo, rng))
            adding.add_imported(project, files.store(project, path, None).name, fault)
        opinions.ask_batch(project, chat, lambda _: None)
        rows = project.db.rows("SELECT * FROM opinions")
        counts = {it: sum(row[it] == 1 for row in rows) for it in opinions.QUESTIONS}
        print(f"  {fault}, of {len(rows)}: {counts}, unanswered {opinions.unchecked(project.db)}", flush=True)
        project.db.close()
        shutil.rmtree(project.folder.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds rated-edits and faces")
    parser.add_argument("--photos", type=Path, help="a folder of large photos that are fit to edit")
    parser.add_argument("--vlm", help="measure only this chat model, on six photos")
    given, rng = parser.parse_args(), np.random.default_rng(1)
    tuned, photos = split(given.data.glob("rated-edits/images/*/input.jpg"))
    with tempfile.TemporaryDirectory() as folder:
        if given.vlm:
            print("Photos in which the model finds each fault")
            model(Path(folder), given.vlm, photos[:6], rng)
            return
        print("Flags on COCO's photos")
        blur_and_content(photos, rng)
        if given.photos:
            print("Flags on large photos")
            large = [read_picture(it).rgb for it in collect_inputs([given.photos])]
            say("untouched", [flag_of(it) for it in large])
            resolutions(large, rng)
        print(f"Near-duplicates among {PAPERS_PHOTOS:,} photos")
        near_duplicates(Path(folder), tuned, photos, split(given.data.glob("faces/neutral/*"))[1], rng)


if __name__ == "__main__":
    main()
