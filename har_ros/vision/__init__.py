"""Skeletons from the pictures of an ordinary camera."""

from har_ros.vision.finder import SkeletonFinder
from har_ros.vision.picture import BlindError, Lens, Picture

__all__ = ["BlindError", "Lens", "Picture", "SkeletonFinder"]
