"""Keeping other sites out. Any page in the user's browser can send requests to loopback."""

from __future__ import annotations

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = r"(?i:localhost|127\.0\.0\.1|\[::1\])"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def is_own(headers: Headers) -> bool:
    """A name that an attacker points at 127.0.0.1 shows in Host, and their page in Origin.

    The port is the one in Host, so that a forwarded port works.
    """
    hosts = headers.getlist("host")
    if len(hosts) != 1 or not (host := re.fullmatch(f"{_LOOPBACK}((?::[0-9]+)?)", hosts[0])):
        return False
    return all(re.fullmatch(f"http://{_LOOPBACK}{host[1]}", o) for o in headers.getlist("origin"))


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and not is_own(Headers(scope=scope)):
            app = PlainTextResponse("The workbench answers only its own page, on localhost.", 403)
        await app(scope, receive, send_with_headers)
