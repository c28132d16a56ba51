from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded import read, save, table

from har_ros.errors import RecordingError
from har_ros.recordings.labels import reading


def clock(ms):
    return f"00:00:{ms / 1000:06.3f}"


def audacity(rows):
    return "".join(
        f"{a / 1000:f}\t{b / 1000:f}\t{label}\n\\\t100.0\t900.0\n" for a, b, label in rows
    )


def elan(rows):
    def forms(ms):
        return f"{clock(ms)}\t{ms / 1000}\t{ms}"

    lines = (f"act\t\t{forms(a)}\t{forms(b)}\t{forms(b - a)}\t{label}\n" for a, b, label in rows)
    return '"#file:///clip.mp4 -- offset: 0"\n\n' + "".join(lines)


def elan_in_milliseconds(rows):
    return "".join(f"act\tann\t{a}\t{b}\t{label}\tclip.eaf\n" for a, b, label in rows)


def elan_by_tier(rows):
    header = "Begin Time - msec\tEnd Time - msec\tDuration - msec\tdefault\n"
    return header + "".join(f"{a}\t{b}\t{b - a}\t{label}\n" for a, b, label in rows)


def boris(rows):
    header = "Observation id,Time offset (s),Subject,Behavior,Behavior type,Start (s),Stop (s)\n"
    lines = (f"o,0,No focal subject,{label},STATE,{a / 1000},{b / 1000}\n" for a, b, label in rows)
    return header + "o,0,ann,blink,POINT,0.4,0.4\n" + "".join(lines)


def boris_events(rows):
    top = "Observation id,o,,,\n,,,,\nTime offset (s),0,,,\nTime,FPS,Subject,Behavior,Status\n"
    return top + "".join(
        f"{a / 1000},25,ann,{label},START\n{b / 1000},25,ann,{label},STOP\n" for a, b, label in rows
    )


def labels_from(folder, text):
    (folder / "export.txt").write_text(text, encoding="utf-8")
    frames = read(save(folder / "clip.csv", table()), labels=folder / "export.txt")
    return [frame.labels[0] for frame in frames], {frame.subjects[0] for frame in frames} - {""}


@pytest.mark.parametrize(
    ("write", "subjects"),
    [
        (audacity, set()),
        (elan, set()),
        (elan_in_milliseconds, {"ann"}),
        (elan_by_tier, set()),
        (boris, set()),
        (boris_events, {"ann"}),
    ],
)
@settings(max_examples=10, deadline=None)
@given(
    st.sets(st.integers(0, 12), min_size=2).map(sorted),
    st.lists(st.sampled_from(["wave", "pick up", "喝水", "7"]), min_size=12, max_size=12),
)
def test_any_stretches_are_read_as_exported(tmp_path_factory, write, subjects, edges, names):
    rows = [(40 * a, 40 * b - 10, names[a]) for a, b in pairwise(edges)]
    wanted = [next((name for a, b, name in rows if a <= 40 * n <= b), "") for n in range(12)]
    assert labels_from(tmp_path_factory.mktemp("any"), write(rows)) == (wanted, subjects)


def test_moments_and_further_tiers_are_not_passed_over_in_silence(tmp_path, caplog):
    text = elan([(0, 40, "wave"), (400, 400, "beep")]) + "speech\t\t0.2\t0.3\thello\n"
    assert set(labels_from(tmp_path, text)[0]) == {"", "wave", "hello"}
    assert "left out 1 labels that mark a moment" in caplog.text
    assert "tiers ['act', 'speech']" in caplog.text


TWO_TIERS = "Begin Time - msec\tEnd Time - msec\thands\tspeech\n0\t40\twave\thello\n"
TWO_PEOPLE = "Subject,Behavior,Start (s),Stop (s),x\nann,wave,0,0.3,1\nbo,sit,0.1,0.4,2\n"


@pytest.mark.parametrize(
    ("text", "message", "mend"),
    [
        (TWO_TIERS, "rename the one of .* to label", ("hands", "label")),
        (TWO_PEOPLE, "add a person column", (",x", ",person")),
        (boris([(0, 40, "wave")]) + "p,0,,a,STATE,1,1\n", "a second observation", ("p,0", "o,0")),
        ("start (beats),end,label\n0,0.1,wave\n", "unit 'beats' is none of s", ("beats", "s")),
    ],
)
def test_an_ambiguous_export_is_refused_and_the_advice_works(tmp_path, text, message, mend):
    with pytest.raises(RecordingError, match=message):
        labels_from(tmp_path, text)
    assert labels_from(tmp_path, text.replace(*mend))[0][0] == "wave"


@pytest.mark.parametrize(("end", "message"), [("START", "not alternate"), ("POINT", "no STOP")])
def test_a_start_needs_its_stop(tmp_path, end, message):
    with pytest.raises(RecordingError, match=message):
        labels_from(tmp_path, boris_events([(0, 40, "wave")]).replace("STOP", end))


def test_an_export_without_labels_is_named(tmp_path, caplog):
    assert labels_from(tmp_path, audacity([(0, 40, "")])) == ([""] * 12, set())
    assert "export.txt holds no labels" in caplog.text


def test_an_export_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LABEL_ROWS", 2)
    with pytest.raises(RecordingError, match="limit of 2 rows"):
        labels_from(tmp_path, audacity([(0, 40, "wave")] * 3))


@pytest.mark.parametrize("header", ["t0,t1,gesture", "Begin,Finish,Action Label"])
def test_other_names_of_the_columns_give_the_same_labels(tmp_path, header):
    usual = labels_from(tmp_path, "start,end,label\n0,0.2,wave\n")
    assert labels_from(tmp_path, f"{header}\n0,0.2,wave\n") == usual
    assert usual[0][0] == "wave"
