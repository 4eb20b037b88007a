"""Tiny HumanEdit, GEdit-Bench and ImgEdit sets in the real layouts, made from scikit-image's photos.

Take it with `data = SimpleNamespace(**runpy.run_path(<this file>))`. Each `write_` gives the path to open.

    data.write_humanedit(folder)      # Parquet shards of `humanedit_rows()`
    data.write_gedit(folder)          # the Arrow folder of `gedit_rows()`, in both languages
    data.write_imgedit(folder)        # Benchmark/singleturn, with one task of each type
    chat_server.script(data.marking(followed=8, natural=6, adherence=4))
"""

import functools
import io
import json
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import skimage.data
from PIL import Image

SIDE = 96
HOLE = np.s_[24:56, 40:72]
CATEGORIES = ("Add", "Remove", "Replace", "Action", "Counting", "Relation")
GEDIT_TYPES = ("color_alter", "color_alter", "color_alter", "subject-remove")
IMGEDIT_TYPES = ("add", "adjust", "extract", "replace", "remove", "background", "style", "compose", "action")
PICTURE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


@functools.cache
def _photos():
    return [Image.fromarray(getattr(skimage.data, name)()) for name in ("astronaut", "chelsea", "coffee")]


def photo(number, size_wh=(SIDE, SIDE)):
    """Another picture for each number."""
    whole, start = _photos()[number % 3], 6 * (number // 3 % 16)
    return np.array(whole.resize(size_wh, Image.Resampling.LANCZOS, (start, start, *whole.size)))


def edited(source):
    """With the hole's colours inverted."""
    result = source.copy()
    result[HOLE] = 255 - result[HOLE]
    return result


def erased(source):
    """HumanEdit's mask: the photo, transparent where it is to be edited."""
    mask = np.dstack([source, np.full(source.shape[:2], 255, np.uint8)])
    mask[HOLE] = 0
    return mask


def embedded(picture):
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "PNG")
    return {"bytes": buffer.getvalue(), "path": None}


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path)
    return path


def humanedit_rows(count=6):
    """`photo0` and so on, one category after another. Every third is in core; every second needs a mask."""
    return [
        {
            "IMAGE_ID": f"photo{number}",
            "EDITING_TYPE": CATEGORIES[number % 6],
            "CORE": int(number % 3 == 0),
            "MASK": number % 2,
            "EDITING_INSTRUCTION": f"Make the picture {'brighter' if number % 2 else 'darker'}.",
            "OUTPUT_DESCRIPTION": f"A photo with patch {number}",
            "INPUT_CAPTION_BY_LLAMA": "A photo.",
            "OUTPUT_CAPTION_BY_LLAMA": "A photo with a patch.",
            "INPUT_IMG": photo(number),
            "MASK_IMG": erased(photo(number)),
            "OUTPUT_IMG": edited(photo(number)),
        }
        for number in range(count)
    ]


def gedit_rows():
    """`key0` to `key3`, each in English and in Chinese. All but `key0` are in the intersection."""
    return [
        {
            "task_type": kind,
            "key": f"key{number}",
            "instruction": instruction,
            "instruction_language": language,
            "input_image": photo(number),
            "input_image_raw": photo(number, (2 * SIDE, 2 * SIDE)),
            "Intersection_exist": number > 0,
        }
        for number, kind in enumerate(GEDIT_TYPES)
        for language, instruction in (("en", "Make the picture black and white."), ("cn", "把图片变成黑白"))
    ]


def arrow_table(rows):
    pictures = {name for row in rows for name, value in row.items() if isinstance(value, np.ndarray | dict)}
    cells = [{k: embedded(v) if isinstance(v, np.ndarray) else v for k, v in row.items()} for row in rows]
    types = {"CORE": pa.int32(), "MASK": pa.int32()} | dict.fromkeys(pictures, PICTURE)
    return pa.table({name: pa.array([it[name] for it in cells], types.get(name)) for name in rows[0]})


def write_parquet(folder, rows, shards=2, rows_a_group=2):
    (folder / "data").mkdir(parents=True, exist_ok=True)
    table, size = arrow_table(rows), -(-len(rows) // shards)
    for number in range(shards):
        path = folder / "data" / f"train-{number:05}-of-{shards:05}.parquet"
        pq.write_table(table.slice(number * size, size), path, row_group_size=rows_a_group)
    return folder


def write_arrow(folder, rows):
    """As `Dataset.save_to_disk` does."""
    folder.mkdir(parents=True, exist_ok=True)
    table, name = arrow_table(rows), "data-00000-of-00001.arrow"
    with pa.ipc.new_stream(str(folder / name), table.schema) as writer:
        writer.write_table(table, max_chunksize=3)
    (folder / "state.json").write_text(json.dumps({"_data_files": [{"filename": name}]}))
    (folder / "dataset_info.json").write_text(json.dumps({"description": ""}))
    return folder


def write_table(folder, rows, name="metadata.jsonl"):
    """With each picture as a file, and its path in the table."""
    lines = []
    for number, row in enumerate(rows):
        paths = {k: f"pictures/{number}.{k}.png" for k, v in row.items() if isinstance(v, np.ndarray)}
        for column, path in paths.items():
            save(folder / path, row[column])
        lines.append(json.dumps(row | paths))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("\n".join(lines) + "\n")
    return folder / name


def write_humanedit(folder, count=6):
    return write_parquet(folder, humanedit_rows(count))


def write_gedit(folder):
    return write_arrow(folder, gedit_rows())


def write_imgedit(folder, types=IMGEDIT_TYPES):
    """The keys are 100, 101 and so on."""
    home, entries = folder / "Benchmark" / "singleturn", {}
    for number, kind in enumerate(types):
        name = f"daily object/{number:09}.jpg"
        save(home / name, photo(number))
        entries[str(100 + number)] = {"id": name, "prompt": "Make the picture darker.", "edit_type": kind}
    (home / "singleturn.json").write_text(json.dumps(entries, indent=4))
    (home / "judge_prompt.json").write_text(json.dumps(dict.fromkeys(types, "A prompt.")))
    return folder


def marking(otherwise=5, **marks):
    """A step for `chat_server` that fills in whichever form it is sent."""

    def step(request):
        asked = re.findall(r'"(\w+)": N\b', request.text)
        return json.dumps({"reason": "It is so."} | {key: marks.get(key, otherwise) for key in asked})

    return step
