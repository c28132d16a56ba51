import os
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from har_ros.errors import ModelError
from har_ros.models import make_estimator
from har_ros.recordings.datasets.location import default_data_dir
from har_ros.recordings.notices import warn_once
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import split_by_person
from har_ros.vision.weights import weights_folder


@pytest.fixture(autouse=True)
def no_warning_was_given_yet():
    warn_once.cache_clear()


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets. Without it tests skip, except in CI."""
    folder = default_data_dir()
    if not folder.is_dir():
        reason = f"no public data sets in {folder}; point HAR_DATA at them"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder


@pytest.fixture(scope="session")
def weights():
    """The pose network's folder. Tests skip without the `camera` extra, or offline outside CI."""
    pytest.importorskip("ai_edge_litert", reason="needs the camera extra: run ./har test")
    try:
        return weights_folder()
    except ModelError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def streams():
    """A simulated stream of each of three people, who do everything twice."""
    motions = []
    for seed, who in enumerate(("ann", "bo", "cy")):
        person = Person(("wave", "pick_up", "drink") * 2, height_m=1.6 + seed / 10)
        (motion,) = split_by_person(simulate([person], rate_hz=15, seed=seed), f"{who}.csv")
        motions.append(replace(motion, subject=who))
    return motions


@pytest.fixture(scope="session")
def model(streams):
    """Trained on ann and bo."""
    return make_estimator("postures").fit(streams[:2]).model_


class Page(HTMLParser):
    """An HTML file as a browser would split it up."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        if text.strip():
            self.texts.append(text.strip())

    @property
    def is_inert(self):
        """Whether it runs no script and loads nothing."""
        return not {"script", "img", "link", "iframe"} & set(self.tags) and not any(
            name in ("src", "href") or name.startswith("on") for name in self.attributes
        )


@pytest.fixture
def read_page():
    return Page


@pytest.fixture
def odd_labels():
    """New names for the streams' labels."""
    return {
        "wave": '"><script>alert(1)</script>',
        "pick_up": "お茶を飲む يشرب",
        "drink": "[bold]{{ 7*7 }}' onclick='x",
    }
