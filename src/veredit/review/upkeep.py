"""The thread that takes new edits in, writes decisions out, and then refreshes the report."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from veredit.core.errors import VereditError, own_fault
from veredit.report import write_report
from veredit.studio import items
from veredit.studio.mirror import Mirror
from veredit.studio.project import Project

MOST_FOR_A_LIVE_REPORT = 500
"""A report of more edits takes too long to write beside the reviewers' work."""

_LEAST_PAUSE_S = 0.5
_LONGEST_PAUSE_S = 30
_PAUSE_PER_WORK = 20  # so that a large folder costs a twentieth of the server's time
_QUIET_S = 5
_log = logging.getLogger("uvicorn.error")


class Upkeep:
    def __init__(self, project: Project) -> None:
        self._project, self._mirror = project, Mirror(project)
        self._turn = threading.Lock()
        self.problem: str | None = None
        """Why the folder is behind, for every page to show."""
        self.stale_since: float | None = None
        """When the records last changed, if `report.html` does not show that yet."""

    def sync(self) -> None:
        """Now, as before an export."""
        with self._turn:
            if self._mirror.sync():
                self.stale_since = time.monotonic()

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=self._loop, args=[stop], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            self._attempt(report=False)

    def _loop(self, stop: threading.Event) -> None:
        pause_s = _LEAST_PAUSE_S
        while not stop.wait(pause_s):
            start = time.monotonic()
            self._attempt(report=True)
            pause_s = min(_LONGEST_PAUSE_S, max(_LEAST_PAUSE_S, _PAUSE_PER_WORK * (time.monotonic() - start)))

    def _attempt(self, *, report: bool) -> None:
        try:
            self.sync()
            if report and (since := self.stale_since) and time.monotonic() - since > _QUIET_S:
                count = sum(items.tally(self._project, pairs=it).total() for it in (False, True))
                if count <= MOST_FOR_A_LIVE_REPORT:
                    self.stale_since = None
                    write_report(self._project.folder)
            self.problem = None
        except Exception as error:
            cause = str(error) if isinstance(error, VereditError) else own_fault(error)
            problem = f"Decisions are safe in the database, but do not reach the run folder. {cause}"
            if problem != self.problem:
                _log.error("%s", problem, exc_info=not isinstance(error, VereditError))
            self.problem = problem
