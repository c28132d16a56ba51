"""Reviewing a recording, through the requests that the page makes."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from waiting import wait_until

from har_ros.cli.main import main
from har_ros.models import load_model
from har_ros.recognition import Event
from har_ros.recognition.pipeline import run_pipeline
from har_ros.recordings import load_motions, open_recording, write_recording
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import NS_PER_S, to_ns
from har_ros.views.page.review import excerpts
from har_ros.views.page.review.labelling import Labelling
from har_ros.views.page.review.reading import Stored
from har_ros.views.page.review.store import Store
from har_ros.views.page.review.timeline import Timeline

#: Waves from 1.5 s, 5 s and 8.5 s, then a fall.
SCENE = simulate([Person([("wave", 2.0)] * 3 + ["fall_sideways", ("rest", 2.0)])], rate_hz=10)
UNLABELLED = [replace(frame, labels=()) for frame in SCENE]
DATE_NS = 1_717_000_000 * NS_PER_S


def written(path, frames=UNLABELLED, shift_ns=0):
    write_recording((replace(it, stamp_ns=it.stamp_ns + shift_ns) for it in frames), path)
    return path


def trained_on(path):
    """The spans that `har train` gets, in seconds."""
    spans = (span for motion in load_motions(path) for span in motion.spans)
    return [(it.start_ns / NS_PER_S, it.end_ns / NS_PER_S, it.label) for it in spans]


def test_changes_are_saved_at_once_and_overwrite_nothing(review, tmp_path):
    page, side = review(written(tmp_path / "a.csv")), tmp_path / "a.labels.csv"
    page.post("labels", rejected=[{"start": 1, "end": 2, "label": "no", "person": None}])
    assert not side.exists()
    (wave,) = page.add(1.5, 3.5, "wave")
    assert trained_on(tmp_path / "a.csv") == [(1.5, 3.5, "wave")]
    assert page.add(1.5, 3.5, "wave") == [wave]
    with pytest.raises(page.Refused, match="another tab"):
        page.post("undo", tab="other")
    page.post("undo")
    assert not side.exists()
    assert page.post("redo")["labels"] == [wave]

    elsewhere = b"start,end,label,note\n1.5,3.5,greet,mine\n"
    revision = page.get("news", since=0)["revision"]
    side.write_bytes(elsewhere)
    side.chmod(0o640)
    assert page.get("news", since=0)["revision"] != revision
    for path, body in (("undo", {}), ("labels", {"changes": [[wave["key"], None]]})):
        with pytest.raises(page.Refused, match="nothing was overwritten"):
            page.post(path, **body)
    assert side.read_bytes() == elsewhere
    page.add(5, 999, "wave")
    assert side.read_bytes() == elsewhere + b"5.000,%.3f,wave,\n" % (SCENE[-1].stamp_ns / NS_PER_S)
    assert side.stat().st_mode & 0o777 == 0o640

    for start, end, name in ((2, 1, "a"), (900, 999, "a"), (1, 2, " "), (1, 2, "a\nb")):
        with pytest.raises(page.Refused, match="a label"):
            page.add(start, end, name)
    side.write_text("start,end,label\n1,two,wave\n")
    with pytest.raises(page.Refused, match="line 2"):
        page.add(5, 7, "wave")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "a.labels.csv"]


def test_a_dated_recording_keeps_the_time_convention_of_its_labels(review, tmp_path):
    page = review(written(tmp_path / "a.mcap", shift_ns=DATE_NS), at_ns=DATE_NS + 5 * NS_PER_S)
    assert page.get("about")["at"] == 5
    side = tmp_path / "a.labels.csv"
    for before, added in (
        ("start,end,label\n1.5,3.5,wave\n", "5.000,7.000,clap\n"),
        (
            "start,end,label\n1717000001.5,1717000003.5,wave\n",
            "1717000005.000,1717000007.000,clap\n",
        ),
        ("start_frame,end_frame,label\n15,35,wave\n", "50,70,clap\n"),
    ):
        side.write_text(before)
        assert [(it["start"], it["end"]) for it in page.add(5, 7, "clap")] == [(1.5, 3.5), (5, 7)]
        assert side.read_text() == before + added


def test_labels_show_before_the_recording_is_all_read(tmp_path):
    (side := tmp_path / "a.labels.csv").write_text("start,end,label\n900,903,wave\n")
    labelling = Labelling(side, NS_PER_S, timeline := Timeline(Store(tmp_path)), {})
    revision = labelling.revision()
    timeline.add(Stored(0, 0, 0, 3 * NS_PER_S, 1, 30, [], [], {}, False))
    assert labelling.revision() != revision
    assert [label for _, label in labelling.labels()] == [(to_ns(900), to_ns(903), "wave", None)]


def test_own_labels_pass_into_a_new_side_file_of_a_recording_that_starts_again(review, tmp_path):
    path = written(tmp_path / "a.csv", SCENE[:45] + SCENE[:45])
    before, page = trained_on(path), review(path)
    first, second = page.get("labels")["labels"]
    assert second["start"] - first["start"] == pytest.approx(8)
    page.add(8.2, 9, "nod")
    assert trained_on(path) == [before[0], (0.2, 1.0, "nod"), before[1]]


def test_labels_in_a_zip_are_shown_and_not_changed(review, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(written(tmp_path / "a.csv", SCENE[:45]), "a.csv")
    page = review(tmp_path / "a.zip" / "a.csv")
    assert [it["label"] for it in page.get("labels")["labels"]] == ["wave"]
    with pytest.raises(page.Refused, match="in a zip"):
        page.add(0, 1, "nod")


def test_it_predicts_as_the_nodes_do_and_again_after_teaching(review, tmp_path):
    path = written(tmp_path / "a.csv")
    page = review(path, model="fusion")

    def found(kind):
        news = page.when("is_predicted")["news"]
        news = news[max(at for at, it in enumerate(news) if it["kind"] == "model") :]
        named = (it for it in news if it["kind"] == kind and it["label"] != "unknown")
        return [(to_ns(it["start"]), to_ns(it["end"]), it["label"]) for it in named]

    def events(model):
        results = run_pipeline(open_recording(path).frames(), load_model(model))
        return [
            (it.start_ns, it.end_ns, it.label)
            for it in results
            if isinstance(it, Event) and it.end_ns
        ]

    assert found("prediction") == events("fusion")
    assert [label for *_, label in found("alert")] == ["Fall"]
    speeds = [s for it in page.get("news", since=0)["news"] for s in it.get("speeds", ())]
    assert max(speeds[:6]) < page.get("about")["moving_cm_s"] < max(speeds[6:14])

    for start in (1.5, 5, 8.5):
        page.add(start, start + 2, "greet")
    (tmp_path / "a.taught.npz").write_text("mine")
    page.post("teach", names=["greet"])
    taught = wait_until(lambda: (it := page.get("news", since=0)["teaching"])["is_over"] and it)
    assert (taught["problem"], taught["output"]) == ("", str(tmp_path / "a.taught-2.npz"))
    assert "greet" in load_model(taught["output"]).labels
    assert found("prediction") == events(taught["output"])
    assert (tmp_path / "a.taught.npz").read_text() == "mine"


@pytest.mark.parametrize("name", ["a.csv", "a.mcap", "a.db3"])
def test_any_time_of_a_long_recording_is_found_without_reading_up_to_it(name, tmp_path, caplog):
    # The rate changes, so the first guess is wrong.
    stamps_ns = np.cumsum([10**8] * 2500 + [5 * 10**8] * 1500).tolist()
    frames = [replace(UNLABELLED[n % 99], stamp_ns=ns) for n, ns in enumerate(stamps_ns)]
    (tmp_path / "scratch").mkdir()
    recording = open_recording(written(tmp_path / name, frames))
    pieces = excerpts.Excerpts(recording, tmp_path / "scratch")
    assert pieces.last_stamp_ns() == stamps_ns[-1]
    for number in (2400, 3990):
        around = {it.stamp_ns: it for it in pieces.around(stamps_ns[number], stamps_ns[0])}
        assert len(around) < 2000
        found = around[stamps_ns[number]].bodies.positions
        np.testing.assert_allclose(found, frames[number].bodies.positions, atol=1e-6)
    assert not caplog.records


def test_a_video_that_no_browser_plays_is_shown_at_any_time(tmp_path):
    from videos import greys, number_of, write_video

    from har_ros.views.page.review.video import VideoPictures

    path = write_video(tmp_path / "a.avi", greys(45), "mpeg4", times_ms=range(0, 9000, 200))
    with VideoPictures(open_recording(path)) as video:
        for number in (30, 31, 29, 0, 44, 10, 12):
            jpeg = video.jpeg(to_ns(number / 5 + 0.01))
            assert number_of(np.array(Image.open(io.BytesIO(jpeg)))) == number


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--at 3", "name one"),
        ("none.csv", "no such file"),
        ("a.csv --model none.npz", "none.npz"),
        ("a.csv --labels bad.csv", "bad.csv, line 2"),
        ("empty.mcap", "empty.mcap is empty"),
    ],
)
def test_bad_input_gets_one_line(arguments, reason, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "a.csv", SCENE[:20])
    (tmp_path / "bad.csv").write_text("start,end,label\n1,two,wave\n")
    (tmp_path / "empty.mcap").touch()
    assert main(["view", *arguments.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line
