"""A web server for one user of this machine, on a thread of its own."""

import asyncio
import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from har_ros.errors import HarError

_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".svg": "image/svg+xml",
}
_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_REQUEST_BYTES = 2**22
_STOP_S = 1.0


@contextmanager
def serving(page: str, routes: Iterable[web.RouteDef], port: int = 0) -> Iterator[str]:
    """Serve a page of `static/` and its routes, and yield the address. Port 0 is any free one.

    Every path starts with the token. A cookie would go to all other servers on this machine too.
    """
    token = secrets.token_urlsafe(24)
    application = web.Application(
        middlewares=[_guard(token)], client_max_size=_LARGEST_REQUEST_BYTES
    )
    application.on_response_prepare.append(_add_headers)
    files = (path for path in _STATIC.rglob("*") if path.suffix in _TYPES)
    static = [web.get(f"/{path.relative_to(_STATIC).as_posix()}", _file(path)) for path in files]
    for route in (web.get("/", _file(_STATIC / page)), *static, *routes):
        application.router.add_route(route.method, f"/{token}{route.path}", route.handler)
    try:
        listener = socket.create_server((_HOSTS[0], port))
    except (OSError, OverflowError) as error:
        reason = (
            os.strerror(error.errno or 0) if isinstance(error, OSError) else "there is none such"
        )
        raise HarError(f"cannot listen on port {port}: {reason}; give another --port") from error
    loop = asyncio.new_event_loop()
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=_STOP_S)
    thread = threading.Thread(target=loop.run_forever, name="page", daemon=True)
    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(runner.setup(), loop).result()
        asyncio.run_coroutine_threadsafe(web.SockSite(runner, listener).start(), loop).result()
        yield f"http://{_HOSTS[0]}:{listener.getsockname()[1]}/{token}/"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def json_route(method: str, path: str, work: Callable[..., object]) -> web.RouteDef:
    """A route that runs `work` on another thread, with the query's or the JSON body's fields."""

    async def handle(request: web.Request) -> web.Response:
        fields = await request.json() if method == "POST" else request.query
        return await asyncio.to_thread(lambda: web.json_response(work(**fields)))

    return web.route(method, path, handle)


def _guard(token: str) -> Any:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # The port is not compared, because SSH may forward another one to ours.
        host = request.headers.get("Host", "")
        name, _, port = host.partition(":")
        if name not in _HOSTS or not (port or "80").isdecimal():
            raise web.HTTPForbidden(text="This page answers only to 127.0.0.1 and localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="Other sites may not use this page.")
        given = request.raw_path[1:].partition("/")[0]
        if not (given.isascii() and secrets.compare_digest(given, token)):
            raise web.HTTPForbidden(text="Open the whole address that `har view` printed.")
        if request.raw_path == f"/{token}":
            raise web.HTTPFound(f"/{token}/")
        try:
            return await handler(request)
        except (HarError, OSError) as error:
            return web.json_response({"error": str(error)}, status=409)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            return web.json_response({"error": f"bad request: {error}"}, status=400)

    return guard


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


def _file(path: Path) -> Handler:
    async def handle(_: web.Request) -> web.Response:
        return web.Response(
            body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8"
        )

    return handle
