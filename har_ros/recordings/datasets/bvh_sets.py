"""Parsers for the sets that come as BVH files: ACCAD and ReActIdle."""

import re
from dataclasses import replace

from har_ros.recordings.datasets.parsers import snake_case
from har_ros.recordings.folders import File, open_text
from har_ros.recordings.formats.bvh import read_bvh
from har_ros.recordings.options import ReadOptions
from har_ros.skeleton import IDLE, Motion
from har_ros.skeleton.motion import split_by_person


def accad(file: File) -> Motion:
    """The name holds the person, a number, the label and perhaps a take: `Male1_A9_LieT2.bvh`."""
    person, _, title = re.sub(r"_S\d(?=_)|(T\d|_Working)?\.bvh", "", file.name).split("_", 2)
    return replace(_motion(file), subject=person.lower()).labelled(snake_case(title))


def reactidle(file: File) -> Motion:
    """Someone stands and waits. The number in the name is the person."""
    return replace(_motion(file), subject=str(int(file.name[:3]))).labelled(IDLE)


def _motion(file: File) -> Motion:
    with open_text(file) as text:
        return split_by_person(read_bvh(text, ReadOptions()))[0]
