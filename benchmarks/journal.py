"""What the journal costs and loses, and how fast `har history` answers. All of it is simulated.

./har python benchmarks/journal.py
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from pathlib import Path
from statistics import median

from har_ros.srv import History
from live import HEADER, cpu_s, live_messages

from har_ros.care.history.periods import midnight_ms
from har_ros.care.journal import Journal
from har_ros.care.journal.entries import DAY_MS, Entry, EventEntry, SpanEntry
from har_ros.cli.output import print_table
from har_ros.models import load_model
from har_ros.sensors.simulated import Person, simulate

sys.path.append(str(Path(__file__).parents[1] / "test"))
from homes import history_of, simulated_home
from ros_graph import Graph, Tracker, wait_until

_FORMATS = {"tables": [], "JSON": ["--json"], "CSV": ["--csv"], "page": ["--force", "--report"]}


def busy_year() -> Iterator[Entry]:
    """Each day has 1,500 activities, and the number of people changes every three minutes."""
    rng, labels = random.Random(0), (*load_model().labels, "walk", "walk", "walk")
    for ago in range(365):
        start_ms = midnight_ms(date.today(), -ago)
        for at_ms in range(start_ms, start_ms + DAY_MS, 180_000):
            people = rng.choice((0, 1, 1, 1, 2))
            yield SpanEntry(at_ms, at_ms + 180_000, people, sitting_ms=90_000 * (people == 1))
        for label in rng.choices(labels, k=1500):
            at_ms = start_ms + rng.randrange(DAY_MS)
            speed = rng.gauss(0.8, 0.1) if label == "walk" else None
            yield EventEntry(at_ms, str(2**56), label, at_ms + 5000, 0.9, speed)


def commands(folder: Path) -> Iterator[list[str]]:
    for name, entries in (
        ("A month", simulated_home(30, date.today())),
        ("A year", simulated_home(365, date.today())),
        ("A busy year", busy_year()),
    ):
        with closing(Journal(path := folder / f"{name}.sqlite3", writable=True)) as journal:
            journal.write(entries)
        times = []
        for title, options in _FORMATS.items():
            command = [
                sys.executable,
                "-m",
                "har_ros",
                "history",
                str(path),
                "--days=365",
                *options,
            ]
            command += [str(folder / "page.html")] * (title == "page")
            times.append(f"{title} {median(_seconds(command) for _ in range(3)):.2f} s")
        yield [f"{name} ({path.stat().st_size / 2**20:.1f} MB)", ", ".join(times)]


def _seconds(command: list[str]) -> float:
    """Of CPU, which other load on the machine changes least."""
    before = os.times()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def marks() -> Iterator[list[str]]:
    """Five years, each with one bad day: the third from its end."""
    years = [history_of(simulated_home(365, date(2026, 12, 31), seed)).periods for seed in range(5)]
    ordinary = [it for year in years for it in year if it is not year[-3]]
    compared = [bool(it.departures) for it in ordinary if it.departures is not None]
    yield ["Ordinary days marked", f"{sum(compared)} of {len(compared)}"]
    yield ["Bad days marked", f"{sum(bool(year[-3].departures) for year in years)} of 5"]


def node(folder: Path) -> Iterator[list[str]]:
    """One process, with one person at 30 Hz and no subscriber on `activities`."""
    scene = simulate([Person(("wave", "sit_down", "stand_up"))])
    for days in (0, 90):
        with Graph(folder) as graph:
            nodes = graph.start("pipeline", source="topic", journal_days=days)
            Tracker(graph, graph.publisher(), live_messages(scene))
            time.sleep(3)
            before_s = cpu_s(nodes)
            time.sleep(20)
            yield [f"CPU of one core, journal_days {days}", f"{(cpu_s(nodes) - before_s) / 20:.1%}"]
            if days:
                yield ["The history service", f"{1000 * _service_s(graph):.0f} ms"]
                time.sleep(random.uniform(1, 2))
                killed_s = time.time()
                nodes.kill()
                last_ms = Journal(graph.state_dir / "har/care/journal.sqlite3").last_ms() or 0
                yield ["Lost to kill -9", f"{killed_s - last_ms / 1000:.2f} s"]


def _service_s(graph: Graph) -> float:
    client, times_s = graph.node.create_client(History, "history"), []
    wait_until(client.service_is_ready)
    for _ in range(21):
        began = time.monotonic()
        assert client.call(History.Request(label="wave")).success
        times_s.append(time.monotonic() - began)
    return median(times_s)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(HEADER, [*commands(Path(scratch)), *marks(), *node(Path(scratch))])
