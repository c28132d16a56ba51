import resource
import sqlite3
import stat
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest
from waiting import wait_until

from har_ros.care.journal import Collector, Journal, JournalWriter, writer
from har_ros.care.journal.entries import DAY_MS, AlertEntry, EventEntry, SpanEntry
from har_ros.errors import HarError
from har_ros.recognition import Activity, Event
from har_ros.recognition.safety import Alert
from har_ros.skeleton import to_ns

#: On a quarter of an hour.
T0_S = 1_800_000_000
T0_MS = 1000 * T0_S
EVER = (0, 2**62)
HERE = (0.0, 0.0, 0.0)
FALL = Alert("a1", "fall", 2**64 - 1, 0.9, to_ns(T0_S), to_ns(T0_S + 1), 0, "map", HERE, "fell")


def someone(posture, label="idle"):
    return Activity(1, label, 0.9, 0, posture, HERE)


def watch(collector, start_s, end_s, *people):
    for fifth in range(5 * start_s, 5 * end_s + 1):
        collector.see(T0_S * 10**9 + fifth * 2 * 10**8, people)


def act(collector, label, start_s, end_s, **measures):
    started = Event(1, label, 0.9, to_ns(T0_S + start_s), None, 0, HERE)
    collector.event(started)
    collector.event(replace(started, end_ns=to_ns(T0_S + end_s), **measures))


@pytest.fixture
def journal():
    with closing(Journal()) as journal:
        yield journal


@pytest.fixture
def collector(journal):
    return Collector(lambda entry: journal.write([entry]))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state?#%" / "journal.sqlite3"


def drink(ago_ms=0):
    return EventEntry(time.time_ns() // 10**6 - ago_ms, "1", "drink", None, 0.9)


def drinks(journal):
    return journal.occurrences("drink", 0).times


def test_time_is_kept_by_posture_and_a_gap_is_not_watched(journal, collector):
    watch(collector, -10, 20, someone("sitting"))
    watch(collector, 20, 25, someone("standing", "walk"))
    watch(collector, 25, 27, someone("sitting", "walk"))
    watch(collector, 100, 110)
    watch(collector, 110, 114, someone("lying"), someone("standing"), someone("standing"))
    assert journal.spans(*EVER) == [
        SpanEntry(T0_MS - 10_000, T0_MS, 1, sitting_ms=10_000),
        SpanEntry(T0_MS, T0_MS + 27_000, 1, walking_ms=5000, sitting_ms=22_000),
        SpanEntry(T0_MS + 100_000, T0_MS + 110_000, 0),
        SpanEntry(T0_MS + 110_000, T0_MS + 114_000, 2),
    ]
    assert journal.occurrences("drink", T0_MS + 21_000) == (None, 0, 20_000, 10_000, 4000)


def test_time_that_comes_twice_counts_once(journal, collector):
    watch(collector, 0, 60, someone("sitting"))
    watch(collector, 40, 100, someone("lying"))
    times_ms = journal.times_ms(*EVER)
    assert [times_ms[it] for it in ("watched", "sitting", "lying")] == [100_000, 40_000, 60_000]


def test_what_is_done_with_several_in_view_is_kept_apart(journal, collector):
    watch(collector, 0, 10, someone("standing"))
    watch(collector, 10, 20, someone("standing"), someone("standing"))
    act(collector, "walk", 2, 11, speed_m_s=0.7)
    act(collector, "walk", 12, 18, speed_m_s=1.4)
    assert journal.counts(*EVER) == [("walk", 2, 1)]
    assert journal.measures(*EVER) == [(0.7, None)]
    assert journal.occurrences("walk", 0)[:2] == (T0_MS + 12_000, 2)
    assert journal.occurrences("walk", T0_MS + 5000, alone=True)[:2] == (T0_MS + 2000, 0)


def test_an_alert_keeps_its_acknowledgement_however_often_it_comes(journal, collector):
    collector.alert(FALL)
    collector.alert(FALL, to_ns(T0_S + 60), "O'Brien", "'); DROP TABLE alerts; --")
    collector.alert(FALL)
    answer = T0_MS + 60_000, "O'Brien", "'); DROP TABLE alerts; --"
    assert journal.alerts(*EVER) == [
        AlertEntry("a1", "a1", "fall", str(2**64 - 1), T0_MS, T0_MS + 1000, 0.9, "fell", *answer)
    ]
    assert journal.occurrences("fall", T0_MS)[:2] == (T0_MS + 1000, 1)


def test_a_sensor_with_a_wrong_clock_is_dated_by_the_machines(journal):
    now_ns = to_ns(T0_S)
    collector = Collector(lambda entry: journal.write([entry]), lambda: now_ns)
    for stamp_s in (5, 6, 7):
        collector.see(to_ns(stamp_s), [])
    started = Event(1, "drink", 0.9, to_ns(6), None, 0, HERE)
    collector.event(started)
    collector.alert(replace(FALL, start_ns=to_ns(6), end_ns=to_ns(7)))
    now_ns += to_ns(3600)
    collector.see(to_ns(8), [])
    collector.event(replace(started, end_ns=to_ns(8)))
    assert journal.spans(*EVER) == [SpanEntry(T0_MS, T0_MS + 2000, 0)]
    assert journal.events(*EVER) == [EventEntry(T0_MS + 1000, "1", "drink", T0_MS + 3000, 0.9)]
    assert journal.alerts(*EVER)[0].at_ms == T0_MS + 2000


def test_the_files_are_private_and_can_be_read_while_they_are_written(path):
    with closing(JournalWriter(path, 90)) as keeping:
        keeping.keep(drink())
        assert keeping.ask(drinks).result() == 1
        assert drinks(Journal(path)) == 1
        assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}
        assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700


