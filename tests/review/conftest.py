import runpy
import threading
from pathlib import Path

import httpx2
import pytest
from axe_playwright_python.sync_playwright import Axe

from veredit.review.config import Config
from veredit.review.guard import CSRF_HEADER
from veredit.review.serving import serving
from veredit.review.work import Task, perform
from veredit.studio import jobs, logins

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "studios.py"))["FIXTURES"])

LAPTOP = {"width": 1366, "height": 768}
EDITOR = """
import numpy as np

def paint(image, words, mask):
    return np.where(np.array(mask)[..., None] > 0, np.uint8([30, 30, 200]), np.array(image))
"""


@pytest.fixture
def config():
    """A module that needs other settings has a fixture of this name."""
    return Config(detector="none", matcher="none", segmenter="none")


@pytest.fixture
def with_painter(tmp_path):
    """Settings with an editor that paints the mask blue."""
    (tmp_path / "editor.py").write_text(EDITOR)
    models = dict.fromkeys(("detector", "matcher", "segmenter"), "none")
    return Config(editors=[f"python:{tmp_path / 'editor.py'}:paint"], **models)


@pytest.fixture
def server(project, admin, config):
    """The real one, with its workers, on a free port of 127.0.0.1."""
    with serving(project.folder.path, config, "127.0.0.1", 0) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        yield server
        server.stop()
        thread.join()


@pytest.fixture
def client(server, project):
    """Makes an HTTP client that is signed in as a user, or as nobody."""
    made = []

    def make(user=None):
        made.append(httpx2.Client(base_url=server.url, trust_env=False, timeout=60))
        if user:
            token = logins.start(project.db, user)
            made[-1].cookies.set(server.app.state.cookie, token, domain="127.0.0.1")
            made[-1].headers[CSRF_HEADER] = logins.csrf_token(token)
        return made[-1]

    yield make
    for it in made:
        it.close()


@pytest.fixture
def visit(browser, server, project):
    """Opens a page as a user, in a browser context of their own.

    The test fails on a script error, a breach of the content policy, a fault of the server's own, or a
    request to another host.
    """
    contexts, faults = [], []

    def note(fault, is_one):
        if is_one:
            faults.append(fault)

    def open_page(user, path, **options):
        contexts.append(
            context := browser.new_context(**{"base_url": server.url, "viewport": LAPTOP} | options)
        )
        if user:
            token = logins.start(project.db, user)
            context.add_cookies([{"name": server.app.state.cookie, "value": token, "url": server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: note(error, True))
        page.on("console", lambda line: note(line.text, "Content Security Policy" in line.text))
        page.on("request", lambda it: note(it.url, not it.url.startswith((server.url, "data:", "blob:"))))
        page.on("response", lambda it: note(it.url, it.status == 500))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def accessible():
    """Checks a page with axe (labels, roles, contrast), and that it does not scroll sideways."""

    def check(page):
        violations = Axe().run(page).response["violations"]
        assert [(it["id"], node["html"][:160]) for it in violations for node in it["nodes"]] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check


@pytest.fixture
def work(project, config):
    """Does the waiting jobs in this process, and gives them. For tests without a `server`."""

    def do_all():
        done = []
        while job := next(filter(None, (jobs.take(project.db, lane) for lane in jobs.LANES)), None):
            perform(Task(project, config, job))
            done.append(jobs.get(project.db, job.id))
        return done

    return do_all
