import json
from statistics import fmean

import pytest
from PIL import Image

from har_ros.cli import reproduce
from har_ros.cli.main import main
from har_ros.evaluation import protocols
from har_ros.evaluation.papers import joint_words, posture_words
from har_ros.evaluation.papers.rooms import ROOMS
from har_ros.evaluation.papers.scoring import TableCell, score_folds
from har_ros.evaluation.papers.tables import EXPERIMENTS
from har_ros.recordings.datasets import load_dataset

# The floors below lie a few clips under what is measured, to allow for other library versions.


def test_the_joint_bags_keep_their_accuracy_on_new_people(data):
    motions = load_dataset("msr-action3d", data)
    accuracies = [
        score_folds("joints", joint_words.CROSS_SUBJECT, protocols.odd_subjects(clips)).accuracy
        for clips in (joint_words.subset(motions, name) for name in joint_words.SUBSETS)
    ]
    assert fmean(accuracies) > 0.82


def test_the_posture_bag_keeps_its_accuracy_on_new_people(data):
    clips = posture_words.thirds(
        posture_words.with_derived_orientations(load_dataset("cad60", data))
    )
    scores = score_folds("postures", posture_words.CAD60, protocols.per_room(clips, ROOMS))
    assert scores.accuracy > 0.88


@pytest.fixture
def only_kimore(data, tmp_path):
    (tmp_path / "kimore.zip").symlink_to(next(data.glob("kimore*.zip")))
    return str(tmp_path)


def test_it_runs_what_it_finds_and_says_where_to_get_the_rest(only_kimore, capsys):
    assert main(["reproduce", "--data", only_kimore, "--json"]) == 0
    output = capsys.readouterr()
    lines = [json.loads(line) for line in output.out.splitlines()]
    assert [line["published"] for line in lines] == [None, None]
    assert all("KIMORE" in line["experiment"] and 75 < line["ours"] <= 100 for line in lines)
    assert "MSR-Action3D from https://" in output.err
    assert "CAD-60 from http://" in output.err


def test_a_table_shows_published_figures_and_can_be_plotted(
    only_kimore, tmp_path, capsys, monkeypatch
):
    cells = [
        TableCell(f"k = {k}", column, 92.96 + k - 10, 90.0)
        for k in posture_words.DICTIONARY_SIZES
        for column in "abc"
    ]
    made_up = EXPERIMENTS["kinect-v2"]._replace(run=lambda motions, seed: iter(cells))
    monkeypatch.setitem(EXPERIMENTS, "angles", made_up)
    command = ["reproduce", "angles", "--data", only_kimore, "--plot", str(tmp_path / "k.png")]
    assert main(command) == 0
    shown = capsys.readouterr().out
    assert shown.count("93.0 (90.0)") == 3
    assert shown.count("(90.0)") == 18
    with Image.open(tmp_path / "k.png") as plot:
        assert plot.width > 500
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table-9"], "there is no table 'table-9'"),
        (["--seed", "-1"], "--seed must be"),
        (["--plot", "k.doc"], ".png, .svg, .pdf"),
        (["rooms"], "after getting CAD-60 from"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, tmp_path, capsys):
    assert main(["reproduce", "--data", str(tmp_path), *arguments]) == 1
    output = capsys.readouterr()
    assert message in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)


def test_the_help_lists_every_table():
    listed = reproduce.__doc__.partition("tables:\n")[2].splitlines()
    assert [line.split()[0] for line in listed] == list(EXPERIMENTS)