def test_old_entries_are_erased_from_the_file(path):
    with closing(Journal(path, writable=True)) as old:
        old.write([drink(29 * DAY_MS), drink(31 * DAY_MS)._replace(label="long ago")])
    JournalWriter(path, 30).close(wait_s=60)
    assert Journal(path).counts(*EVER) == [("drink", 1, 0)]
    assert not any(b"long ago" in file.read_bytes() for file in path.parent.iterdir())


@pytest.mark.parametrize("jump_days", [365, 3650, -3650])
def test_a_wrong_clock_erases_no_more_than_a_right_one(path, monkeypatch, jump_days):
    with closing(Journal(path, writable=True)) as old:
        old.write([EventEntry(T0_MS - day * DAY_MS, "1", "drink", None, 0.9) for day in range(25)])
    for day in range(1, 8):
        now_ns = (T0_MS + (jump_days + day) * DAY_MS) * 10**6
        monkeypatch.setattr(time, "time_ns", lambda now_ns=now_ns: now_ns)
        with closing(JournalWriter(path, 30)) as restarted:
            restarted.keep(drink())
            assert restarted.ask(drinks).result() >= min(25 + day, 30)


def test_what_was_entered_under_a_clock_that_was_ahead_is_not_the_latest(journal, collector):
    for start_s in (0, 10**8):
        watch(collector, start_s, start_s + 10, someone("standing"))
        act(collector, "drink", start_s + 2, start_s + 5)
    assert journal.occurrences("drink", 0, T0_MS + DAY_MS) == (T0_MS + 2000, 1, 10_000, 10_000, 0)


def test_a_killed_process_leaves_what_it_kept(path):
    script = f"""
import time, pathlib
from har_ros.care.journal import JournalWriter, entries
JournalWriter(pathlib.Path({str(path)!r}), 90).keep(entries.{drink()!r})
time.sleep(600)"""

    def written():
        try:
            return drinks(Journal(path))
        except HarError:
            return 0

    with subprocess.Popen([sys.executable, "-c", script]) as child:
        try:
            wait_until(written)
        finally:
            child.kill()
    assert drinks(Journal(path, writable=True)) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"no database",
        lambda whole: whole[:5000],
        lambda whole: whole[:-3000].ljust(len(whole)),
    ],
    ids=["replaced", "cut short", "overwritten"],
)
def test_a_damaged_file_is_kept_and_reported_and_a_new_one_begun(path, damage):
    with closing(Journal(path, writable=True)) as old:
        old.write(map(drink, range(0, 5_000_000, 10_000)))
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(HarError, match="is damaged"):
        Journal(path).events(*EVER)
    with closing(JournalWriter(path, 90)) as keeping:
        keeping.keep(drink())
        wait_until(lambda: not keeping.ask(drinks).exception())
        (kept,) = path.parent.glob("*.bad")
        assert kept.read_bytes() == damaged
        assert kept.name in keeping.damage
        assert keeping.ask(drinks).result() == 1


def test_a_journal_of_a_later_version_is_left_alone(path):
    Journal(path, writable=True).close()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    with closing(JournalWriter(path, 90)) as keeping:
        keeping.keep(drink())
        assert "upgrade har_ros" in str(keeping.ask(drinks).exception())
    assert path.read_bytes() == before


def test_a_disk_that_takes_nothing_is_reported_and_then_caught_up_with(path):
    with closing(JournalWriter(path, 90)) as keeping:
        keeping.keep(drink(1000))
        assert keeping.ask(drinks).result() == 1
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
        try:
            keeping.keep(drink())
            refusal, error = keeping.ask(drinks).exception(), keeping.error
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert str(refusal) == error
        assert str(path) in error
        assert (keeping.ask(drinks).result(), keeping.error, keeping.damage) == (2, "", "")


def test_a_hung_disk_holds_no_caller_up_and_fills_no_memory(path, monkeypatch):
    monkeypatch.setattr(writer, "MOST_WAITING", 10)
    hung, freed = threading.Event(), threading.Event()
    with closing(JournalWriter(path, 90)) as keeping:
        keeping.ask(lambda _: hung.set() or freed.wait())
        hung.wait()
        for ago_s in range(15):
            keeping.keep(drink(10_000 * ago_s))
        with monkeypatch.context() as patch:
            patch.setattr(writer, "_HUNG_S", 0)
            answers = [keeping.ask(drinks) for _ in range(100)]
        assert "does not answer" in str(answers[-1].exception())
        freed.set()
        assert (answers[0].result(), keeping.lost) == (10, 5)


def test_deleting_the_file_begins_a_new_journal(path):
    with closing(JournalWriter(path, 90)) as keeping:
        keeping.keep(drink(1000))
        keeping.ask(drinks).result()
        path.unlink()
        keeping.keep(drink()._replace(label="eat"))
        keeping.ask(drinks).result()
        assert Journal(path).counts(*EVER) == [("eat", 1, 0)]
