"""Scoring methods and models on people whom they were not trained on."""

from har_ros.evaluation import protocols
from har_ros.evaluation.assessment import assess_method, assess_model
from har_ros.evaluation.metrics import score_clips
from har_ros.evaluation.streams import score_streams

__all__ = ["assess_method", "assess_model", "protocols", "score_clips", "score_streams"]
