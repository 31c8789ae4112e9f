"""The endpoints. FastAPI has all but POST /attribute, as its layers cost more than a cheap spec's work."""

import threading
from collections.abc import Mapping
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from attrspec.server import bodies
from attrspec.server.access import require_local, require_token
from attrspec.server.batching import Batcher
from attrspec.server.limits import Limits
from attrspec.server.openapi import attribute_operation
from attrspec.server.refusals import RefusedError, unavailable
from attrspec.spec.model import Spec

_HELP = "records go to POST /attribute, which GET /docs describes"


class App:
    def __init__(self, spec: Spec, batcher: Batcher, token: str | None, limits: Limits) -> None:
        self.ready = threading.Event()
        self._batcher, self._token, self._limits = batcher, token, limits
        self._pages = self._made_pages(spec)
        self._held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        body = bodies.Body(receive, headers, self._limits)
        answering: ASGIApp = self._pages
        try:
            if self._token is None:
                require_local(headers)
            if scope["path"] == "/attribute":
                answering = await self._attribute(scope["method"], headers, body)
        except RefusedError as error:
            answering = error.response()
        await answering(scope, receive, body.draining(send) if body.unread else send)

    async def _attribute(self, method: str, headers: Mapping[str, str], body: bodies.Body) -> Response:
        if method != "POST":
            raise RefusedError(405, None, "method not allowed", _HELP, {"Allow": "POST"})
        if self._token:
            require_token(headers, self._token)
        self._require_ready()
        if self._held >= self._limits.requests:
            raise unavailable(429, f"the server is busy with {self._limits.requests:,} requests")
        self._held += 1
        try:
            sent = bodies.parse(await body.read(), self._limits)
            answers = await self._batcher.submit(sent if isinstance(sent, list) else [sent])
        finally:
            self._held -= 1
        text = to_json(answers if isinstance(sent, list) else answers[0], inf_nan_mode="null")
        return Response(text, media_type="application/json")

    def _require_ready(self) -> None:
        if not self.ready.is_set():
            raise unavailable(503, "the server is still reading its domains and loading its models")

    def _made_pages(self, spec: Spec) -> FastAPI:
        pages = FastAPIOffline(
            title=spec.name or "attrspec",
            version=version("attrspec"),
            description="Attributes a language model's outputs to sources.",
            redoc_url=None,
            redirect_slashes=False,
            swagger_ui_parameters={"validatorUrl": None},
        )

        @pages.get("/health", operation_id="health", responses={503: {"description": "The server is starting."}})
        async def health() -> dict[str, str]:
            """Whether the indexes are built and the models loaded. It needs no token."""
            self._require_ready()
            return {"status": "ready"}

        @pages.exception_handler(RefusedError)
        async def refused(request: Request, error: RefusedError) -> Response:
            return error.response()

        @pages.exception_handler(HTTPException)
        async def misdirected(request: Request, error: HTTPException) -> Response:
            return RefusedError(error.status_code, None, error.detail.lower(), _HELP, error.headers).response()

        described, operation = pages.openapi(), attribute_operation(spec, self._limits)
        described["paths"]["/attribute"] = {"post": operation}
        if self._token:
            operation["security"] = [{"token": []}]
            described["components"] = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
        return pages
