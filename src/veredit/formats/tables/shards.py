"""Parquet and Arrow shards too large to unpack whole: first their words, and then the pictures asked for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from veredit.core import progress
from veredit.core.errors import InputError, UsageError
from veredit.core.files import first_bytes, natural_key, replacing, stable_id
from veredit.formats.tables.cells import CellError, as_path
from veredit.formats.tables.parquet import BATCH_ROWS, decoding, find_shards, open_parquet
from veredit.formats.tables.rows import BadLine, Row, Table, column_name, flatten, listed

_SUFFIXES = {b"\x89PNG": ".png", b"\xff\xd8": ".jpg", b"RIFF": ".webp"}


@dataclass(frozen=True)
class Embedded:
    """A picture inside a shard. It has not been read, and its cell may be empty."""

    shard: Path
    row: int
    """In the shard, from 0."""
    column: str


def find_any_shards(path: Path) -> list[Path]:
    """As `find_shards`, or else the Arrow files that the `datasets` library saves."""
    if path.suffix == ".arrow":
        return _in_order([path] if path.exists() else path.parent.glob(path.name))
    if (shards := find_shards(path)) or not path.is_dir():
        return shards or ([path] if path.suffix == ".parquet" and path.is_file() else [])
    # `cache-` files are what `map` and `filter` leave beside the data.
    found = [it for it in path.rglob("*.arrow") if not re.search(r"/\.|/cache-", f"/{it.relative_to(path)}")]
    if len(splits := sorted({str(file.parent.relative_to(path)) for file in found})) > 1:
        raise InputError(f"{path} holds the splits {listed(splits)}, which are not to be mixed. Name one.")
    return _in_order(found)


def read_shards(path: Path, shards: Sequence[Path]) -> Table:
    """The shards as one table, with an `Embedded` for each picture. A row's `line` is its number, from 1."""
    rows: list[Row | BadLine] = []
    for shard in shards:
        with decoding(shard):
            words, pictures = _words(shard)
        for index, fields in enumerate(words):
            embedded = {column_name(name): Embedded(shard, index, name) for name in pictures}
            rows.append(Row(len(rows) + 1, flatten(fields) | embedded))
    if not rows:
        raise InputError(f"{path.name} has no rows. Download it again.")
    return Table(path, rows)


def unpack(pictures: Collection[Embedded], folder: Path) -> dict[Embedded, Path]:
    """A file for each picture whose cell is not empty. One that an earlier call wrote is not read again."""
    files: dict[Embedded, Path] = {}
    for shard, wanted in progress.track(_by_shard(pictures).items(), "Unpacking pictures"):
        status = shard.stat()
        home = folder / stable_id(shard.stem, status.st_size, status.st_mtime_ns)
        kept = {file.stem: file for file in home.glob("[0-9]*")}
        files |= {it: kept[_stem(it)] for it in wanted if _stem(it) in kept}
        for picture, cell in _cells(shard, {it for it in wanted if it not in files}):
            if file := _saved(picture, cell, home):
                files[picture] = file
    return files


def contents(pictures: Iterable[Embedded]) -> Iterator[tuple[Embedded, bytes | Path | None]]:
    """Each picture's bytes, or the file that its cell names, a few at a time. Nothing is written."""
    for shard, wanted in _by_shard(pictures).items():
        for picture, cell in _cells(shard, set(wanted)):
            yield picture, _content(picture, cell)


def _by_shard(pictures: Iterable[Embedded]) -> dict[Path, list[Embedded]]:
    by_shard: dict[Path, list[Embedded]] = defaultdict(list)
    for picture in pictures:
        by_shard[picture.shard].append(picture)
    return by_shard


def _in_order(files: Iterable[Path]) -> list[Path]:
    return sorted(files, key=lambda file: natural_key(str(file)))


def _words(shard: Path) -> tuple[list[dict[str, Any]], list[str]]:
    """Each row without its pictures, and the columns of those."""
    if shard.suffix == ".arrow":
        table = _mapped(shard)
        pictures = _picture_columns(table.schema)
        return table.drop_columns(pictures).to_pylist(), pictures
    with open_parquet(shard) as file:
        pictures = _picture_columns(file.schema_arrow)
        others = [name for name in file.schema_arrow.names if name not in pictures]
        return file.read(others, use_threads=False).to_pylist(), pictures


def _mapped(shard: Path) -> Any:
    import pyarrow as pa

    opened = pa.ipc.open_file if first_bytes(shard).startswith(b"ARROW1") else pa.ipc.open_stream
    with pa.memory_map(str(shard)) as file:
        return opened(file).read_all()


def _picture_columns(schema: Any) -> list[str]:
    return [field.name for field in schema if "binary" in str(field.type)]


def _cells(shard: Path, wanted: set[Embedded]) -> Iterator[tuple[Embedded, Any]]:
    """One column after another, since a Parquet page may hold a whole row group's pictures."""
    read = _arrow_cells if shard.suffix == ".arrow" else _parquet_cells
    for column in sorted({it.column for it in wanted}):
        with decoding(shard):
            for row, cell in read(shard, column, {it.row for it in wanted if it.column == column}):
                yield Embedded(shard, row, column), cell


def _arrow_cells(shard: Path, column: str, rows: set[int]) -> Iterator[tuple[int, Any]]:
    for row in sorted(rows):
        # Mapped anew, or else every page that was read would stay resident.
        yield row, _mapped(shard)[column][row].as_py()


def _parquet_cells(shard: Path, column: str, rows: set[int]) -> Iterator[tuple[int, Any]]:
    """Each row group is read as far as its last wanted row."""
    with open_parquet(shard) as file:
        stop = 0
        for group in range(file.num_row_groups):
            start, stop = stop, stop + file.metadata.row_group(group).num_rows
            if not (inside := rows.intersection(range(start, stop))):
                continue
            batches = file.iter_batches(BATCH_ROWS, [group], [column], use_threads=False)
            cells = (cell for batch in batches for cell in batch[column])
            for row, cell in zip(range(start, max(inside) + 1), cells, strict=False):
                if row in inside:
                    yield row, cell.as_py()


def _stem(picture: Embedded) -> str:
    return re.sub(r"[^\w-]", "_", f"{picture.row}-{picture.column}-{picture.shard.stem[-40:]}")


def _content(picture: Embedded, cell: Any) -> bytes | Path | None:
    content = cell.get("bytes") if isinstance(cell, dict) else cell
    if content and isinstance(content, bytes):
        return content
    try:
        return as_path(cell, picture.column, picture.shard.absolute().parent)
    except CellError:
        return None


def _saved(picture: Embedded, cell: Any, home: Path) -> Path | None:
    if not isinstance(content := _content(picture, cell), bytes):
        return content
    suffix = next((it for signature, it in _SUFFIXES.items() if content.startswith(signature)), "")
    file = home / (_stem(picture) + suffix)
    try:
        with replacing(file) as temporary:
            temporary.write_bytes(content)
    except OSError as error:
        raise UsageError(
            f"The pictures of {picture.shard.name} cannot be unpacked into {home}: {error.strerror}. "
            "Choose an output folder with as much room as the data set takes."
        ) from error
    return file
