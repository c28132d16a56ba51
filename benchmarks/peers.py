"""aeon's MiniRocket and MultiRocket, on our splits and scored by our metrics.

A peer trains with mirrored copies and without, and tries each smoothing on streams. Its best
result on the test data counts.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from har_ros.evaluation.metrics import Answer, ClipScores
from har_ros.evaluation.protocols import Fold
from har_ros.evaluation.streams import Played, StreamScores
from har_ros.files import atomic_path
from har_ros.models.shared.examples import labelled_clips
from har_ros.models.shared.sides import mirror_labels
from har_ros.recognition.records import Event
from har_ros.skeleton import CORE_COUNT, Floats, Integers, Joint, Motion, mid_hip, to_ns

PEERS = ("MiniRocket", "MultiRocket")
AEON_VERSION = "1.6.0"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "har_ros" / "peers"
_WORKER = Path(__file__).with_name("peer_worker.py")
_ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_STEPS = 32
_WINDOWS_NS = (to_ns(1.2), to_ns(2.5))
LAG_NS = to_ns(0.5)
_PERIOD_NS = to_ns(0.2)
VOTES = range(1, 26)

#: Series and their labels.
_Examples = list[tuple[Floats, str]]


def clip_scores(peer: str, folds: Sequence[Fold]) -> list[ClipScores]:
    """The peer's scores on each of the folds, which split the same motions."""
    tries = [
        [ClipScores([a for _, a in fold]) for fold in _answers(peer, folds, _clips, mirror)]
        for mirror in (False, True)
    ]
    return max(tries, key=lambda scores: fmean(each.accuracy for each in scores))


def stream_scores(peer: str, fold: Fold) -> tuple[StreamScores, str]:
    """The peer five times a second, with a background class; and the set-up that did best."""
    tries = []
    for mirror in (False, True):
        (answers,) = _answers(peer, [fold], _windows, mirror)
        labels = {motion: [a.label for m, a in answers if m is motion] for motion in fold.test}
        for votes in VOTES:
            scores = StreamScores([played(m, labels[m], votes) for m in fold.test])
            tries.append((scores, f"{votes} votes{', mirrored copies' * mirror}"))
    return max(tries, key=lambda found: found[0].event_f1)


def live_labels(examples: _Examples, motions: Sequence[Motion]) -> dict[Motion, list[str]]:
    """What MiniRocket says at each decision about the motions, once it has learned the examples."""
    tested = [(motion, example) for motion in motions for example in _windows(motion)]
    rows = [*examples, *(example for _, example in tested)]
    trains = np.arange(len(rows))[None] < len(examples)
    (labels,) = _cached(
        peer="MiniRocket on many",
        series=np.stack([series for series, _ in rows]),
        labels=np.array([label for _, label in rows]),
        trains=trains,
        tests=~trains,
    )
    answers: dict[Motion, list[str]] = {motion: [] for motion in motions}
    for (motion, _), label in zip(tested, labels, strict=True):
        answers[motion].append(label)
    return answers


@contextmanager
def minirocket_timer(clips: Sequence[Motion]) -> Iterator[Callable[[int], float]]:
    """A function that times MiniRocket's arithmetic for so many people, when it is called."""
    series = np.stack([window(clip, int(clip.stamps_ns[-1])) for clip in clips])
    with _worker(series=series, labels=np.array([clip.label for clip in clips])) as worker:

        def seconds(people: int) -> float:
            assert worker.stdin and worker.stdout
            print(people, file=worker.stdin, flush=True)
            return float(worker.stdout.readline())

        yield seconds


def window(motion: Motion, end_ns: int) -> Floats:
    """What a peer reads for one live decision."""
    return np.concatenate([_series(motion, end_ns - ns, end_ns) for ns in _WINDOWS_NS])


def _clips(motion: Motion) -> _Examples:
    return [(_series(c, *c.stamps_ns[[0, -1]]), c.spans[0].label) for c in motion.clips()]


def _windows(motion: Motion) -> _Examples:
    ends_ns = _decision_stamps(motion).tolist()
    return [(window(motion, end), _label_at(motion, end - LAG_NS)) for end in ends_ns]


