"""What the live page may ask for."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web

from har_ros.care.history import read_history
from har_ros.care.journal import Journal
from har_ros.errors import HarError
from har_ros.views import write_history_report
from har_ros.views.page.live.room import Room
from har_ros.views.page.server import json_route

#: The browser gets this many pictures a second.
RATE_HZ = 20
#: The report is shown in a frame. It holds its own styles, and no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox"


def live_routes(
    room: Room,
    journal: Path | None,
    acknowledge: Callable[[str, str, str], str],
    snooze: Callable[[float], str],
) -> list[web.RouteDef]:
    """The two services give their answer, or raise `HarError`."""

    async def stream(request: web.Request) -> web.WebSocketResponse:
        socket, sent = web.WebSocketResponse(compress=False), ""
        await socket.prepare(request)
        with suppress(ConnectionError):
            while not socket.closed:
                if room.message != sent:
                    await socket.send_str(sent := room.message)
                with suppress(asyncio.TimeoutError):
                    await socket.receive(1 / RATE_HZ / 2)
        return socket

    async def history(request: web.Request) -> web.Response:
        page = await asyncio.to_thread(_report, journal, max(int(request.query["days"]), 1))
        headers = {"Content-Security-Policy": _REPORT_POLICY}
        return web.Response(text=page, content_type="text/html", headers=headers)

    def journal_state() -> dict[str, str]:
        try:
            _open(journal).close()
        except HarError as error:
            return {"problem": str(error)}
        return {"problem": ""}

    return [
        json_route("GET", "/about", lambda: room.about),
        web.get("/stream", stream),
        json_route(
            "POST", "/acknowledge", lambda id, by, note: acknowledge(str(id), str(by), str(note))
        ),
        json_route("POST", "/snooze", lambda duration_s: snooze(float(duration_s))),
        json_route("GET", "/journal", journal_state),
        web.get("/history", history),
    ]


def _open(journal: Path | None) -> Journal:
    if journal is None:
        raise HarError("a demo stores nothing. “har run” keeps a journal of a live sensor")
    if not journal.exists():
        raise HarError(
            f"there is no journal at {journal}. “har run” keeps one of a live sensor, on the "
            "machine where it runs"
        )
    return Journal(journal)


def _report(path: Path | None, days: int) -> str:
    journal = _open(path)
    try:
        with TemporaryDirectory(prefix="har-view-") as folder:
            page = Path(folder, "history.html")
            write_history_report(read_history(journal, days, date.today()), page)
            return page.read_text(encoding="utf-8")
    finally:
        journal.close()
