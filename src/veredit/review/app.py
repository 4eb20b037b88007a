"""The FastAPI application."""

import mimetypes
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from veredit.core.errors import VereditError
from veredit.core.files import stable_id
from veredit.review import routes
from veredit.review.config import Config
from veredit.review.guard import Guard
from veredit.review.problems import answer
from veredit.review.upkeep import Upkeep
from veredit.review.workers import Workers
from veredit.studio import clock, logins, tokens
from veredit.studio.project import Project


def create_app(project: Project, config: Config) -> FastAPI:
    """While it runs, it keeps the run folder in step and does the background jobs."""
    upkeep, workers = Upkeep(project), Workers(project, config)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with upkeep.running(), workers.running():
            yield

    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,  # and so no documentation pages, which load their scripts from other hosts
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.project, app.state.config = project, config
    app.state.upkeep, app.state.workers = upkeep, workers
    app.state.entry_token, app.state.entry_until = tokens.new(), clock.after(logins.LIFETIME)
    # Browsers share cookies between the ports of a host, and two projects may be open at once.
    app.state.cookie = stable_id("veredit", project.root)
    app.add_middleware(Guard)
    for kind in (VereditError, RequestValidationError, HTTPException, OSError, Exception):
        app.add_exception_handler(kind, answer)
    for module in pkgutil.iter_modules(routes.__path__):
        app.include_router(import_module(f"{routes.__name__}.{module.name}").router)
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise
    app.mount("/static", StaticFiles(packages=[("veredit.review", "static")]))
    return app
