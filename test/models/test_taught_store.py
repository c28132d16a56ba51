"""What a classifier comes back with, after its base model's file was touched or replaced."""

import hashlib
import os

import pytest

from har_ros.nodes.taught import TaughtModel, TaughtModelStore


@pytest.fixture
def base(tmp_path):
    (path := tmp_path / "base.npz").write_bytes(b"first")
    return path


def taught_on(folder, base):
    store = TaughtModelStore(folder, str(base))
    store.remember(lesson := TaughtModel("squat.npz", ("squat",), store.base_sha256))
    return lesson


def test_teaching_survives_the_same_file_being_copied_anew(tmp_path, base):
    lesson = taught_on(tmp_path, base)
    os.utime(base, ns=(1, 1))
    store = TaughtModelStore(tmp_path, str(base))
    assert (store.latest(), store.notice()) == (lesson, "")


def test_a_changed_file_is_used_and_what_it_lacks_is_said_until_that_is_accepted(tmp_path, base):
    taught_on(tmp_path, base)
    base.write_bytes(b"other")
    store = TaughtModelStore(tmp_path, str(base))
    assert store.latest() is None
    assert "was not taught squat; teach again, or set model to squat.npz" in store.notice()
    store.forget()
    assert store.notice() == ""


def test_an_upgrade_keeps_the_teaching_and_says_how_to_get_the_new_model(tmp_path):
    lesson = taught_on(tmp_path, "fusion")
    store = TaughtModelStore(tmp_path, "fusion")
    assert store.notice() == ""
    store.remember(lesson := lesson._replace(base_sha256="of an earlier release"))
    assert store.latest() == lesson
    assert "earlier fusion, which stays in use" in store.notice()


def test_a_note_that_goes_by_the_files_date_is_found(tmp_path, base):
    identity = f"{base.resolve()} 5 {base.stat().st_mtime_ns}"
    note = tmp_path / f"taught-on-{hashlib.sha256(identity.encode()).hexdigest()[:16]}.json"
    note.write_text('{"base": "base.npz", "model": "squat.npz", "labels": ["squat"]}')
    assert TaughtModelStore(tmp_path, str(base)).latest() == TaughtModel("squat.npz", ("squat",))
