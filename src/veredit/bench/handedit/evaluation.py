"""`veredit score handedit`: from a manifest to the official evaluator's files."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from veredit import __version__
from veredit.bench import advice
from veredit.bench.handedit import columns, outputs
from veredit.bench.handedit.asking import Asker
from veredit.bench.handedit.fid import FidTally
from veredit.bench.handedit.job import Outcome
from veredit.bench.handedit.models import PAPERS, Models
from veredit.bench.handedit.neighbours import Neighbours
from veredit.bench.handedit.outputs import Files, Row
from veredit.bench.handedit.scorer import Scorer
from veredit.bench.handedit.settings import Settings
from veredit.bench.handedit.summary import Tally
from veredit.core import progress
from veredit.formats.handedit import BadLine, Manifest, Sample

_SORTED_BY = ("VLM", "Fidelity", "ROI-SSIM", "Removal")
"""Higher is better in each, and the worst is 0."""
_RUN = ("run",)
_UNRECORDED = ("vlm_api_key_path", "vlm_base_url", "debug")


class Evaluation:
    def __init__(self, manifest: Manifest, settings: Settings, files: Files, cache_path: Path) -> None:
        self._manifest, self._settings, self._files = manifest, settings, files
        self._asker, self._cache_path = Asker(settings, manifest.views, advice.FOR_HANDEDIT), cache_path
        self._names = (*columns.OFFICIAL, *(() if settings.disable_additions else columns.ADDED))
        self._tallies: dict[tuple[str, ...], Tally] = defaultdict(lambda: Tally(self._names))
        self._fid = FidTally(files.folder, settings.fid_max_items)
        self._counts: Counter[str] = Counter()

    def run(self, name: str, on_row: Callable[[Row], None] | None) -> dict[str, Row]:
        """Write the files, and give the summary. Until every record is scored, earlier files stay."""
        with closing(self._fid):
            scorer = Scorer(self._settings, self._asker, self._cache_path)
            rows = progress.track(self._rows(scorer), "Scoring", len(self._manifest))
            outputs.write_rows(self._files, (_told(row, on_row) for row in rows))
            summary = self._summary(name, scorer.models)
        outputs.write_summary(self._files, summary, summary["_meta"]["notes"])
        return summary

    def _rows(self, scorer: Scorer) -> Iterator[Row]:
        """In the manifest's order."""
        read: deque[BadLine | None] = deque()

        def samples() -> Iterator[Sample]:
            for item in self._manifest:
                read.append(item if isinstance(item, BadLine) else None)
                if isinstance(item, Sample):
                    yield item

        def bad_rows() -> Iterator[Row]:
            while read and (bad := read.popleft()):
                self._counts["n_bad_lines"] += 1
                yield outputs.row_of_bad_line(bad, self._names)

        framed = () if self._settings.disable_additions else self._manifest
        for outcome in scorer.score(samples(), Neighbours(it for it in framed if isinstance(it, Sample))):
            yield from bad_rows()
            self._count(outcome)
            yield outputs.row_of(outcome, self._names)
        yield from bad_rows()

    def _count(self, outcome: Outcome) -> None:
        sample = outcome.sample
        groups = [_RUN, ("group", sample.dataset, sample.task), ("track", sample.scope or "")]
        for group in groups:
            self._tallies[group].add(outcome)
        self._fid.add(outcome, groups)
        self._counts["n_warnings"] += bool(outcome.warnings)

    def _summary(self, name: str, models: Models) -> dict[str, Row]:
        run, run_fid = self._tallies[_RUN], self._fid.distances(_RUN)
        meta: Row = {
            "exp_name": name,
            "group_by": ["dataset", "task"],
            "sorted_by": next((f"{it}_penalised" for it in _SORTED_BY if run.has(it)), None),
            "n": run.count,
            "n_missing": run.missing,
            "n_incomplete": run.incomplete,
            **{count: self._counts[count] for count in ("n_bad_lines", "n_warnings")},
            **run_fid,
            "models": {
                role: {"name": used, "is_the_papers": used == PAPERS[role]}
                for role, used in models.names.items()
            },
            "unavailable_models": models.unavailable,
            "unmeasured": models.unmeasured(),
        }
        meta |= {"notes": self._notes(meta, models), "settings": self._recorded(), "veredit": __version__}
        summary, tracks = {"_meta": meta}, {}
        for group in sorted(self._tallies):
            kind, *labels = group
            figures = self._tallies[group].figures(run) | self._fid.distances(group)
            figures |= {f"{column}_n": self._fid.count(group, column) for column in columns.FID}
            if kind == "group":
                key = "/".join(labels)
                while key in summary:  # "a/b" and "c" would take the place of "a" and "b/c"
                    key += "'"
                summary[key] = {"dataset": labels[0], "task": labels[1], **figures, "exp_name": name}
                summary[key] |= {f"{column}_run": value for column, value in run_fid.items()}
            elif kind == "track":
                tracks[labels[0]] = figures
            else:
                meta["all"] = figures
        meta["tracks"] = tracks if len(tracks) > 1 else {}
        return summary

    def _notes(self, meta: Row, models: Models) -> list[str]:
        counted = {
            "n_missing": "Missing or unreadable predictions: {:,} of {n:,}. They are left out of each _mean, "
            "and count as the worst in each _penalised.",
            "n_incomplete": "Records that a bad file or the judge left incomplete: {:,}. See their errors.",
            "n_bad_lines": "Lines of the manifest that were not scored: {:,}. See their errors.",
            "n_warnings": "Records with a warning: {:,}.",
        }
        notes = [text.format(meta[count], n=meta["n"]) for count, text in counted.items() if meta[count]]
        return notes + models.notes() + ([] if self._settings.disable_embodied else models.partial())

    def _recorded(self) -> dict[str, Any]:
        values = ((it.name, getattr(self._settings, it.name)) for it in fields(self._settings))
        return {
            name: str(value) if isinstance(value, Path) else value
            for name, value in values
            if name not in _UNRECORDED and isinstance(value, str | int | float | Path)
        }


def _told(row: Row, on_row: Callable[[Row], None] | None) -> Row:
    if on_row:
        on_row(dict(row))
    return row
