"""Why a request gets no answer."""

import json
from collections.abc import Mapping

from starlette.responses import Response


class RefusedError(Exception):
    """All of it is sent to the client."""

    def __init__(
        self, status: int, place: str | None, message: str, help: str = "", headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, place, message)
        self.status, self.headers = status, headers
        self.body = {"error": {"place": place, "message": message, "help": help}}

    def response(self) -> Response:
        # In ASCII, as a message may quote a name with a lone surrogate.
        return Response(json.dumps(self.body), self.status, self.headers, "application/json")


def unavailable(status: int, message: str) -> RefusedError:
    return RefusedError(status, None, message, "send the request again in a moment", {"Retry-After": "1"})
