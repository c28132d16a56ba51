"""What the review page may ask for. Its times are seconds from the recording's first frame."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from har_ros.recordings.tables.cells import parse_person
from har_ros.recordings.video import VIDEO
from har_ros.skeleton import NS_PER_S, is_date, to_ns
from har_ros.views.page.review.labelling import LONGEST_LABEL, checked_name
from har_ros.views.page.review.movement import MOVING_CM_S, STEP_NS
from har_ros.views.page.review.session import Session
from har_ros.views.page.review.store import CHUNK_NS
from har_ros.views.page.review.timeline import Label
from har_ros.views.page.scene import BONE_LIST
from har_ros.views.page.server import json_route

Fields = Mapping[str, Any]


def review_routes(session: Session, at_ns: int | None) -> list[web.RouteDef]:
    """`at_ns` is where the page opens, in the time of a side file's rows."""
    recording, labelling, first_ns = session.recording, session.labelling, session.first_stamp_ns
    if at_ns is not None and (is_date(at_ns) or not is_date(first_ns)):
        at_ns -= first_ns
    about = {
        "name": Path(recording.name).name,
        "side_file": str(labelling.path),
        "at": None if at_ns is None else at_ns / NS_PER_S,
        "first_stamp": first_ns / NS_PER_S,
        "is_dated": is_date(first_ns),
        "has_video": recording.kind == VIDEO,
        "bones": BONE_LIST,
        "chunk_s": CHUNK_NS / NS_PER_S,
        "step_s": STEP_NS / NS_PER_S,
        "moving_cm_s": MOVING_CM_S,
        "longest_label": LONGEST_LABEL,
    }

    def to_label(fields: Fields) -> Label:
        name = fields["person"]
        person = None if name is None else parse_person(str(name), recording.person_names)
        start_ns, end_ns = (to_ns(float(fields[end])) for end in ("start", "end"))
        return Label(start_ns, end_ns, checked_name(str(fields["label"])), person)

    def from_label(label: Label) -> dict[str, Any]:
        person = None if label.person is None else recording.person_name(label.person)
        times = {"start": label.start_ns / NS_PER_S, "end": label.end_ns / NS_PER_S}
        return times | {"label": label.label, "person": person}

    def labels_after(work: Callable[[], None] = lambda: None) -> dict[str, Any]:
        with session.lock:
            work()
            return {
                "revision": labelling.revision(),
                "labels": [from_label(it) | {"key": key} for key, it in labelling.labels()],
                "rejected": list(map(from_label, labelling.rejected)),
                "can_undo": bool(labelling.done),
                "can_redo": bool(labelling.undone),
                "has_file": labelling.file.exists(),
            }

    def change(
        changes: Sequence[tuple[str | None, Fields | None]] = (),
        rejected: Sequence[Fields] = (),
        tab: str = "",
    ) -> dict[str, Any]:
        edits = [(key, to_label(fields) if fields else None) for key, fields in changes]
        return labels_after(lambda: labelling.change(edits, map(to_label, rejected), tab))

    async def video(request: web.Request) -> web.Response:
        jpeg = await asyncio.to_thread(session.jpeg, to_ns(float(request.query["time"])))
        return web.Response(body=jpeg, content_type="image/jpeg")

    return [
        web.get("/video", video),
        json_route("GET", "/about", lambda: about),
        json_route("GET", "/news", lambda since: session.news(int(since))),
        json_route("GET", "/pictures", lambda slot: session.pictures(int(slot))),
        json_route("GET", "/preview", lambda time: session.preview(to_ns(float(time)))),
        json_route("GET", "/labels", lambda: labels_after()),
        json_route("POST", "/labels", change),
        json_route("POST", "/undo", lambda tab="": labels_after(partial(labelling.undo, tab))),
        json_route("POST", "/redo", lambda tab="": labels_after(partial(labelling.redo, tab))),
        json_route("POST", "/teach", lambda names: session.teach(list(names))),
    ]
