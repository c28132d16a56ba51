import json
import urllib.error
import urllib.request
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from waiting import DEADLINE_S, wait_until

pytest.importorskip("aiohttp", reason="needs the view extra: run ./har test")

from har_ros.recognition import RecognizerSettings
from har_ros.recognition.safety import SafetySettings
from har_ros.recordings import ReadOptions, open_recording
from har_ros.views.page.review.predicting import Predictor
from har_ros.views.page.review.routes import review_routes
from har_ros.views.page.review.session import Session
from har_ros.views.page.server import serving


class Refused(Exception):
    pass


class Review:
    """A session behind its server, asked as the page asks it."""

    Refused = Refused

    def __init__(self, session, address):
        self.session, self.address = session, address

    def get(self, path, **query):
        return self._ask(f"{path}?{urlencode(query)}", None)

    def post(self, path, **body):
        return self._ask(path, json.dumps(body).encode())

    def when(self, flag):
        return wait_until(lambda: (news := self.get("news", since=0))[flag] and news)

    def add(self, start, end, label, person=None):
        fields = {"start": start, "end": end, "label": label, "person": person}
        return self.post("labels", changes=[[None, fields]])["labels"]

    def _ask(self, path, body):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(self.address + path, body, DEADLINE_S) as answer:
                is_json = answer.headers.get_content_type() == "application/json"
                return json.load(answer) if is_json else answer.read()
        except urllib.error.HTTPError as error:
            raise Refused(json.load(error)["error"]) from None


@pytest.fixture
def review(monkeypatch):
    """Opens a recording. Without a `model` nothing is predicted, which saves a process."""
    with ExitStack() as stack:

        def start(path, model=None, at_ns=None, **options):
            if model is None:
                monkeypatch.setattr(Session, "_predict", lambda _: None)
            read = ReadOptions(**options)
            settings = RecognizerSettings(), SafetySettings(), read.levelling
            predictor = Predictor(str(model or "postures"), *settings)
            session = stack.enter_context(Session(open_recording(path, read), predictor))
            address = stack.enter_context(serving("review.html", review_routes(session, at_ns)))
            (opened := Review(session, address)).when("is_read")
            return opened

        yield start
