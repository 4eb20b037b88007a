"""The jobs' handlers, which run in worker processes. A job of kind `x` calls `run(task)` in the module `x`.

`run` gives the job's result, as JSON. A `VereditError` from it is the job's message. A worker is killed when
its job is cancelled, so a handler must leave nothing half-written.
"""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

from veredit.core.errors import failure_of
from veredit.llm import Chat, load_chat
from veredit.review.config import Config
from veredit.studio import jobs, users
from veredit.studio.jobs import Job
from veredit.studio.project import Project
from veredit.studio.users import User

_chat = cache(load_chat)


@dataclass(frozen=True)
class Task:
    project: Project
    config: Config
    job: Job

    @property
    def user(self) -> User | None:
        """Who asked."""
        return users.get(self.project.db, self.job.user) if self.job.user else None

    def vlm(self) -> Chat | None:
        """The configured one, which the worker loads once for all kinds of job."""
        config = self.config
        return _chat(config.vlm, base_url=config.vlm_url, device=config.device) if config.vlm else None

    def say(self, message: str) -> None:
        """How far it is, for the page to show."""
        jobs.report(self.project.db, self.job.id, message)


def perform(task: Task) -> Exception | None:
    """Do a running job, and store its result or its failure. Gives the error, if there was one."""
    try:
        result = import_module(f"{__name__}.{task.job.kind}").run(task)
        jobs.report(task.project.db, task.job.id, "", "done", result)
    except Exception as error:
        jobs.report(task.project.db, task.job.id, failure_of(error)[1], "failed")
        return error
    return None
