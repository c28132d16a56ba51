import random
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from poses import pose
from trackers import azure_markers

from har_ros.errors import RecordingError
from har_ros.skeleton import Bodies, Frame, Joint
from har_ros.skeleton.azure_markers import AzureMarkers

TWO = Frame(5_000_000_123, (1, 42), Bodies.concatenate([pose(), pose(left_wrist=(2.6, -0.5, 0.6))]))


def markers(frame=TWO):
    def blank():
        return Fields(
            header=Fields(stamp=Fields()), pose=Fields(position=Fields(), orientation=Fields())
        )

    return azure_markers(frame, blank)


def convert(markers, arrival_ns=0):
    return AzureMarkers().frame(Fields(markers=markers), arrival_ns)


def test_shuffled_markers_of_several_bodies():
    shuffled = random.Random(0).sample(markers(), 64)
    frame = convert(shuffled)
    assert (frame.stamp_ns, frame.ids, frame.layout) == (TWO.stamp_ns, TWO.ids, "azure")
    np.testing.assert_allclose(frame.bodies.positions, TWO.bodies.positions, atol=1e-6)
    np.testing.assert_allclose(frame.bodies.orientations, TWO.bodies.orientations, atol=1e-6)


def test_markers_are_metres_in_optical_axes():
    head = (given := markers())[26].pose.position
    head.x, head.y, head.z = 0.1, -0.7, 3.0
    assert convert(given).bodies.positions[0, Joint.HEAD] == pytest.approx((3.0, -0.1, 0.7))


def test_an_empty_array_is_an_empty_room_on_the_markers_own_clock():
    topic = AzureMarkers()
    topic.frame(Fields(markers=markers()), arrival_ns=900)
    empty = topic.frame(Fields(markers=[]), arrival_ns=1000)
    assert (empty.stamp_ns, empty.ids) == (TWO.stamp_ns + 100, ())


def test_a_body_of_nan_is_left_out():
    for marker in (given := markers())[:32]:
        marker.pose.position.x = np.nan
    assert convert(given).ids == (42,)


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (markers()[:26], "26 joints"),
        (markers()[1:], "not Azure Kinect bodies"),
        (markers()[:32] * 2, "not Azure Kinect bodies"),
        (markers() * 9, "more than 16"),
    ],
)
def test_other_markers_are_refused_with_the_reason(given, reason):
    with pytest.raises(RecordingError, match=reason):
        convert(given)
