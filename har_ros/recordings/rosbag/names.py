"""How the files of a bag, and the types of a camera's messages, are named."""

import re

from har_ros.recordings.folders import File, folder_of, parent, read_whole, suffix

#: For one file of a bag.
MAX_ROSBAG_BYTES = 256 * 2**30
ROSBAG_SUFFIXES = (".mcap", ".db3")
PACKED_SUFFIX = ".zstd"
METADATA_NAME = "metadata.yaml"
IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
CAMERA_INFO_TYPE = "sensor_msgs/msg/CameraInfo"


def is_rosbag_file(file: File) -> bool:
    """Whether a file is named as one of a bag's is."""
    is_ros1 = suffix(file) == ".bag" and file.is_file()
    return is_ros1 or file.name.lower().removesuffix(PACKED_SUFFIX).endswith(ROSBAG_SUFFIXES)


def is_part_of_rosbag(file: File) -> bool:
    """Whether a file belongs to the bag that is its folder, and is not a bag by itself."""
    # rosbag2 numbers the files of a bag after its folder, which may lack its metadata.
    if re.match(rf"{re.escape(folder_of(file).name)}_\d+\.", file.name):
        return True
    if not (metadata := parent(file) / METADATA_NAME).exists():
        return False
    text = read_whole(metadata)
    names = (each.name for each in parent(file).iterdir() if is_rosbag_file(each))
    listed = [name for name in names if re.search(rf"[\s/'\"]{re.escape(name)}", text)]
    # If none is listed, the files were renamed.
    return file.name in listed or not listed
