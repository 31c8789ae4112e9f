"""Runs the server: HTTP in a background thread, and the models in the calling thread, where Ctrl-C can reach them."""

import socket
import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from attrspec.models.lm.recipes import keep_models_loaded
from attrspec.pipeline import Pipeline
from attrspec.server.answering import Attributor
from attrspec.server.app import create_app
from attrspec.server.batching import Batcher
from attrspec.server.limits import Limits
from attrspec.server.plans import live_plan
from attrspec.store.cache_folder import restrict_to_owner


class Server:
    """An HTTP server for one compiled spec. Creating it raises RunError if the spec cannot be served."""

    def __init__(self, pipeline: Pipeline, token: str | None, limits: Limits) -> None:
        self._pipeline, self._plan = pipeline, live_plan(pipeline.plan)
        self._batcher = Batcher()
        self._ready = threading.Event()
        # httptools accepts headers of any size, and loses the body of a client that offers HTTP/2.
        # An access log would record whatever a client puts in a URL.
        config = uvicorn.Config(
            create_app(pipeline.spec, self._batcher, token, limits, self._ready),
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
        """Serve until `stop` is called. Once the models are loaded, call `on_ready` with the notes on the domains."""
        threading.Thread(target=self._serve, args=(listener,), daemon=True).start()
        try:
            if self._pipeline.cache:
                restrict_to_owner(self._pipeline.cache)
            # With no folder, a gradient index would be built again for each batch.
            with keep_models_loaded(), TemporaryDirectory(prefix="attrspec-") as scratch:
                attributor = Attributor(self._pipeline, self._plan, self._pipeline.cache or Path(scratch))
                about_domains = attributor.warm_up()
                self._ready.set()
                on_ready(about_domains)
                self._batcher.run(attributor.answer)
        finally:
            self.stop()

    def stop(self) -> None:
        """Stop accepting connections. `run` returns once the accepted requests are answered."""
        self._http.should_exit = True

    def _serve(self, listener: socket.socket) -> None:
        try:
            self._http.run([listener])
        finally:
            self._batcher.close()
