"""Putting a draft's five parts up for review, and taking them back."""

import re
import shutil
import uuid
from pathlib import Path, PurePosixPath
from typing import Any

from veredit import __version__
from veredit.core.files import stable_id
from veredit.core.images import write_mask
from veredit.core.record import Record
from veredit.studio import files, items
from veredit.studio.changes import Change
from veredit.studio.errors import ConflictError, InvalidError
from veredit.studio.making import candidates, drafts, pictures
from veredit.studio.making.candidates import Candidate
from veredit.studio.making.drafts import Draft
from veredit.studio.project import Project
from veredit.studio.texts import brief
from veredit.studio.users import User

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_LONGEST_STEM_BYTES = 200


def submit(project: Project, user: User, id: int, revision: int) -> Change:
    """As the draft was at the `revision` that the user saw. No verdict stands in the way."""
    draft = drafts.to_change(project, user, id, revision)
    work, mask = draft.work, pictures.mask_of(draft, draft.crop)
    parts = {
        "write the instruction": work.instruction,
        "choose the category": work.category,
        "describe the result": work.description,
        "paint the mask": mask.any(),
        "choose a candidate": work.chosen,
    }
    if missing := [todo for todo, part in parts.items() if not part]:
        raise InvalidError(
            f"Before you submit, {', '.join(missing[:-1])}{' and ' * (len(missing) > 1)}{missing[-1]}."
        )
    candidate = candidates.fitting(project, draft, work.chosen or 0)

    folder, key = project.folder, stable_id("pair", draft.file, draft.id)
    version = f"{key}-{uuid.uuid4().hex[:8]}"
    record = Record(
        id=key,
        source=_keep_source(project, draft),
        result=folder.item_path(version, "result.png"),
        masks={"edit": folder.item_path(version, "edit.png")},
        instruction=work.instruction,
        category=work.category,
        description=work.description,
        provenance=_provenance(draft, candidate, user),
        **_judged(draft, candidate),
    )
    with folder.staging(version) as staged:
        shutil.copyfile(files.path_of(project, candidate.file), staged / "result.png")
        write_mask(staged / "edit.png", mask)
    try:
        with project.change(user, "submit") as change:
            drafts.to_change(project, user, id, revision)
            # The link outlasts an undo, which leaves a withdrawn item.
            project.db.update("drafts", id, item=items.submit_pair(change, record), saved_at=change.at)
            change.describe(f"submitted {brief(draft.title)}", draft.link)
    except ConflictError:
        shutil.rmtree(folder.resolve(record.masks["edit"]).parent)
        raise
    return change


def withdraw(project: Project, user: User, id: int) -> Change:
    """It is a draft again."""
    with project.change(user, "withdraw") as change:
        draft = drafts.own(project, user, id)
        if draft.item is None or draft.standing in ("draft", "dropped"):
            raise ConflictError("This pair is not under review. Reload the page.")
        if items.get(project, draft.item)["state"] != "open":
            raise ConflictError(
                "A reviewer has decided on this pair, so it cannot be taken back. Reload the page."
            )
        change.update("items", draft.item, state="withdrawn")
        change.update("drafts", id, state="held")  # so that this cannot be undone once the photo is gone
        change.describe(f"took back {brief(draft.title)}", draft.link)
    return change


def file_stem(draft: Draft) -> str:
    """The photo's name, fit for any file system."""
    name = PurePosixPath(_UNSAFE.sub("_", draft.title))
    stem = name.stem if re.fullmatch(r"\.[A-Za-z]\w{1,3}", name.suffix) else name.name
    return stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").strip(". ") or "photo"


def _keep_source(project: Project, draft: Draft) -> str:
    """The photo's own file, or a PNG of the crop: a second JPEG would differ from the result everywhere."""
    is_whole = draft.crop == (0, 0, *draft.size_wh)
    path = files.path_of(project, draft.file) if is_whole else pictures.source_of(project, draft, draft.crop)
    stem = file_stem(draft)
    suffix = Path(draft.title).suffix if is_whole and draft.title == stem + Path(draft.title).suffix else ""
    with files.scratch(project) as scratch:
        return project.folder.keep_source(shutil.copyfile(path, scratch / f"{stem}{suffix or path.suffix}"))


def _judged(draft: Draft, candidate: Candidate) -> dict[str, Any]:
    verdict = candidate.verdict
    if verdict is None or verdict.basis != draft.basis:
        return {"status": "unverified", "reason": "The verifier has not checked it as it was submitted."}
    if verdict.status == "failed":
        return {"status": "unverified", "reason": f"The verifier failed. {verdict.reason}"}
    return {name: getattr(verdict, name) for name in ("status", "reason", "score", "reasoning", "principles")}


def _provenance(draft: Draft, candidate: Candidate, user: User) -> dict[str, Any]:
    verdict = candidate.verdict
    known = {
        "veredit": __version__,
        "name": draft.title,
        "author": user.name,
        "editor": candidate.editor,
        "prompt": candidate.prompt,
        "photo_source": draft.source,
        "crop_xyxy": list(draft.crop),
        "settings": verdict and verdict.basis == draft.basis and verdict.settings,
    }
    return candidate.provenance | {name: value for name, value in known.items() if value}
