"""A worker. Its input gives the project and the settings, and then a job's id on each line."""

import json
import os
import sys
import threading
import traceback
from pathlib import Path
from queue import SimpleQueue

from veredit.core.errors import VereditError
from veredit.review.config import Config
from veredit.review.work import Task, perform
from veredit.studio import jobs
from veredit.studio.project import Project

_NICENESS = 5  # pages come before models


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    start = json.loads(sys.stdin.readline())
    project, config = Project(Path(start["folder"])), Config.model_validate(start["config"])
    ids: SimpleQueue[int] = SimpleQueue()
    threading.Thread(target=_listen, args=[ids], daemon=True).start()
    while True:
        error = perform(Task(project, config, jobs.get(project.db, ids.get())))
        if error and not isinstance(error, VereditError):
            traceback.print_exception(error)


def _listen(ids: SimpleQueue[int]) -> None:
    for line in sys.stdin:
        ids.put(int(line))
    os._exit(0)  # the server is gone, perhaps killed


main()