def _answers(
    peer: str, folds: Sequence[Fold], examples: Callable[[Motion], _Examples], mirror: bool
) -> Iterator[list[tuple[Motion, Answer]]]:
    """For each fold, what the peer says of each example of its test motions."""
    motions = folds[0].train + folds[0].test
    rows = [(motion, False, *example) for motion in motions for example in examples(motion)]
    if mirror:
        twins = mirror_labels(labelled_clips(folds[0].train))
        rows += [
            (motion, True, series, twin)
            for motion in motions
            for series, label in examples(motion.mirrored())
            if (twin := twins.get(label, label)) is not None
        ]
    given = _cached(
        peer=peer,
        series=np.stack([row[2] for row in rows]),
        labels=np.array([row[3] for row in rows]),
        trains=np.array([[motion in fold.train for motion, *_ in rows] for fold in folds]),
        tests=np.array([[m in fold.test and not copy for m, copy, *_ in rows] for fold in folds]),
    )
    for fold, labels in zip(folds, given, strict=True):
        tested = [(m, label) for m, copy, _, label in rows if m in fold.test and not copy]
        yield [(m, Answer(truth, label)) for (m, truth), label in zip(tested, labels, strict=True)]


def _series(motion: Motion, start_ns: int, end_ns: int) -> Floats:
    """`(48, 32)`: the core joints about the hips, and the hips' path, in lengths of the torso."""
    rows = motion.rows_between(start_ns, end_ns)
    joints = motion.bodies.positions[rows, :CORE_COUNT]
    hips = mid_hip(joints)[:, None]
    torso = np.nanmedian(np.linalg.norm(joints[:, Joint.NECK] - hips[:, 0], axis=-1))
    channels = np.nan_to_num(np.concatenate([joints - hips, hips - hips[0]], 1) / torso)
    times = motion.stamps_ns[rows] - start_ns
    places = np.interp(np.linspace(0, end_ns - start_ns, _STEPS), times, np.arange(len(times)))
    before, flat = places.astype(int), channels.reshape(len(times), -1)
    after, share = np.minimum(before + 1, len(times) - 1), (places - before)[:, None]
    return np.ascontiguousarray((flat[before] * (1 - share) + flat[after] * share).T, np.float32)


def _decision_stamps(motion: Motion) -> Integers:
    """The first frame in each period, once a short window has filled."""
    _, firsts = np.unique(motion.stamps_ns // _PERIOD_NS, return_index=True)
    stamps_ns = motion.stamps_ns[firsts]
    return stamps_ns[stamps_ns >= motion.stamps_ns[0] + LAG_NS]


def _label_at(motion: Motion, stamp_ns: int) -> str:
    return next((s.label for s in motion.spans if s.start_ns <= stamp_ns <= s.end_ns), "")


def played(motion: Motion, labels: list[str], votes: int) -> Played:
    """Each run of one label is an event."""
    stamps_ns = _decision_stamps(motion).tolist()
    recent = (labels[max(0, index + 1 - votes) : index + 1] for index in range(len(labels)))
    voted = [Counter(ballots).most_common(1)[0][0] for ballots in recent]
    lag_ns = LAG_NS + votes // 2 * _PERIOD_NS
    result = Played(motion, [], [])
    for label, run in groupby(zip(voted, stamps_ns, strict=True), lambda pair: pair[0]):
        times = [stamp_ns for _, stamp_ns in run]
        result.shown.append((times[0], label))
        if label:
            start_ns, end_ns = times[0] - _PERIOD_NS // 2, times[-1] + _PERIOD_NS // 2
            result.events.append(
                Event(1, label, 1.0, start_ns - lag_ns, end_ns - lag_ns, times[0], (0, 0, 0))
            )
    return result


def _cached(**job: Any) -> Any:
    """The peers are seeded, so their answers to the same input are kept."""
    digest = hashlib.sha256(AEON_VERSION.encode() + _WORKER.read_bytes())
    for value in job.values():
        digest.update(np.asarray(value).tobytes())
    path = CACHE / f"{digest.hexdigest()[:24]}.json"
    if not path.exists():
        with _worker(**job) as worker:
            result = json.loads(worker.communicate()[0])
        with atomic_path(path, overwrite=True) as scratch:
            scratch.write_text(json.dumps(result))
    return json.loads(path.read_text())


@contextmanager
def _worker(**job: Any) -> Iterator["subprocess.Popen[str]"]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.npz")
        np.savez(path, **job)
        command, pipe = (
            [str(python_with("aeon", AEON_VERSION)), "-I", str(_WORKER), str(path)],
            subprocess.PIPE,
        )
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=_ONE_THREAD) as run:
            yield run


def python_with(package: str, version: str) -> Path:
    """The interpreter of a peer's own environment, which is made on first use."""
    folder = CACHE / f"{package}-{version}"
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        print(f"Installing {package} {version} in {folder}", file=sys.stderr)
        subprocess.check_call([sys.executable, "-I", "-m", "venv", "--clear", folder])
        install = [str(python), "-I", "-m", "pip", "install", "--quiet", f"{package}=={version}"]
        subprocess.check_call(install, stdout=sys.stderr)
        ready.touch()
    return python
