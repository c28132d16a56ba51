"""Runs aeon's classifiers in the peers' own environment: peer_worker.py JOB.npz."""

import json
import sys
import time
import timeit
from collections.abc import Mapping
from functools import partial

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier, MultiRocketClassifier
from aeon.transformations.collection.convolution_based import MiniRocket
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV

Job = Mapping[str, np.ndarray]
PEERS = {
    "MiniRocket": MiniRocketClassifier,
    "MultiRocket": MultiRocketClassifier,
    # Its usual search for a penalty needs memory for the square of the number of examples.
    "MiniRocket on many": partial(MiniRocketClassifier, estimator=RidgeClassifier(alpha=1000)),
}


def predict(job: Job) -> list[list[str]]:
    """For each row of the masks `trains` and `tests`, the labels given to the series tested."""
    series, labels = job["series"], job["labels"]
    return [
        PEERS[str(job["peer"])](random_state=0, n_jobs=1)
        .fit(series[train], labels[train])
        .predict(series[test])
        .tolist()
        for train, test in zip(job["trains"], job["tests"], strict=True)
    ]


def time_on_request(job: Job) -> None:
    """Answer each batch size on standard input with the CPU seconds of MiniRocket's arithmetic."""
    series, labels = job["series"], job["labels"]
    rocket = MiniRocket(random_state=0, n_jobs=1).fit(series)
    weights = RidgeClassifierCV().fit(rocket.transform(series), labels).coef_.T.astype(np.float32)

    def arithmetic(batch: np.ndarray) -> np.ndarray:
        # The public `transform` spends much of its time on checking its input.
        return rocket._transform(batch) @ weights

    for line in sys.stdin:
        timer = timeit.Timer(partial(arithmetic, series[: int(line)]), timer=time.process_time)
        print(np.median(timer.repeat(30, 1)), flush=True)


if __name__ == "__main__":
    with np.load(sys.argv[1]) as job:
        if "trains" in job:
            json.dump(predict(job), sys.stdout)
        else:
            time_on_request(job)
