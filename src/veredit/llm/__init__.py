"""Chat models that can look at pictures: on a server, at Gemini, or in this process.

`load_chat` gives a `Chat`. The vendors' SDKs and torch are imported when a model is first asked.
"""

from veredit.llm.chat import Chat, Exchange
from veredit.llm.errors import ChatError, ChatSetupError, RefusalError, UnusableReplyError
from veredit.llm.loading import is_chat_name, load_chat
from veredit.llm.messages import Message, Reply, assistant, system, user

__all__ = [
    "Chat",
    "ChatError",
    "ChatSetupError",
    "Exchange",
    "Message",
    "RefusalError",
    "Reply",
    "UnusableReplyError",
    "assistant",
    "is_chat_name",
    "load_chat",
    "system",
    "user",
]
