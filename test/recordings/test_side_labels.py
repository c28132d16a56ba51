from dataclasses import replace

import pytest
from recorded import BIG_ID, assert_same_frames, busy_frames, read, save, table

from har_ros.errors import RecordingError
from har_ros.recordings import ReadOptions, load_motions, open_recordings, write_recording
from har_ros.sensors.simulated import Person, simulate

HEADER = ["start", "end", "label"]
WAVE = ["", "wave", "wave", "wave", *[""] * 8]
NAMES = ["clip.labels.csv", "clip.csv.labels.csv", "clip_labels.csv", "clip.Labels.CSV"]
NAMES += ["Clip_labels.csv", "clip - labels.txt", "clip-label.tsv", "clip.labels.csv.txt"]


@pytest.fixture
def clip(tmp_path):
    return save(tmp_path / "clip.csv", table(label="old"))


def labels(path, **options):
    return [frame.labels[0] for frame in read(path, **options) if frame.ids]


@pytest.mark.parametrize("name", NAMES)
def test_a_side_file_is_found_beside_its_recording_and_is_no_recording_itself(clip, name):
    side = save(clip.with_name(name), [HEADER, [0.04, 0.12, "wave"]])
    assert labels(clip) == labels(clip.parent) == WAVE
    assert len(open_recordings([clip, side])) == 1


def test_a_name_may_end_in_what_would_separate_it(tmp_path):
    save(tmp_path / "take_.labels.csv", [HEADER, [0.04, 0.12, "wave"]])
    assert labels(save(tmp_path / "take_.csv", table())) == WAVE


def test_the_option_wins_and_takes_a_spreadsheets_spelling(clip):
    save(clip.with_name("clip.labels.csv"), [HEADER, [0, 1, "beside"]])
    rows = [["My notes"], ["Label", "Start (s)", "END"], [], ["wave", "0,04", "0,12"]]
    side = save(clip.with_name("notes.csv"), rows, "utf-8-sig", delimiter=";")
    assert labels(clip, labels=side) == WAVE
    with pytest.raises(RecordingError, match="--labels is for one recording"):
        open_recordings([clip, clip], ReadOptions(labels=side))


def test_of_two_rows_the_later_start_wins(clip):
    save(clip.with_name("clip.labels.csv"), [HEADER, [0.04, 0.12, "wave"], [0, 1, "sit"]])
    assert labels(clip) == [label or "sit" for label in WAVE]


@pytest.mark.parametrize(
    "times",
    [(0, 0.04), (1700000000.1, 1700000000.17), ("2023-11-14T22:13:20Z", "2023-11-14T22:13:20.17Z")],
)
def test_a_bag_takes_one_persons_labels_by_date_or_from_its_start(tmp_path, times):
    write_recording([replace(f, labels=(), subjects=()) for f in busy_frames()], tmp_path / "bag")
    save(tmp_path / "bag.labels.csv", [[*HEADER, "person"], [*times, "wave", BIG_ID]])
    assert [f.labels for f in read(tmp_path / "bag")[:3]] == [("wave", "")] * 2 + [("", "")]


@pytest.mark.parametrize("name", ["bag", "bag.mcap"])
def test_clips_whose_time_starts_again_keep_their_labels_in_a_bag(tmp_path, name):
    columns = {"label": ["=a"] * 6 + ["b"] * 6, "subject": "ann", "time": [0, 0.1, 0.2] * 4}
    frames = read(save(tmp_path / "clips.csv", table(**columns)))
    write_recording(frames, tmp_path / name)
    assert_same_frames(read(tmp_path / name), frames)


def test_a_replaced_bag_does_not_inherit_the_old_labels(tmp_path):
    write_recording(busy_frames(), tmp_path / "bag.mcap")
    unlabelled = [replace(frame, labels=(), subjects=()) for frame in busy_frames()]
    write_recording(unlabelled, tmp_path / "bag.mcap", overwrite=True)
    assert_same_frames(read(tmp_path / "bag.mcap"), unlabelled)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 1, "wave"]], "needs the header start,end,label"),
        ([HEADER, [1, 0, "wave"]], "line 2: the end comes before"),
        ([HEADER, ["soon", 1, "wave"]], "line 2: the time 'soon'"),
        ([HEADER, [40, 120, "wave"]], "line 2: the row ends at 120 s, after the recording"),
        ([HEADER, [0, 9, "wave"]], "line 2: the row ends at 9 s, after the recording"),
        ([[*HEADER, "person"], [0, 1, "wave", "nobody"]], "no row of .* meets anyone"),
    ],
)
def test_a_side_file_that_cannot_be_meant_is_refused(clip, rows, message):
    save(clip.with_name("clip.labels.csv"), rows)
    with pytest.raises(RecordingError, match=message):
        read(clip)


@pytest.mark.parametrize("end", [9999, 99999, 7])
def test_a_row_may_run_on_past_the_end(tmp_path, end):
    frames = simulate([Person([("rest", 2)], pause_s=1)], rate_hz=10)
    write_recording(frames, tmp_path / "clip.csv")
    save(tmp_path / "clip.labels.csv", [HEADER, [1, end, "wave"]])
    assert labels(tmp_path / "clip.csv") == [""] * 10 + ["wave"] * (len(frames) - 10)


