"""A side file keeps its own form through every change."""

from dataclasses import replace
from pathlib import Path

import pytest

from har_ros.errors import RecordingError
from har_ros.recordings.labels.editing import LabelFile
from har_ros.recordings.labels.rows import LabelRow
from har_ros.skeleton import NS_PER_S, to_ns

NEW = LabelRow(to_ns(61.25), to_ns(63.5), "clap")


def opened(text, encoding="utf-8", unit_ns=NS_PER_S):
    return LabelFile(text.encode(encoding), Path("a.labels.csv"), unit_ns, {})


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("start,end,label,note\n1,2,wave,left hand\n", "61.250,63.500,clap,\n"),
        ("Monday\r\n\r\nLabel;Start;End\r\nwave;1,5;2\r\n", "clap;61,250;63,500\r\n"),
        ("start\tend\tlabel\r1\t2\twave", "\r61.250\t63.500\tclap\r"),
        ('"start","end","label"\n"1","2","wave"\n', '"61.250","63.500","clap"\n'),
        ("start (ms),end,label\n1000,2000,wave\n", "61250,63500,clap\n"),
        ("start (min),end (min),label\n0.1,0.2,wave\n", "1.02083,1.05833,clap\n"),
        ("start,end,label\n00:00:01.0,00:00:02.0,wave\n", "00:01:01.250,00:01:03.500,clap\n"),
        ("1.000000\t2.000000\twave\n\\\t100.0\t200.0\n", "61.250000\t63.500000\tclap\n"),
        (
            "hands\tAnn\t00:00:02.000\t2000\t00:00:04.000\t4000\t00:00:02.000\t2000\twave\n",
            "hands\t\t00:01:01.250\t61250\t00:01:03.500\t63500\t00:00:02.250\t2250\tclap\n",
        ),
        (
            "Observation id,Behavior,Behavior type,Start (s),Stop (s),Duration,Time offset (s)\n"
            "one,wave,STATE,1.000,3.000,2.000,3.000\n",
            "one,clap,STATE,61.250,63.500,2.250,\n",
        ),
        (
            "Time,Behavior,Status\n1.0,wave,START\n1.5,nod,POINT\n2.0,wave,STOP\n",
            "61.250,clap,START\n63.500,clap,STOP\n",
        ),
    ],
)
def test_a_new_row_is_written_like_the_others_and_goes_without_a_trace(before, added):
    after = opened(before).changed([(None, NEW)])
    assert after.content.decode() == before + added
    assert after.changed([(after.rows[-1], None)]).content.decode().rstrip() == before.rstrip()


def test_a_changed_row_keeps_its_other_cells():
    rows = ['1.0,2.0,wave,Ann,"two\nlines"\n', "3,  4,drink,Bo,as typed\n"]
    file = opened("start,end,label,subject,note\n" + "".join(rows))
    wave = file.rows[0]
    after = file.changed([(wave, replace(wave, label="greet, twice", end=to_ns(2.5)))])
    _, body = after.content.decode().split("\n", 1)
    assert body == '1.0,2.500,"greet, twice",Ann,"two\nlines"\n' + rows[1]


def test_both_events_of_a_row_move():
    file = opened(
        "Time,Behavior,Status\n1.0,wave,START\n1.5,nod,START\n2.0,wave,STOP\n3.0,nod,STOP\n"
    )
    wave = file.rows[0]
    after = file.changed([(wave, replace(wave, start=to_ns(0.5), label="hi"))])
    assert after.content.decode().split()[1:4] == ["0.500,hi,START", "1.5,nod,START", "2.0,hi,STOP"]


def test_dates_keep_their_zone():
    file = opened("start,end,label\n2024-05-31T14:30:00+02:00,2024-05-31T14:30:02+02:00,wave\n")
    (wave,) = file.rows
    after = file.changed([(wave, replace(wave, end=wave.end + to_ns(1.5)))])
    assert b"T14:30:00+02:00,2024-05-31T14:30:03.500+02:00," in after.content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_stays(encoding):
    before = "start,end,label\r\n1,2,café\r\n"
    after = opened(before, encoding).changed([(None, replace(NEW, label="thé"))])
    assert after.content == f"{before}61.250,63.500,thé\r\n".encode(encoding)


def test_a_person_column_is_added_when_it_is_first_needed():
    after = opened("start,end,label\n1,2,wave").changed([(None, replace(NEW, person=7))])
    assert after.content == b"start,end,label,person\n1,2,wave,\n61.250,63.500,clap,7\n"


def test_a_new_file_names_its_unit_where_the_recording_has_another():
    after = opened("", unit_ns=10**6).changed([(None, NEW)])
    assert after.content == b"start (s),end (s),label,person\n61.250,63.500,clap,\n"


@pytest.mark.parametrize("label", ["=1+1", "@a", "'=x", '<b>"a", b</b>', "お茶"])
def test_any_label_reads_back_and_none_is_a_formula(label):
    after = opened("").changed([(None, replace(NEW, label=label))])
    assert [row.label for row in after.rows] == [label]
    assert b",=" not in after.content and b",@" not in after.content


@pytest.mark.parametrize(
    ("file", "row", "reason"),
    [
        (opened("start,end,label\n1,2,café\n", "cp1252"), replace(NEW, label="お茶"), "CSV UTF-8"),
        (opened("1.0\t2.0\twave\n"), replace(NEW, person=7), "cannot name a person"),
        (opened("1.0\t2.0\twave\n"), replace(NEW, label='"a"'), "cannot hold this change"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(file, row, reason):
    with pytest.raises(RecordingError, match=reason):
        file.changed([(None, row)])
