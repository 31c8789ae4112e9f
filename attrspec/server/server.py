"""Runs the server: HTTP in a thread of its own, and the models in the caller's, where an interrupt can reach them."""

import socket
import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from attrspec.evaluation.notes import notes
from attrspec.models.lm.holding import holding_models
from attrspec.pipeline import Pipeline
from attrspec.server.answering import Attributor
from attrspec.server.app import App
from attrspec.server.batching import Batcher
from attrspec.server.limits import Limits
from attrspec.server.plans import live_plan
from attrspec.server.warming import warm
from attrspec.store.cache_folder import restrict_to_owner


class Server:
    def __init__(self, pipeline: Pipeline, token: str | None, limits: Limits) -> None:
        """Raises RunError if the spec cannot be served."""
        self._pipeline, self._plan = pipeline, live_plan(pipeline.plan)
        self._batcher = Batcher()
        self._app = App(pipeline.spec, self._batcher, token, limits)
        # httptools takes headers of any size, and loses the body of a client that offers HTTP/2.
        # An access log would hold whatever a client puts in an address.
        config = uvicorn.Config(
            self._app,
            http="zttp",
            server_header=False,
            ws="none",
            lifespan="off",
            access_log=False,
            log_level="warning",
            proxy_headers=False,
        )
        self._http = uvicorn.Server(config)

    def run(self, listener: socket.socket, on_ready: Callable[[list[str]], None]) -> None:
        """Until it is stopped. `on_ready` is given the notes about the domains."""
        threading.Thread(target=self._serve, args=(listener,), daemon=True).start()
        try:
            if self._pipeline.cache:
                restrict_to_owner(self._pipeline.cache)
            # With no folder, a gradient index would be built again for each batch.
            with holding_models(), TemporaryDirectory(prefix="attrspec-") as scratch:
                attributor = Attributor(self._pipeline, self._plan, self._pipeline.cache or Path(scratch))
                with attributor.jobs() as jobs:
                    warm(attributor.execution(jobs))
                    about_domains = list(notes(attributor.execution(jobs), []))
                self._app.ready.set()
                on_ready(about_domains)
                self._batcher.work(attributor.answer)
        finally:
            self.stop()

    def stop(self) -> None:
        """Take no more connections. `run` returns once the requests that were taken are answered."""
        self._http.should_exit = True

    def _serve(self, listener: socket.socket) -> None:
        try:
            self._http.run([listener])
        finally:
            self._batcher.close()
