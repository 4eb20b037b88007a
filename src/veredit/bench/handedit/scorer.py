"""Scores records in their order. Threads read and measure them, and the networks take them in batches."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from veredit.bench.cache import ScoreCache, cache_key
from veredit.bench.handedit import columns
from veredit.bench.handedit.asking import Asker
from veredit.bench.handedit.combining import frame_columns, mean_columns
from veredit.bench.handedit.gallery import Gallery
from veredit.bench.handedit.job import Job, Outcome
from veredit.bench.handedit.models import Models, Network, load_models
from veredit.bench.handedit.neighbours import Neighbours
from veredit.bench.handedit.parts import VERSION, Part, parts_of
from veredit.bench.handedit.reading import Reading, files_of, is_clip
from veredit.bench.handedit.scene import EMPTY_MASK, Scene
from veredit.bench.handedit.settings import Settings
from veredit.core import threads
from veredit.core.errors import InputError, VereditError, failure_of
from veredit.formats.handedit import Sample

_BATCH_BYTES = 256 << 20
_MOST_WORKERS = 16


class Scorer:
    """Making one loads the models."""

    def __init__(self, settings: Settings, asker: Asker, cache_path: Path) -> None:
        self._settings, self._asker = settings, asker
        self._cache = ScoreCache(cache_path)
        self._models = load_models(settings)
        self._parts = parts_of(settings, self._models.networks)

    @property
    def models(self) -> Models:
        self._asker.declare(self._models)
        return self._models

    def score(self, samples: Iterable[Sample], neighbours: Neighbours) -> Iterator[Outcome]:
        """Memory does not grow with their number, and no record's files can end the run."""
        gallery = Gallery(self._models.networks.get("CLIP"), self._settings.roi_pad, self._cache)
        workers = self._settings.workers or min(threads.cores(), _MOST_WORKERS)
        depth = 2 * max(workers, self._asker.concurrency)
        try:
            with threads.pool(self._asker.concurrency) as judges, threads.pool(workers) as readers:
                begun = (readers.submit(self._begin, it, neighbours.before(it), judges) for it in samples)
                for batch in self._batches(_results(begun, depth)):
                    self._run_networks(batch)
                    yield from (self._finish(job, gallery) for job in batch)
        finally:
            self._cache.close()

    def _begin(self, sample: Sample, earlier: Mapping[str, Path] | None, judges: Executor) -> Job:
        try:
            return self._measure(sample, earlier, judges)
        except Exception as error:
            if self._settings.debug:
                raise
            return Job(sample, {"src": failure_of(error)[1]})

    def _measure(self, sample: Sample, earlier: Mapping[str, Path] | None, judges: Executor) -> Job:
        """All that needs the record's pictures, unless the cache has it."""
        reading, before = Reading(files_of(sample)), earlier and Reading(earlier)
        job = Job(sample, reading.faults, reading.warnings)
        if not reading.has_pair:
            return job
        job.keys = self._keys(sample, reading, before or None)
        todo = [part for part in self._parts if not job.recall(part, self._cache)]
        if not todo and not self._asker.is_online:
            return job
        arrays = before.still() if before and any(part.name == "flicker" for part in todo) else None
        neighbour = None if before and before.faults else arrays
        taken: list[list[Any]] = [[] for _ in todo]
        for last, arrays in reading.frames(self._settings.video_frames):
            scene = Scene(arrays, self._settings, sample.fingertips if last is None else ())
            if last := last or neighbour:
                scene.before = Scene(last, self._settings)
            job.warnings += scene.warnings()
            for part, frames in zip(todo, taken, strict=True):
                frames.append(part.take(scene))
            if self._asker.is_online and "VLM" not in _spoilt(job.faults):
                job.answers.append(judges.submit(self._asker.ask, sample, scene))
        if reading.has_pair:
            for part, frames in zip(todo, taken, strict=True):
                if part.network:
                    job.waiting.append((part, frames))
                else:
                    job.keep(part, frames, self._cache)
        return job

    def _keys(self, sample: Sample, reading: Reading, before: Reading | None) -> dict[str, str]:
        settings = self._settings
        facts = {
            **reading.faults,
            **reading.digests,
            "fingertips": sample.fingertips,
            "before": before and before.faults | before.digests,
        }
        frames = (settings.video_frames, facts["src"]) if is_clip(sample.src) else None
        shared = VERSION, settings.roi_pad, settings.roi_dilate_px, settings.roi_dilate_ratio, frames
        return {
            part.name: cache_key(
                part.name,
                shared,
                part.settings,
                part.network and part.network.identity,
                [facts.get(name) for name in part.depends_on],
            )
            for part in self._parts
        }

    def _batches(self, jobs: Iterable[Job]) -> Iterator[list[Job]]:
        batch: list[Job] = []
        held_bytes = 0
        for job in jobs:
            batch.append(job)
            held_bytes += job.held_bytes
            if not 0 < held_bytes < _BATCH_BYTES or len(batch) == self._settings.batch_size:
                yield batch
                batch, held_bytes = [], 0
        yield batch

    def _run_networks(self, batch: Sequence[Job]) -> None:
        """Records that share a part, such as that of one truth, share its work."""
        asked: dict[Network, dict[str, list[tuple[Job, Part, list[Any]]]]] = defaultdict(dict)
        for job in batch:
            for part, frames in job.waiting:
                if part.network and not job.recall(part, self._cache):
                    asked[part.network].setdefault(job.keys[part.name], []).append((job, part, frames))
            job.waiting = []
        for network, by_key in asked.items():
            inputs = [it for (_, _, frames), *_ in by_key.values() for it in frames if it is not None]
            outputs = _outputs(network.run, inputs, network.most_at_once)
            for askers in by_key.values():
                values = [None if it is None else next(outputs) for it in askers[0][2]]
                for job, part, _ in askers:
                    job.keep(part, values, self._cache)

    def _finish(self, job: Job, gallery: Gallery) -> Outcome:
        sample, faults = job.sample, job.faults
        outcome = Outcome(sample=sample, warnings=list(dict.fromkeys(job.warnings)))
        if "pred" not in faults and "src" not in faults:
            views = []
            try:
                views = gallery.embeddings(sample)
            except InputError as error:
                faults["refs"] = f"Unusable urdf_ref_paths or urdf_mask_paths: {error}"
            frames, spoilt = list(job.frames()), _spoilt(faults)
            values = mean_columns(
                [frame_columns(it, views, sample.written_refs, self._settings) for it in frames]
            )
            if "VLM" not in spoilt:
                values |= self._verdict(job, outcome.problems)
            outcome.values = {name: value for name, value in values.items() if name not in spoilt}
            for name in set(columns.FID) - spoilt:
                pairs = ((it.get(f"{name} prediction"), it.get(f"{name} truth")) for it in frames)
                outcome.features[name] = [(a, b) for a, b in pairs if a is not None and b is not None]
        outcome.unusable = faults.get("pred")
        outcome.forfeited = _spoilt(role for role in faults if role in ("pred", "test_mask"))
        if _shows_no_robot(outcome):
            outcome.forfeited |= columns.SPOILT_BY["gt_mask"]
        outcome.problems[:0] = [fault for role, fault in faults.items() if role != "pred"]
        return outcome

    def _verdict(self, job: Job, problems: list[str]) -> dict[str, Any]:
        if (offline := self._asker.offline) is not None:
            if job.sample.id not in offline:
                problems.append("No VLM score: --vlm-offline-jsonl has none for this id.")
            return offline.get(job.sample.id, {})
        try:
            return mean_columns([answer.result() for answer in job.answers])
        except VereditError as error:
            problems.append(f"No VLM score: {error}")
            return {}


def _shows_no_robot(outcome: Outcome) -> bool:
    """Where the truth has one. Fidelity-ID then lacks its harsher half, which must not raise a rank."""
    own, true = (EMPTY_MASK.format(role) in outcome.warnings for role in ("test_mask", "gt_mask"))
    return own and not true and outcome.values.get("Removal") is not None


def _spoilt(roles: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*(columns.SPOILT_BY[role] for role in roles))


def _results(futures: Iterator[Future[Job]], depth: int) -> Iterator[Job]:
    """In order, with no more than `depth` of them begun and not yet taken."""
    begun = deque(islice(futures, depth))
    while begun:
        job = begun.popleft().result()
        begun.extend(islice(futures, 1))
        yield job


def _outputs(run: Callable[[Sequence[Any]], Any], inputs: Sequence[Any], most: int | None) -> Iterator[Any]:
    step = most or max(len(inputs), 1)
    for start in range(0, len(inputs), step):
        some = inputs[start : start + step]
        yield from np.asarray(run(some), np.float32).reshape(len(some), -1)
