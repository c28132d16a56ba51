"""Between the core's records and their messages. Skeletons are in `skeleton.messages`."""

import math
from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point
from std_msgs.msg import Header

from har_ros import msg
from har_ros.errors import ModelError, RecordingError
from har_ros.features import FEATURE_VERSION, BodyFeatures, FeatureFrame
from har_ros.features.description import NO_FEATURES
from har_ros.nodes.frame_publisher import FrameEnvelope, LabelledFrame
from har_ros.recognition import Activity, Event
from har_ros.recognition.safety import Alert
from har_ros.skeleton import MAX_BODIES, NS_PER_S
from har_ros.skeleton.messages import flat_array, set_stamp, stamp_to_ns
from har_ros.tracking import PersonIds

_LATEST_NS = 2**31 * NS_PER_S - 1
_NOWHERE = np.zeros((0, 3), np.float32)


def header(stamp_ns: int, frame_id: str) -> Header:
    return Header(stamp=_time(stamp_ns), frame_id=frame_id)


def from_feature_frame(frame: FeatureFrame) -> msg.FeatureFrame:
    out = msg.FeatureFrame(
        header=header(frame.stamp_ns, frame.frame_id),
        feature_version=FEATURE_VERSION,
        floor_z=_or_nan(frame.floor_z),
        adrift=frame.adrift,
        blind=frame.blind,
    )
    if frame.ids:
        out.ids, out.places = flat_array(frame.ids, "Q"), flat_array(frame.places)
        out.people, out.tracks = flat_array(frame.people, "Q"), flat_array(frame.tracks, "Q")
        out.facings_rad = flat_array(frame.facings_rad, "d")
        for name in BodyFeatures.__slots__:
            typecode = getattr(out, name).typecode
            setattr(out, name, flat_array(getattr(frame.features, name), typecode))
    return out


def to_feature_frame(message: msg.FeatureFrame) -> FeatureFrame:
    """Raises `RecordingError` for a malformed message and `ModelError` for another version's."""
    if message.feature_version != FEATURE_VERSION:
        raise ModelError(
            f"features of version {message.feature_version} arrive, but the model needs version "
            f"{FEATURE_VERSION}; run the same har_ros for both nodes"
        )
    ids, features, places = tuple(message.ids), NO_FEATURES, _NOWHERE
    if ids:
        places = _rows(message, "places", _NOWHERE)
        features = BodyFeatures(
            *(_rows(message, name, getattr(NO_FEATURES, name)) for name in BodyFeatures.__slots__)
        )
    people, tracks, facings = map(tuple, (message.people, message.tracks, message.facings_rad))
    if not len(ids) == len(people) == len(set(people)) == len(tracks) == len(facings) <= MAX_BODIES:
        raise RecordingError(
            "a feature frame needs one person and track, and one facing, for each of up to "
            f"{MAX_BODIES} bodies"
        )
    return FeatureFrame(
        stamp_to_ns(message.header.stamp),
        ids,
        people,
        tracks,
        features,
        message.header.frame_id,
        places,
        _or_none(message.floor_z),
        facings,
        message.adrift,
        message.blind,
    )


def from_person_ids(ids: PersonIds, stage: str) -> msg.PersonIds:
    return msg.PersonIds(
        header=header(ids.stamp_ns, ""),
        stage=stage,
        started=_time(ids.started_ns),
        ids=list(ids.people),
        people=list(ids.people.values()),
    )


def to_person_ids(message: msg.PersonIds) -> PersonIds:
    # Through a dict by person, so that no two bodies can be given the same one.
    people = {id_: who for who, id_ in dict(zip(message.people, message.ids, strict=False)).items()}
    return PersonIds(stamp_to_ns(message.header.stamp), stamp_to_ns(message.started), people)


def from_activities(
    activities: Iterable[Activity], stamp_ns: int, frame_id: str
) -> msg.ActivityList:
    shared = header(stamp_ns, frame_id)
    people = [
        msg.Activity(
            header=shared,
            person=activity.person,
            label=activity.label,
            confidence=float(activity.confidence),
            since=_time(activity.since_ns),
            posture=activity.posture,
            position=_point(activity.position),
            facing_rad=activity.facing_rad,
        )
        for activity in activities
    ]
    return msg.ActivityList(header=shared, activities=people)