def test_labels_that_reach_no_recording_are_named_and_the_advice_works(clip, caplog):
    stray = save(clip.with_name("notes.csv"), [HEADER, [0.04, 0.12, "wave"]])
    assert labels(clip.parent) == ["old"] * 12
    assert f"{stray} is not read" in caplog.text
    with pytest.raises(RecordingError, match=r"looks like labels, which go with .* --labels"):
        read(stray)
    stray.rename(clip.with_name("clip.labels.csv"))
    assert labels(clip.parent) == WAVE


def test_a_recording_is_never_taken_for_labels_by_its_name(tmp_path):
    save(tmp_path / "with_labels.csv", table(label="wave"))
    assert labels(tmp_path) == ["wave"] * 12


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (["start (ms)", "end (ms)"], [40, 120]),
        (["start_ms", "end"], [40, 120]),
        (["Start [µs]", "Stop [µs]"], [40_000, 120_000]),
        (["start (frames)", "end (frames)"], [1, 3]),
        (["frame_start", "EndFrame"], [1, 3]),
        (["start_frame", "end_frame", "start_time", "end_time"], [7, 9, 0.04, 0.12]),
        (["onset (min)", "offset (min)"], [0.0006, 0.002]),
    ],
)
def test_a_unit_in_the_header_counts(clip, header, row):
    save(clip.with_name("clip.labels.csv"), [[*header, "label"], [*row, "wave"]])
    assert labels(clip) == WAVE


def test_seconds_in_the_header_count_for_a_recording_in_milliseconds(tmp_path):
    clip = save(tmp_path / "clip.csv", table(time=range(1700000000000, 1700000000480, 40)))
    save(tmp_path / "clip.labels.csv", [HEADER, [0, 0.04, "idle"], [0.04, 0.12, "wave"]])
    with pytest.raises(RecordingError, match=r"no row lasts .* `start \(s\)`"):
        read(clip, time_units="ms")
    save(tmp_path / "clip.labels.csv", [["start (s)", "end (s)", "label"], [0.04, 0.12, "wave"]])
    assert labels(clip, time_units="ms") == WAVE


def test_one_row_that_fits_does_not_hide_the_wrong_unit_and_the_advice_works(clip):
    rows = [[0, 0, ""], [1, 3, "wave"]]
    save(clip.with_name("clip.labels.csv"), [HEADER, *rows])
    with pytest.raises(RecordingError, match=r"line 3: .* `start \(frames\)`"):
        read(clip)
    assert labels(clip, check=False) == [""] * 12
    save(clip.with_name("clip.labels.csv"), [["start (frames)", "end", "label"], *rows])
    assert labels(clip) == WAVE


def test_a_row_before_the_recording_is_refused_and_the_advice_works(tmp_path):
    clip = save(tmp_path / "clip.csv", table(time=[f"{3 + n * 0.04:.2f}" for n in range(12)]))
    save(tmp_path / "clip.labels.csv", [HEADER, [0.04, 3.12, "wave"]])
    with pytest.raises(RecordingError, match=r"starts at 0\.04 s, before .* add 3 s to them"):
        read(clip)
    save(tmp_path / "clip.labels.csv", [HEADER, [3.04, 3.12, "wave"]])
    assert labels(clip) == WAVE


def test_a_track_is_one_motion_whether_or_not_its_subject_is_named(tmp_path):
    clip = save(tmp_path / "clip.csv", table(person=[1] * 9 + [2] * 3))
    rows = [[0.04, 0.12, "wave", "ann"], [0.2, 0.24, "drink", "ann"]]
    found = []
    for header in (HEADER, [*HEADER, "subject"]):
        save(tmp_path / "clip.labels.csv", [header, *(row[: len(header)] for row in rows)])
        found.append(load_motions(clip))
    without, named = ([(m.stamps_ns.tolist(), m.spans) for m in motions] for motions in found)
    assert named == without
    assert [motion.subject for motion in found[1]] == ["ann", "ann"]


def test_labels_typed_in_other_ways_are_one_label(tmp_path, caplog):
    for number, label in enumerate(["Hop On", "hop_on", "hop-on ", "IDLE", "Clap"]):
        save(tmp_path / f"{number}.csv", table(label=label))
    found = [motion.label for motion in load_motions(tmp_path)]
    assert found == ["hop-on"] * 3 + ["idle", "Clap"]
    assert "'Hop On' is read as 'hop-on'" in caplog.text


def test_without_a_unit_the_times_are_in_the_one_that_the_recording_names(tmp_path):
    header, *rows = table(time=range(0, 480, 40))
    clip = save(tmp_path / "clip.csv", [["time (ms)", *header[1:]], *rows])
    save(tmp_path / "clip.labels.csv", [HEADER, [40, 120, "wave"], [200, 440, ""]])
    assert labels(clip) == WAVE


def test_recordings_that_differ_only_in_case_keep_their_own_labels(clip):
    if clip.with_name("Clip.csv").exists():
        pytest.skip("this file system ignores case")
    other = save(clip.with_name("Clip.csv"), table())
    save(clip.with_name("Clip.labels.csv"), [HEADER, [0.04, 0.12, "wave"]])
    assert (labels(clip), labels(other)) == (["old"] * 12, WAVE)
