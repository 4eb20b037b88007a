"""The configured model's opinion on a batch of photos. It orders the next batch itself."""

from functools import cache

from veredit.core.errors import UsageError
from veredit.llm import Chat, load_chat
from veredit.review.work import Task
from veredit.studio.curation import opinions


def run(task: Task) -> dict[str, int]:
    config = task.config
    if not config.vlm:
        raise UsageError("No model is set to look at photos. Start the studio with --vlm.")
    asked = opinions.ask_batch(task.project, _chat(config.vlm, config.vlm_url, config.device), task.say)
    opinions.order(task.project.db)
    return {"asked": asked}


@cache
def _chat(name: str, url: str | None, device: str) -> Chat:
    return load_chat(name, base_url=url, device=device)