def from_labelled_frame(envelope: FrameEnvelope) -> msg.ActivityList:
    stamp_ns, frame_id, observing, activities = envelope.frame
    out = from_activities(activities, stamp_ns, frame_id)
    out.sequence, out.observing, out.replayed = envelope.sequence, observing, envelope.replayed
    return out


def to_labelled_frame(message: msg.ActivityList) -> FrameEnvelope:
    stamp_ns, activities = (
        stamp_to_ns(message.header.stamp),
        [*map(to_activity, message.activities)],
    )
    frame = LabelledFrame(stamp_ns, message.header.frame_id, message.observing, activities)
    return FrameEnvelope(frame, message.sequence, False, message.replayed)


def to_activity(message: msg.Activity) -> Activity:
    since_ns, position = stamp_to_ns(message.since), _xyz(message.position)
    return Activity(
        message.person,
        message.label,
        message.confidence,
        since_ns,
        message.posture,
        position,
        message.facing_rad,
    )


def from_event(event: Event, stamp_ns: int, frame_id: str) -> msg.ActivityEvent:
    return msg.ActivityEvent(
        header=header(stamp_ns, frame_id),
        kind=msg.ActivityEvent.STARTED if event.end_ns is None else msg.ActivityEvent.ENDED,
        person=event.person,
        label=event.label,
        confidence=float(event.confidence),
        start=_time(event.start_ns),
        end=_time(event.end_ns or 0),
        reported=_time(event.reported_ns),
        position=_point(event.position),
        speed_m_s=_or_nan(event.speed_m_s),
        rise_s=_or_nan(event.rise_s),
    )


def to_event(message: msg.ActivityEvent) -> Event:
    return Event(
        message.person,
        message.label,
        message.confidence,
        stamp_to_ns(message.start),
        stamp_to_ns(message.end) if message.kind == message.ENDED else None,
        stamp_to_ns(message.reported),
        _xyz(message.position),
        _or_none(message.speed_m_s),
        _or_none(message.rise_s),
    )


def from_alert(alert: Alert, *, replayed: bool) -> msg.Alert:
    return msg.Alert(
        header=header(alert.reported_ns, alert.frame_id),
        id=alert.id,
        incident=alert.incident,
        kind=alert.kind,
        person=alert.person,
        confidence=float(alert.confidence),
        start=_time(alert.start_ns),
        end=_time(alert.end_ns),
        position=_point(alert.position if alert.frame_id else [math.nan] * 3),
        facing_rad=alert.facing_rad,
        height_lost_m=float(alert.height_lost_m),
        peak_speed_m_s=float(alert.peak_speed_m_s),
        detail=alert.detail,
        replayed=replayed,
    )


def to_alert(message: msg.Alert) -> Alert:
    return Alert(
        message.id,
        message.kind,
        message.person,
        message.confidence,
        stamp_to_ns(message.start),
        stamp_to_ns(message.end),
        stamp_to_ns(message.header.stamp),
        message.header.frame_id,
        _xyz(message.position),
        message.detail,
        message.height_lost_m,
        message.peak_speed_m_s,
        message.incident,
        message.facing_rad,
    )


def _rows(message: msg.FeatureFrame, name: str, like: np.ndarray) -> np.ndarray:
    values, shape = getattr(message, name), (len(message.ids), *like.shape[1:])
    if len(values) != math.prod(shape):
        raise RecordingError(
            f"a feature frame with {shape[0]} ids has {len(values)} values in {name}"
        )
    return np.array(values, like.dtype).reshape(shape)


def _time(stamp_ns: int) -> Time:
    # A time worked out from a tracker's stamp may lie just outside what a stamp can hold.
    set_stamp(stamp := Time(), max(-_LATEST_NS, min(stamp_ns, _LATEST_NS)))
    return stamp


def _or_nan(value: float | None) -> float:
    return math.nan if value is None else float(value)


def _or_none(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _point(position: Iterable[float]) -> Point:
    x, y, z = map(float, position)
    return Point(x=x, y=y, z=z)


def _xyz(point: Point) -> tuple[float, float, float]:
    return point.x, point.y, point.z
