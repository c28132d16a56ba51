"""Saying what a file is that holds no recording which we can read."""

import mimetypes
from itertools import islice

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, read_lines, size_of, suffix
from har_ros.recordings.formats.catalogue import WHAT_WE_READ, start_of
from har_ros.recordings.labels import holds_labels
from har_ros.recordings.tables.cells import TITLE_LINES

_SAVE_AS_CSV = "(save its joints as a CSV table)"
#: What people who work with skeletons have, by extension.
_KINDS = {
    ".xlsx .xlsm .xls .ods .numbers": f"a spreadsheet {_SAVE_AS_CSV}",
    ".mat": f"MATLAB data {_SAVE_AS_CSV}",
    ".npy .npz .pkl .pickle .h5 .hdf5 .parquet": "saved arrays or a model",
    ".c3d .trc": "motion capture markers, which are not joints",
    ".fbx .amc .asf .mvnx .glb .gltf": "an animation in another format than BVH",
    ".xef .xed .oni .svo .svo2": "a sensor's pictures, on which no tracker has run",
    ".eaf .boris .aup3": "an annotation project, whose labels can be exported for --labels",
}


def unknown_file(file: File) -> RecordingError:
    """An error that says what the file looks like, and what can be read."""
    return RecordingError(f"{file} looks like {_description(file)}; {WHAT_WE_READ}")


def _description(file: File) -> str:
    if not size_of(file):
        return "an empty file"
    for suffixes, kind in _KINDS.items():
        if suffix(file) in suffixes.split():
            return kind
    if holds_labels(file):
        return "labels, which go with a recording as --labels FILE"
    start = " ".join(start_of(file).split())[:60]
    if start and start.isprintable():
        kind = {"{": "JSON", "[": "JSON", "<": "XML or HTML"}.get(start[0], "text")
        try:
            list(islice(read_lines(file), TITLE_LINES * (kind == "text")))
        except RecordingError as error:
            return f"text that cannot be read ({error})"
        return f"{kind} that starts with {start!r}"
    media_type, packing = mimetypes.guess_type(file.name)
    if packing:
        return f"a file packed with {packing} (unpack it first)"
    return f"binary data ({media_type})" if media_type else "binary data"
