import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from acted import fitted

from har_ros.errors import HarError, ModelError
from har_ros.models import SHIPPED_MODELS, file, load_model, save_model


@pytest.fixture
def path(tmp_path):
    save_model(fitted().model_, tmp_path / "model.npz")
    return tmp_path / "model.npz"


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def with_header(path, **values):
    rewrite(path, "model.json", lambda text: json.dumps(json.loads(text) | values))


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def test_a_missing_file_names_the_shipped_models(tmp_path):
    with pytest.raises(ModelError, match=r"no model file at .*fusion or postures"):
        load_model(tmp_path / "absent.npz")


@pytest.mark.parametrize("content", [b"", b"time,head_x\n", pickle.dumps({"a": 1})])
def test_another_kind_of_file_is_no_model(path, content):
    path.write_bytes(content)
    with pytest.raises(ModelError, match="is not a har model file"):
        load_model(path)


def test_someone_elses_arrays_are_no_model(path):
    np.savez(path, weights=np.zeros(3))
    with pytest.raises(ModelError, match="is not a har model file"):
        load_model(path)


def test_a_truncated_file_is_refused(path):
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ModelError, match="truncated or damaged"):
        load_model(path)


def test_a_flipped_byte_is_refused_or_changes_nothing(path):
    whole, expected = path.read_bytes(), fitted().model_.arrays
    random = np.random.default_rng(0)
    refused = 0
    for place in [*random.integers(len(whole), size=15), *-random.integers(1, 900, size=25)]:
        damaged = bytearray(whole)
        damaged[place] ^= 0x5A
        path.write_bytes(damaged)
        try:
            arrays = load_model(path).arrays
        except ModelError:
            refused += 1
        else:
            assert all(np.array_equal(arrays[name], expected[name]) for name in expected)
    assert refused >= 15


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"format_version": 2, "written_by": "9.1"}, r"newer format version 2.*har_ros 9\.1"),
        ({"feature_version": 2}, "newer feature version 2"),
        ({"method": "oracle"}, "uses the method 'oracle'"),
        ({"labels": ["a", "a", "b"]}, "damaged: its labels"),
        ({"labels": ["a", "b"]}, "damaged"),
        ({"window_s": 1e9}, "damaged: its window"),
        ({"joints": ["tail"]}, "damaged: it names joints"),
        ({"settings": {}}, "damaged"),
    ],
)
def test_a_header_that_does_not_fit_is_refused_by_name(path, values, message):
    with_header(path, **values)
    with pytest.raises(ModelError, match=message):
        load_model(path)


@pytest.mark.parametrize("array", [np.zeros(3), np.array([print], object), np.full(9, np.nan)])
def test_a_wrong_or_pickled_array_is_refused(path, array):
    rewrite(path, "centre.npy", lambda _: npy(array))
    with pytest.raises(ModelError, match="damaged"):
        load_model(path)


def test_a_file_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(file, "MAX_MODEL_BYTES", path.stat().st_size + 1)
    with pytest.raises(ModelError, match="too large for a model"):
        load_model(path)


def test_an_interrupted_save_leaves_the_old_model_whole(path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    before = path.read_bytes()
    monkeypatch.setattr(np, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_model(fitted().model_, path, overwrite=True)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_file_is_not_replaced_unasked(path):
    with pytest.raises(HarError, match="already exists"):
        save_model(fitted().model_, path)


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_the_shipped_models_are_small_and_have_the_promised_labels(name):
    promised = "walk sit_down stand_up pick_up wave clap throw drink phone_call"
    model = load_model(name)
    assert model.method == name
    assert set(promised.split()) <= set(model.labels)
    assert all(entry["terms"] for entry in model.card["data"].values())
    assert (file.SHIPPED_FOLDER / f"{name}.npz").stat().st_size < 5_000_000
