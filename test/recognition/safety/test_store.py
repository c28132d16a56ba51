import json
import shutil

import pytest
from watching import alerts_of, scene

from har_ros.errors import HarError
from har_ros.recognition.safety import AlertStore


@pytest.fixture(scope="module")
def alerts():
    return alerts_of(scene("fall_backward", ("rest", 3)), on_floor_after_s=2)


@pytest.fixture
def store(tmp_path, alerts):
    store = AlertStore(tmp_path / "alerts.json")
    store.save(alerts)
    return store


def damage(store, **fields):
    saved = json.loads(store.path.read_text())
    saved["alerts"][0] |= fields
    store.path.write_text(json.dumps(saved))
    return store.path.read_text()


def refuse(*_):
    raise OSError(30, "Read-only file system")


def test_it_is_private_small_and_survives_a_failed_write(store, alerts, monkeypatch):
    assert store.path.stat().st_mode & 0o077 == 0
    assert store.path.stat().st_size < 1200
    monkeypatch.setattr("os.fsync", refuse)
    with pytest.raises(HarError, match="Read-only"):
        store.save([])
    assert store.load() == (alerts, [], "")
    assert list(store.path.parent.iterdir()) == [store.path]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("person", -1),
        ("person", 2**64),
        ("position", [1]),
        ("start_ns", None),
        ("end_ns", float("inf")),
        ("confidence", "x"),
        ("height_lost_m", 1e300),
        ("detail", "\ud800"),
        ("frame_id", 5),
    ],
)
def test_an_alert_with_a_bad_field_stays_open_and_the_file_is_kept(store, alerts, field, value):
    text = damage(store, **{field: value})
    loaded = store.load()
    assert [(a.id, a.kind) for a in loaded.alerts] == [(a.id, a.kind) for a in alerts]
    assert getattr(loaded.alerts[0], field) != value
    assert f"a {field} is missing or wrong" in loaded.damage
    assert [kept.read_text() for kept in store.path.parent.glob("*.bad")] == [text]


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "5", '{"alerts": 5}', '{"alerts": [5]}', "[" * 10**5]
)
def test_a_file_that_is_no_store_is_named(store, text):
    store.path.write_text(text)
    loaded = store.load()
    assert loaded.alerts == []
    assert "cannot read all of" in loaded.damage
    assert "alerts.json" in loaded.damage


def test_a_damaged_file_is_not_replaced_until_a_copy_of_it_is_safe(store, monkeypatch):
    store.path.write_text("{")
    with monkeypatch.context() as read_only:
        read_only.setattr(shutil, "copy", refuse)
        assert "left as it is" in store.load().damage
        with pytest.raises(HarError, match="Read-only"):
            store.save([])
    store.save([])
    assert [kept.read_text() for kept in store.path.parent.glob("*.bad")] == ["{"]
    assert not store.load().damage
