import csv
import json
import shlex
import time
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest
from homes import simulated_home

from har_ros.care.journal import Journal
from har_ros.care.journal.entries import AlertEntry, EventEntry
from har_ros.cli.main import main
from har_ros.cli.output import print_table
from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import to_ns


@pytest.fixture
def har(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


def keep(path, entries):
    with closing(Journal(path, writable=True)) as journal:
        journal.write(entries)


def test_the_default_journal_is_read_up_to_today(har, tmp_path):
    today = date.today()
    keep(
        tmp_path / ".ros/har_ros/har/care/journal.sqlite3", simulated_home(9, today - timedelta(1))
    )
    found = [json.loads(line) for line in har("history --days 7 --json")[1].splitlines()]
    assert [it["type"] for it in found[:10]] == 3 * ["alert"] + 7 * ["day"]
    assert (found[0]["kind"], found[0]["acknowledged_by"]) == ("fall", "the night carer")
    assert (found[9]["date"], found[9]["in_view_s"]) == (today.isoformat(), None)
    assert [it["measure"] for it in found[-2:]] == ["speed_m_s", "rise_s"]
    code, table, _ = har("history")
    assert code == 0
    assert table.index("bruised hip") < table.index("Sitting") < table.index("| drink")


def test_users_text_is_no_formula_and_steers_no_terminal(har, tmp_path):
    at_ms, odd = time.time_ns() // 10**6, "=1+1\x1b[2J"
    entries = [*simulated_home(1, date.today()), EventEntry(at_ms, "1", odd, None, 0.9)]
    entries += [AlertEntry("a", "a", "fall", "1", at_ms, at_ms, 0.9, "fell", at_ms, odd, "@x,\n")]
    keep(tmp_path / "state/flat/2/care/journal.sqlite3", entries)
    which = "history --state-dir state --namespace /flat/2 --days 1"
    alert, day, _ = csv.DictReader(har(f"{which} --csv")[1].splitlines())
    assert (alert["acknowledged_by"], alert["note"]) == (r"'=1+1\x1b[2J", r"'@x,\n")
    assert (day["alerts.fall"], day["counts.eat"]) == ("1", "3")
    assert r"counts.=1+1\x1b[2J" in day
    assert "\x1b" not in har(which)[1]


def test_recordings_make_up_days_or_stand_alone(har, tmp_path):
    frames = simulate([Person(("sit_down", ("rest", 4), "stand_up", "fall_forward"))], rate_hz=10)
    write_recording(frames, tmp_path / "clip.csv")
    for name, hour in (("morning.csv", 9), ("evening.csv", 19)):
        start_ns = to_ns(datetime(2026, 6, 2, hour).timestamp())
        dated = (replace(frame, stamp_ns=frame.stamp_ns + start_ns) for frame in frames)
        write_recording(dated, tmp_path / name)
    files = "evening.csv clip.csv morning.csv --model postures"
    *alerts, day, clip, week = map(json.loads, har(f"history {files} --json")[1].splitlines())
    assert [it["time"][:16] for it in alerts[:2]] == ["2026-06-02T09:00", "2026-06-02T19:00"]
    assert (day["date"], day["alerts"], clip["file"]) == ("2026-06-02", {"fall": 2}, "clip.csv")
    assert clip["watched_s"] == pytest.approx(frames[-1].stamp_ns / 1e9, abs=0.002)
    assert 4 < clip["sitting_s"] < 10
    assert week["sitting_s"] == day["sitting_s"] == pytest.approx(2 * clip["sitting_s"], abs=0.5)

    assert har(f"history {files} --report one.html")[:2] == (0, "")
    assert har(f"recognize {files} --report other.html")[0] == 0
    assert (tmp_path / "one.html").read_text() == (tmp_path / "other.html").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("history", "there is no journal at"),
        ("history absent.sqlite3", "there is no journal at absent.sqlite3"),
        ("history bad.sqlite3", "bad.sqlite3 is damaged"),
        ("history bad.sqlite3 day.csv", "one journal"),
        ("history absent.csv", "absent.csv"),
        ("history --days 0", "1 or more"),
        ("history day.sqlite3 --report day.sqlite3 --force", "is not a report"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(har, tmp_path, line, cause):
    (tmp_path / "bad.sqlite3").write_text("no database")
    keep(tmp_path / "day.sqlite3", [])
    code, output, errors = har(line)
    assert (code, output, errors.count("\n")) == (1, "", 1)
    assert cause in errors


def test_a_long_table_is_laid_out_as_a_short_one_is(capsys):
    printed = []
    for count in (1, 100):
        print_table(["When", "What"], [["today", "お茶 [bold]"], ["", 7]] * count, "Title")
        printed.append([line.rstrip() for line in capsys.readouterr().out.splitlines()])
    assert printed[1][:6] + printed[1][-1:] == printed[0]
