"""A manifest's records, from folders whose files share ids."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from veredit.core.errors import InputError
from veredit.formats.handedit.entries import Entries
from veredit.formats.handedit.gaps import Gaps
from veredit.formats.handedit.pairing import Folder, IdPattern
from veredit.formats.handedit.records import Record, record_of
from veredit.formats.handedit.samples import COLUMNS, PATHS, REF_MASKS, REFS, SCOPE, TARGET, Sample, sample_of
from veredit.formats.handedit.targets import HAND_ONLY
from veredit.formats.tables import BadLine, CellError, column_name

_ALIASES = (*PATHS.values(), REFS, REF_MASKS, SCOPE, TARGET)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    roots: Mapping[str, Path]
    """By the sample's field: `src`, `pred`, `human_mask` and so on."""
    common: Mapping[str, Any]
    """The columns of every record, unless its metadata has them."""
    instruction_file: Path | None
    metadata_file: Path | None
    pattern: IdPattern
    recursive: bool
    require_gt: bool
    require_roi: bool
    keep_missing: bool


def flag_of(role: str) -> str:
    return f"--{role.replace('_', '-')}-root"


def build_records(recipe: Recipe) -> tuple[list[dict[str, Any]], Gaps]:
    """In the order of their ids.

    Raises:
        VereditError: A folder or a file cannot be used.
    """
    folders = {
        flag_of(role): Folder.read(root, flag_of(role), recipe.pattern, recursive=recipe.recursive)
        for role, root in recipe.roots.items()
    }
    gaps, ids = Gaps.between(folders, keep_missing=recipe.keep_missing), folders[flag_of("src")].files
    entries: dict[str, dict[str, Record]] = {}
    for column, path in ("instruction", recipe.instruction_file), ("metadata", recipe.metadata_file):
        read = Entries.read(path, column, ids, recipe.pattern) if path else Entries({}, [])
        entries[column] = read.by_id
        gaps.add(gaps.without_source, f"--{column}-file", *read.strays)
    records = []
    for id in sorted(ids):
        found = {role: folders[flag_of(role)].files.get(id, []) for role in recipe.roots}
        if recipe.keep_missing and len(found.get("pred", ())) > 1:
            found["pred"] = []
        if any(len(it) > 1 for it in found.values()) or not (found.get("pred") or recipe.keep_missing):
            continue
        files = {role: paths[0] for role, paths in found.items() if paths}
        instruction = _instruction(id, entries["instruction"].get(id))
        sample = _sample(id, files, instruction, entries["metadata"].get(id), recipe)
        if recipe.require_gt and not sample.gt:
            gaps.add(gaps.filtered, "--require-gt", id)
        elif recipe.require_roi and not (sample.human_mask or sample.robot_mask):
            gaps.add(gaps.filtered, "--require-roi", id)
        else:
            records.append(_record(sample))
            _note(sample, files, recipe, gaps)
            if recipe.instruction_file and not instruction:
                gaps.add(gaps.lacking, "--instruction-file", id)
            if recipe.metadata_file and id not in entries["metadata"]:
                gaps.add(gaps.lacking, "--metadata-file", id)
    return records, gaps


def _note(sample: Sample, files: Mapping[str, Path], recipe: Recipe, gaps: Gaps) -> None:
    for role in recipe.roots:
        used = getattr(sample, role)
        if used is None and role != "pred":
            gaps.add(gaps.lacking, flag_of(role), sample.id)
        elif role in files and used != files[role] and used.resolve() != files[role].resolve():
            gaps.add(gaps.overruled, flag_of(role), sample.id)


def _instruction(id: str, entry: Record | None) -> str | None:
    try:
        return entry.text("instruction", "prompt") if entry else None
    except CellError as error:
        raise InputError(f'--instruction-file, at the id "{id}": {error}') from None


def _sample(
    id: str, files: Mapping[str, Path], instruction: str | None, metadata: Record | None, recipe: Recipe
) -> Sample:
    """Read as a manifest's line is, so that what is written can be read."""
    fields = {**recipe.common, **{PATHS[role][0]: str(path) for role, path in files.items()}}
    if instruction:
        fields["instruction"] = instruction
    if metadata:
        for names in _ALIASES:
            if metadata.filled(*names)[0]:
                fields.pop(names[0], None)
        if REFS[0] not in fields:  # the masks were those of other views
            del fields[REF_MASKS[0]]
        fields |= {name: it for name, it in metadata.fields.items() if it not in (None, "", [])}
    record = record_of(0, fields | {"id": id})
    assert isinstance(record, Record)
    if not any(record.cells.get(name) for name in (*SCOPE, *TARGET)):
        record.cells[SCOPE[0]] = HAND_ONLY
    if isinstance(sample := sample_of(record, Path.cwd()), BadLine):
        raise InputError(f'The record of the id "{id}" cannot be made. {sample.problem}')
    return sample


def _record(sample: Sample) -> dict[str, Any]:
    """With the official builder's columns, which are empty strings where there is no file."""
    masks = [mask or "" for mask in sample.ref_masks]
    return {
        "id": sample.id,
        "dataset": sample.dataset,
        "task": sample.task,
        SCOPE[0]: sample.scope,
        TARGET[0]: sample.target or "",
        "instruction": sample.instruction,
        **{columns[0]: getattr(sample, role) or "" for role, columns in PATHS.items()},
        REFS[0]: sample.refs,
        REF_MASKS[0]: masks if any(masks) else [],
        **{name: value for name, value in sample.fields.items() if column_name(name) not in COLUMNS},
    }
