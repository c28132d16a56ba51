"""BlazePose's two networks on LiteRT: one finds faces of people, one places a body's joints."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from scipy.special import expit

from har_ros.skeleton import Floats
from har_ros.vision.landmarks import Crop, Landmarks, Outline
from har_ros.vision.picture import Pixels
from har_ros.vision.thumbnail import fill

_DETECTOR_PX, _LANDMARKS_PX, _HEAT_MAP_PX = 224, 256, 64
_MARK_COUNT = 33
#: Cells across, and boxes for each cell, in the detector's three grids.
_GRIDS = ((28, 2), (14, 2), (7, 6))
_ANCHORS = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, boxes, 0)
        for cells, boxes in _GRIDS
    ]
)
_LEAST_FACE_SCORE = 0.3
_PEAK_REACH = np.arange(-3, 4)
#: A crop whose brightest twentieth is darker than this is brightened.
_BRIGHT = 160
_MOST_GAIN = 8
#: Then its shadows are lifted, until its median has this share of white.
_MIDDLE, _LEAST_GAMMA = 0.4, 0.5


class Networks:
    """Both networks, each on the calling thread. They see `hidden` outlines painted grey."""

    def __init__(self, weights: Path) -> None:
        # OpenCV's idle threads spin, and the work here is too small to share.
        cv2.setNumThreads(0)
        self._detector = _Network(weights / "pose_detection.tflite", (0, 1))
        # Without its third output, a mask of the body, it takes 40% less time.
        self._landmarks = _Network(weights / "pose_landmark_full.tflite", (0, 1, 3, 4))

    def detect(self, rgb: Pixels, region: Crop, hidden: Sequence[Outline] = ()) -> list[Crop]:
        """A crop for each person whose head may be in the region, the likeliest first."""
        boxes, logits = self._detector.run(_cut(rgb, region, _DETECTOR_PX, hidden) * 2 - 1)
        scores = expit(logits[:, 0])
        rows = np.flatnonzero(scores > _LEAST_FACE_SCORE)
        rows = rows[np.argsort(-scores[rows])]
        # The face's centre and size, then the hips and the point above the head.
        points = boxes[rows].reshape(-1, 6, 2) / _DETECTOR_PX
        points[:, [0, 2, 3]] += _ANCHORS[rows, None]
        scores, crops = scores[rows], []
        while len(points):
            same = np.hypot(*(points[:, 0] - points[0, 0]).T) <= abs(points[0, 1, 0]) / 2
            body = np.average(points[same, 2:4], 0, scores[same])
            crops.append(Crop.of_body(*region.to_picture(body)))
            points, scores = points[~same], scores[~same]
        return crops

    def landmarks(self, rgb: Pixels, crop: Crop, hidden: Sequence[Outline] = ()) -> Landmarks:
        """The body that fills the crop. Its `presence` says whether there is one."""
        marks, presence, heat, metres = self._landmarks.run(_cut(rgb, crop, _LANDMARKS_PX, hidden))
        marks, metres = marks.reshape(-1, 5), metres.reshape(-1, 3)[:_MARK_COUNT]
        shares, peaks = _refined(marks[:, :2] / _LANDMARKS_PX, heat)
        pixels = crop.to_picture(shares)
        return Landmarks(
            pixels[:_MARK_COUNT],
            np.column_stack([metres[:, :2] @ crop.rotation.T, metres[:, 2]]),
            expit(marks[:_MARK_COUNT, 3]),
            peaks[:_MARK_COUNT],
            np.all((pixels >= 0) & (pixels < rgb.shape[1::-1]), axis=1)[:_MARK_COUNT],
            float(presence[0]),
            Crop.of_body(pixels[_MARK_COUNT], pixels[_MARK_COUNT + 1]),
        )


class _Network:
    """One network, cut down to the layers that some of its outputs need."""

    def __init__(self, path: Path, outputs: Sequence[int]) -> None:
        content = path.read_bytes()
        model = schema.ModelT.InitFromPackedBuf(content, 0)
        graph = model.subgraphs[0]
        self._input, self._outputs = int(graph.inputs[0]), [int(graph.outputs[i]) for i in outputs]
        needed, layers = set(self._outputs), []
        for layer in reversed(graph.operators):
            if needed.intersection(layer.outputs):
                needed.update(layer.inputs)
                layers.append(layer)
        graph.outputs, graph.operators = self._outputs, layers[::-1]
        builder = flatbuffers.Builder(len(content))
        builder.Finish(model.Pack(builder), b"TFL3")
        self._interpreter = Interpreter(model_content=bytes(builder.Output()), num_threads=1)
        with _without_stderr():
            self._interpreter.allocate_tensors()

    def run(self, picture: Floats) -> list[Floats]:
        self._interpreter.set_tensor(self._input, picture[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


@contextmanager
def _without_stderr() -> Iterator[None]:
    """LiteRT announces its delegate there, and has no setting against it."""
    kept = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def _cut(rgb: Pixels, crop: Crop, side_px: int, hidden: Sequence[Outline]) -> Floats:
    """The crop, from 0 to 1, and as bright as the pictures that the networks were trained on."""
    corner = crop.to_picture(np.zeros((1, 2)))
    to_picture = np.hstack([crop.rotation * crop.side / side_px, corner.T])
    cut = cv2.warpAffine(
        rgb, to_picture, (side_px, side_px), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )
    sample = np.sort(cut[::8, ::8], None)
    lit = sample[min(int(np.searchsorted(sample, 1)), len(sample) - 1) :]  # without the padding
    middle, bright = (max(float(lit[int(share * len(lit))]), 1) for share in (0.5, 0.95))
    scale = side_px / crop.side
    for points, margin in hidden:
        fill(cut, Outline((points - corner) @ crop.rotation * scale, margin * scale), middle)
    gain = min(max(_BRIGHT / bright, 1), _MOST_GAIN) / 255
    gamma = math.log(_MIDDLE) / math.log(min(middle * gain, _MIDDLE))
    levels = np.minimum(np.arange(256, dtype=np.float32) * gain, 1) ** max(gamma, _LEAST_GAMMA)
    return np.asarray(cv2.LUT(cut, levels), np.float32)


def _refined(shares: Floats, heat: Floats) -> tuple[Floats, Floats]:
    """Each point moved to the middle of its heat map's peak if one is near, and that peak."""
    cells = np.floor(shares * _HEAT_MAP_PX).astype(int)[:, :, None] + _PEAK_REACH
    inside = (cells >= 0) & (cells < _HEAT_MAP_PX)
    columns, rows = cells.clip(0, _HEAT_MAP_PX - 1).swapaxes(0, 1)
    near = expit(heat[rows[:, :, None], columns[:, None], np.arange(len(shares))[:, None, None]])
    near *= inside[:, 1, :, None] & inside[:, 0, None]
    peaks, total = near.max((1, 2)), near.sum((1, 2)) + 1e-9
    middles = np.column_stack([(near.sum(1) * columns).sum(1), (near.sum(2) * rows).sum(1)])
    middles = middles / total[:, None] / _HEAT_MAP_PX
    return np.where(peaks[:, None] > 0.5, middles, shares), peaks
