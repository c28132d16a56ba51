"""Video files as phones and cameras save them, and as they get damaged."""

import shutil
import zipfile
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from videos import assert_quarters, av, greys, number_of, quarters, write_video

from har_ros.errors import RecordingError
from har_ros.recordings import ReadOptions, open_recording, open_recordings, write_recording
from har_ros.recordings.video import finding, picture_at
from har_ros.skeleton import Frame

MS = 1_000_000


def stamps_ms(path, **options):
    return [f.stamp_ns / MS for f in open_recording(path, ReadOptions(**options)).frames()]


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("A.MOV", "libx265", "yuv420p10le"),
        ("a.mkv", "libx265", "yuv420p"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj422p"),
        ("a.avi", "libx264", "yuv420p"),
        ("a.ts", "libx264", "yuv420p"),
    ],
)
def test_pictures_come_in_order_in_their_colours_and_timed_from_the_first(
    tmp_path, finder, name, codec, pixels
):
    path = write_video(tmp_path / name, [quarters(), *greys(12)], codec, pixels)
    assert stamps_ms(path) == [40 * number for number in range(13)]
    assert_quarters(finder.pictures[0].rgb)
    assert [number_of(picture.rgb) for picture in finder.pictures[1:]] == list(range(12))
    assert number_of(picture_at(path, 210 * MS).rgb) == 4


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turned_video_is_upright(tmp_path, degrees, mirrored):
    stored = np.rot90(quarters()[:, :: -1 if mirrored else 1], -degrees // 90)

    def turn(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    assert_quarters(picture_at(write_video(tmp_path / "a.mp4", [stored], prepare=turn), 0).rgb)


def test_pixels_become_square_and_a_large_picture_is_reduced(tmp_path):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    narrow = write_video(tmp_path / "narrow.mp4", [quarters(32)], prepare=stretch)
    assert_quarters(picture_at(narrow, 0).rgb)
    wide = write_video(tmp_path / "wide.mp4", [quarters(3840, 64)])
    assert_quarters(picture_at(wide, 0).rgb, 1920, 32)


def test_a_variable_rate_keeps_its_times_and_any_time_has_a_picture(tmp_path, finder):
    times_ms = np.cumsum([0, *[17, 33, 100] * 13]).tolist()

    def short_groups(stream):
        stream.codec_context.gop_size = 7

    path = write_video(tmp_path / "a.mp4", greys(40), times_ms=times_ms, prepare=short_groups)
    assert stamps_ms(path) == times_ms
    for number, time_ms in enumerate(times_ms):
        assert number_of(picture_at(path, time_ms * MS).rgb) == number
        assert number_of(picture_at(path, time_ms * MS - MS).rgb) == max(number - 1, 0)
    assert number_of(picture_at(path, 10**12).rgb) == 39


def test_a_video_without_times_needs_its_rate(tmp_path, finder):
    path = write_video(tmp_path / "pi.h264", greys(3))
    with pytest.raises(RecordingError, match="--fps"):
        stamps_ms(path)
    assert stamps_ms(path, fps=10) == [0, 100, 200]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})],
)
def test_a_video_that_is_cut_short_is_refused_before_any_work(tmp_path, finder, name, options):
    noise = np.random.default_rng(0).integers(0, 255, (20, 48, 64, 3), np.uint8)
    path = write_video(tmp_path / name, noise, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(RecordingError, match=rf"{name}.* cut short"):
        stamps_ms(path)
    assert not finder.pictures
    if options or name != "a.mp4":  # whose index was at its end
        assert 5 < len(stamps_ms(path, check=False)) < 20


def test_what_a_phone_appends_to_a_video_is_no_damage(tmp_path, finder):
    path = write_video(tmp_path / "a.mp4", greys(3))
    path.write_bytes(path.read_bytes() + b"trailer of the phone's own")
    assert len(stamps_ms(path)) == 3


def test_what_is_no_usable_video_is_refused_for_its_cause(tmp_path, finder):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "page.mp4").write_text("<html>Sign in to download</html>")
    write_video(tmp_path / "clip.mp4", greys(3))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    write_video(tmp_path / "wide.mp4", [quarters(4100, 16)])
    write_video(tmp_path / "8k.avi", [np.zeros((4320, 7680, 3), np.uint8)], "mjpeg", "yuvj420p")
    with av.open(str(tmp_path / "sound.mp4"), "w") as output:
        stream, silence = output.add_stream("aac", 8000), np.zeros((1, 1024), np.float32)
        frame = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
        frame.sample_rate = 8000
        output.mux([*stream.encode(frame), *stream.encode()])
    for name, cause in {
        "empty.mp4": "an empty file",
        "page.mp4": "not a video",
        "list.mp4": "not a video",
        "sound.mp4": "no pictures",
        "wide.mp4": "4100×16 are over the limit of 4096",
        "8k.avi": "7680×4320 are over the limit",
    }.items():
        with pytest.raises(RecordingError, match=f"{name}.*{cause}"):
            stamps_ms(tmp_path / name)
    assert not finder.pictures


def test_videos_are_found_in_folders_and_zips_but_not_beside_their_skeletons(tmp_path, finder):
    (folder := tmp_path / "home").mkdir()
    video = write_video(folder / "hall.mp4", greys(3))
    for name in ("bath.MOV", "kitchen.mp4"):
        shutil.copy(video, folder / name)
    write_recording([Frame(0)], folder / "kitchen.mcap")
    names = [each.name.rpartition("/")[2] for each in open_recordings(folder)]
    assert names == ["bath.MOV", "hall.mp4", "kitchen.mcap"]
    with zipfile.ZipFile(tmp_path / "home.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(video, "day/hall.mp4")
    assert stamps_ms(tmp_path / "home.zip") == stamps_ms(video.rename(folder / "x")) == [0, 40, 80]


def test_the_network_sees_each_picture_once(tmp_path, finder, monkeypatch):
    recording = open_recording(write_video(tmp_path / "a.mp4", greys(10)))
    assert len(list(islice(recording.frames(), 4))) == 4
    assert len(list(recording.frames())) == len(list(recording.frames())) == 10
    assert len(finder.pictures) == 10

    monkeypatch.setattr(finding, "_MOST_KEPT_FRAMES", 5)
    long = open_recording(tmp_path / "a.mp4")
    assert len(list(long.frames())) == len(list(long.frames())) == 10
    assert len(finder.pictures) == 30


def test_a_second_pass_fails_as_the_first_did(tmp_path):
    (tmp_path / "a.mp4").touch()
    recording = open_recording(tmp_path / "a.mp4")
    for _ in range(2):
        with pytest.raises(RecordingError, match="empty"):
            list(recording.frames())
