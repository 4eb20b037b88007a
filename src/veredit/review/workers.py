"""A process for each lane of jobs, so that a model neither slows the pages nor takes the server down."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from veredit.core.errors import RunFolderError
from veredit.review.background import repeating
from veredit.review.config import Config
from veredit.studio import jobs
from veredit.studio.project import Project

_POLL_S = 0.05


class Workers:
    """Each starts with its lane's first job, and keeps its models for the next."""

    def __init__(self, project: Project, config: Config) -> None:
        self._project, self._config, self._db = project, config, project.db
        self._processes: dict[jobs.Lane, subprocess.Popen[str]] = {}
        self._running: dict[jobs.Lane, int] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        jobs.fail_running(self._db)
        try:
            with repeating(self._step):
                yield
        finally:
            for lane in list(self._processes):
                self._end(lane)
            jobs.fail_running(self._db)

    def _step(self) -> float:
        for lane in jobs.LANES:
            with suppress(RunFolderError, OSError):  # a full disk may be cleared
                self._tend(lane)
        return _POLL_S

    def _tend(self, lane: jobs.Lane) -> None:
        process = self._processes.get(lane)
        status = process.poll() if process else None
        if id := self._running.get(lane):
            state = self._db.value("SELECT state FROM jobs WHERE id = ?", [id])
            if state == "running" and status is None:
                return
            if state == "running":
                message = f"The worker ended (status {status}), perhaps for lack of memory. Try again."
                jobs.report(self._db, id, message, "failed")
            del self._running[lane]
            if state == "cancelled":
                self._end(lane)
        if status is not None:
            self._end(lane)
        if job := jobs.take(self._db, lane):
            self._running[lane] = job.id
            self._tell(self._processes.get(lane) or self._start(lane), job.id)

    def _start(self, lane: jobs.Lane) -> subprocess.Popen[str]:
        # In a session of its own, Ctrl-C reaches only the server. A worker ends when its input closes.
        command = [sys.executable, "-P", "-m", "veredit.review.work"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True)
        self._processes[lane] = process
        folder = str(self._project.folder.path)
        self._tell(process, {"folder": folder, "config": self._config.model_dump(mode="json")})
        return process

    def _tell(self, process: subprocess.Popen[str], value: object) -> None:
        print(json.dumps(value), file=process.stdin, flush=True)

    def _end(self, lane: jobs.Lane) -> None:
        if process := self._processes.pop(lane, None):
            process.kill()
            with suppress(OSError):
                process.communicate()
