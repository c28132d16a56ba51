"""Falls, gestures, empty rooms and CPU on real video, with no lens or mounting given."""

import io
import json
import re
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from bench import Bench
from peers import python_with
from PIL import Image

from har_ros.evaluation.findings import ResultTable
from har_ros.models import load_model
from har_ros.recognition import Event
from har_ros.recognition.pipeline import run_pipeline
from har_ros.recordings import ReadOptions
from har_ros.recordings.video import find_frame, open_finder, read_video
from har_ros.skeleton import NS_PER_S, Frame, Joint
from har_ros.vision import Lens, Picture

MEDIAPIPE_VERSION = "0.10.21"
_WORKER = Path(__file__).with_name("mediapipe_worker.py")
_STEP_NS = NS_PER_S // 30
#: Long enough for the search of a still room to go through all its regions.
_PHOTOGRAPH_S = 2
_CPU_CLIPS = ("fall/ur-fall-03", "fall/ur-fall-11", "no-fall/ur-adl-07", "no-fall/ur-adl-35")
_model = cache(load_model)

File = zipfile.Path


def video_accuracy(bench: Bench) -> ResultTable:
    root = zipfile.Path(bench.data / "video.zip", "video/")
    step = 4 if bench.quick else 1

    def halves(files: Iterable[File], test: Callable[[File], bool]) -> list[str]:
        split: tuple[list[File], list[File]] = [], []
        for index, file in enumerate(sorted(files, key=str)):
            split[_is_kept_apart(file, index)].append(file)
        return [f"{sum(map(test, half[::step]))}/{len(half[::step])}" for half in split]

    gestures = [clip for label in (root / "gestures").iterdir() for clip in label.iterdir()]
    falls = [
        result for result in _results(_frames(root / "people/one-by-one.mp4")) if result == "fall"
    ]
    rows: list[Sequence[object]] = [
        ["Falls found", *halves((root / "falls/fall").iterdir(), _raises_fall)],
        [
            "Daily clips that raise `fall`",
            *halves((root / "falls/no-fall").iterdir(), _raises_fall),
        ],
        ["Waves, claps and throws, exactly right", *halves(gestures, _is_exactly_right)],
        [
            "Photographs of rooms with a skeleton",
            *halves((root / "nobody/rooms").iterdir(), _shows),
        ],
        [
            "Events and alerts in `kitchen.mp4`",
            len(_results(_frames(root / "nobody/kitchen.mp4"))),
            "",
        ],
        ["Falls in `one-by-one.mp4`", len(falls), ""],
        *_rgbd_rows(root / "rgbd"),
    ]
    return ResultTable("Video", ["Measure", "Settings chosen on", "Kept apart"], rows)


def video_speed(bench: Bench) -> ResultTable:
    from har_ros.recordings.video.decoding import open_video

    root = zipfile.Path(bench.data / "video.zip", "video/")
    rows = []
    for name in _CPU_CLIPS[: 1 if bench.quick else None]:
        with open_video(root / f"falls/{name}.mp4", ReadOptions()) as video:
            clip = [picture.rgb for picture in video.pictures()]
        rows.append(_speed_row(name.split("/")[1], clip))
    room = np.asarray(_image(min((root / "nobody/rooms").iterdir(), key=str)).resize((640, 480)))
    noise = np.random.default_rng(0).normal(0, 2, (16, *room.shape))
    noisy = list((room + noise).clip(0, 255).astype(np.uint8))
    rows.append(_speed_row("An empty, still room", noisy * 28))
    header = ["Pictures at 30 Hz", "Ours", "MediaPipe", "Ratio", "Our 99th percentile, ms"]
    return ResultTable("Share of a core to find skeletons, without decoding", header, rows)


def _is_kept_apart(file: File, index: int) -> bool:
    if number := re.fullmatch(r"ur-\w+-(\d+)\.mp4", file.name):
        return int(number[1]) % 4 == 3
    if subject := re.search(r"-s(\d)-", file.name):
        return subject[1] not in "15"
    return index % 2 == 1


def _frames(file: File) -> Iterator[Frame]:
    return read_video(file, ReadOptions())


def _results(frames: Iterable[Frame]) -> list[str]:
    """The label of each finished event, and the kind of each alert."""
    return [
        result.label if isinstance(result, Event) else result.kind
        for result in run_pipeline(frames, _model())
        if not isinstance(result, Event) or result.end_ns is not None
    ]


def _raises_fall(file: File) -> bool:
    return "fall" in _results(_frames(file))


def _is_exactly_right(file: File) -> bool:
    return _results(_frames(file)) == [Path(str(file)).parent.name]


def _image(file: File) -> Image.Image:
    return Image.open(io.BytesIO(file.read_bytes()))


def _shows(photograph: File) -> bool:
    finder, rgb = open_finder(None), np.asarray(_image(photograph).convert("RGB"))
    stamps_ns = range(0, _PHOTOGRAPH_S * NS_PER_S, NS_PER_S // 8)
    return any(find_frame(finder, Picture(rgb, stamp_ns)).ids for stamp_ns in stamps_ns)


def _rgbd_rows(folder: File) -> list[list[str]]:
    matrix = json.loads((folder / "cam_params_realsense.json").read_text())["intrinsic_matrix"]
    lens = Lens(*(matrix[index] for index in (0, 4, 6, 7)))
    finder, without_depth = open_finder(None), open_finder(None)
    frames, errors = [], []
    for index, file in enumerate(sorted((folder / "color").iterdir(), key=str)):
        rgb, stamp_ns = np.asarray(_image(file)), 3 * index * _STEP_NS
        depth_m = np.asarray(_image(folder / "depth" / file.name.replace("jpg", "png"))) / 1000
        frames.append(finder.find(Picture(rgb, stamp_ns, depth_m, lens)))
        guessed = without_depth.find(Picture(rgb, stamp_ns, None, lens))
        if guessed.ids == frames[-1].ids == (1, 2):
            guess_m, true_m = (f.bodies.positions[:, Joint.TORSO, 0] for f in (guessed, frames[-1]))
            errors.append(guess_m / true_m - 1)
    both = sum(frame.ids == (1, 2) for frame in frames)
    range_errors = ", ".join(f"{error:+.0%}" for error in np.median(errors, 0))
    return [
        ["Frames of `rgbd/` with both people, under steady ids", f"{both}/{len(frames)}", ""],
        ["Their range without depth, against that with it", range_errors, ""],
    ]


def _speed_row(name: str, clip: Sequence[np.ndarray]) -> list[str]:
    finder, times_s = open_finder(None), []
    for index, rgb in enumerate(clip):
        began = time.process_time()
        finder.find(Picture(rgb, index * _STEP_NS))
        times_s.append(time.process_time() - began)
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "pictures.npy"), np.array(clip))
        command = [str(python_with("mediapipe", MEDIAPIPE_VERSION)), "-I", str(_WORKER), str(path)]
        theirs_s = float(subprocess.run(command, capture_output=True, check=True).stdout)
    ours_s, span_s = sum(times_s), len(clip) * _STEP_NS / NS_PER_S
    shares = (f"{used_s / span_s:.1%}" for used_s in (ours_s, theirs_s))
    return [name, *shares, f"{ours_s / theirs_s:.2f}", f"{1000 * np.percentile(times_s, 99):.0f}"]
