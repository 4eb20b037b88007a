import runpy
from pathlib import Path

chat_server = runpy.run_path(str(Path(__file__).parents[2] / "chat_servers.py"))["chat_server"]
