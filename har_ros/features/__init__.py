"""From skeletons to what the models read."""

from har_ros.features.description import describe, describe_frames
from har_ros.features.records import FEATURE_VERSION, BodyFeatures, FeatureFrame

__all__ = ["FEATURE_VERSION", "BodyFeatures", "FeatureFrame", "describe", "describe_frames"]
