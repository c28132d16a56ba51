"""Builds the shipped models, and measures them on sets that they were not trained on.

Rebuild them, with PyTorch installed: ./har python -m har_ros.evaluation.shipped [DATA_DIR]
"""

import sys
from importlib.util import find_spec
from pathlib import Path

from har_ros.errors import HarError
from har_ros.evaluation import shipped_words
from har_ros.evaluation.pretraining import building
from har_ros.evaluation.protocols import cut_into
from har_ros.evaluation.vocabulary import SETS, translated
from har_ros.models import Model, make_estimator, save_model
from har_ros.models.file import model_path
from har_ros.recordings import load_motions
from har_ros.recordings.datasets.location import default_data_dir

#: Long recordings are few, so they are cut into pieces, to weigh as much as other sets' clips.
_PIECE_S = 10
#: Their near misses are the kind of gesture that users teach, which background would compete with.
_GESTURE_SETS = ("kard", "msr-action3d")


def fit_descriptor(sets: building.Sets) -> Model:
    """The part of the shipped fusion model that can be taught."""
    pieces = [
        piece
        for name in SETS
        for motion in translated(name, sets[name])
        if motion.spans or name not in _GESTURE_SETS
        for piece in (
            cut_into(motion, max(1, int(motion.duration_s // _PIECE_S)))
            if motion.label
            else [motion]
        )
    ]
    return make_estimator("fusion").fit([*pieces, *building.getting_up(sets["cmu"])]).model_


def rebuild(data_dir: Path) -> None:
    """Replace the shipped files."""
    if not find_spec("torch"):
        raise HarError("training the network needs PyTorch: pip install 'torch>=2.9'")
    from har_ros.evaluation.pretraining.training import train

    names = (*building.TRAINING_SETS, *building.MEASURING_SETS)
    sets = {name: load_motions(data_dir / f"{name}.zip") for name in names}
    models = {
        "fusion": building.joined(fit_descriptor(sets), building.build_network(sets, train)),
        "postures": shipped_words.build({name: sets[name] for name in SETS}),
    }
    for method, model in models.items():
        save_model(model, model_path(method), overwrite=True)
        print(f"Wrote {model_path(method)}")


if __name__ == "__main__":
    try:
        rebuild(Path(sys.argv[1]) if sys.argv[1:] else default_data_dir())
    except HarError as error:
        sys.exit(f"har: {error}")
