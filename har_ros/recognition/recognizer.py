"""Feature frames in, activities and events out: the core of the `classifier` node."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from har_ros.errors import ModelError
from har_ros.features import BodyFeatures, FeatureFrame
from har_ros.models import Model
from har_ros.recognition.decoder import Decoder, MarkovChain
from har_ros.recognition.history import History
from har_ros.recognition.mobility import MobilityMeter
from har_ros.recognition.posture_rules import PostureRules
from har_ros.recognition.records import Activity, Event, Update
from har_ros.recognition.requirements import Requirements
from har_ros.skeleton import IDLE, MAX_STEP_NS, UNKNOWN, Floats, StampGuard, Step, to_ns
from har_ros.tracking.posture import PosturePoints, postures


@dataclass(frozen=True, slots=True)
class RecognizerSettings:
    """What users can set.

    Attributes:
        decision_rate_hz: How often the model runs for each person.
        labels: The activities to report; any other shows as `unknown`. Empty reports all but
            those that the model keeps for a request.
    """

    decision_rate_hz: float = 5.0
    labels: tuple[str, ...] = ()


@dataclass(slots=True)
class _Person:
    id: int
    track: int
    history: History
    decoder: Decoder
    mobility: MobilityMeter
    first_seen_ns: int
    last_seen_ns: int
    position: tuple[float, float, float]
    posture: str
    label: str = IDLE
    since_ns: int = 0
    reported_ns: int = 0
    start_confidence: float = 0.0
    rules: PostureRules = field(default_factory=PostureRules)


class Recognizer:
    """Labels everyone in a stream. The same frames give the same events, however they are blocked.

    Raises:
        ModelError: From `push`, while the source lacks something that the model needs.
    """

    def __init__(self, model: Model, settings: RecognizerSettings | None = None) -> None:
        settings = settings or RecognizerSettings()
        if strangers := [label for label in settings.labels if label not in model.live_labels]:
            raise ModelError(
                f"the model has no label '{strangers[0]}'; it has {', '.join(model.labels)}"
            )
        reported = {IDLE, *(settings.labels or model.labels)}
        self._shown = [label if label in reported else UNKNOWN for label in model.live_labels]
        self._model = model = model.reporting(settings.labels)
        self._chain = MarkovChain(model)
        self._period_ns = to_ns(1 / settings.decision_rate_hz)
        self._lag_ns = to_ns(model.lag_s)
        self._requirements = Requirements(model)
        self._guard = StampGuard()
        self._people: dict[int, _Person] = {}
        self._next_decision_ns = 0

    def push(self, frames: Sequence[FeatureFrame]) -> list[Update]:
        """Take the next frames. A frame whose stamp repeats or steps back gives no update."""
        occupied = [frame.features for frame in frames if frame.ids]
        rows = self._model.encode(BodyFeatures.concatenate(occupied)) if occupied else np.empty(0)
        updates, end = [], 0
        for frame in frames:
            start, end = end, end + len(frame.ids)
            step = self._guard.step(frame.stamp_ns)
            if step is not Step.DROP:
                events = self._restart() if step is Step.RESTART else []
                updates.append(self._update(frame, rows[start:end], events))
        return updates

    def flush(self) -> list[Event]:
        """End every open activity, by its person's last frame at the latest, and start afresh."""
        self._guard = StampGuard()
        return self._restart()

    def _restart(self) -> list[Event]:
        self._next_decision_ns = -(2**63)
        return self._forget(list(self._people))

    def _update(self, frame: FeatureFrame, rows: np.ndarray, events: list[Event]) -> Update:
        now_ns = frame.stamp_ns
        tracks = dict(zip(frame.people, frame.tracks, strict=True))
        gone = [
            person.id
            for person in self._people.values()
            if tracks.get(person.id, person.track) != person.track
            or now_ns - person.last_seen_ns > MAX_STEP_NS
        ]
        events += self._forget(gone)
        self._requirements.see(frame.features)
        people = [self._observe(frame, row, rows[row]) for row in range(len(tracks))]
        if now_ns >= self._next_decision_ns and people:
            self._next_decision_ns = (now_ns // self._period_ns + 1) * self._period_ns
            events += self._decide(frame, people)
        activities = [
            Activity(p.id, p.label, p.decoder.confidence, p.since_ns, p.posture, p.position, facing)
            for p, facing in zip(people, frame.facings_rad, strict=True)
        ]
        return Update(now_ns, activities, events)

    def _observe(self, frame: FeatureFrame, row: int, encoded: np.ndarray) -> _Person:
        now_ns, position = frame.stamp_ns, tuple(frame.places[row].tolist())
        id_, track = frame.people[row], frame.tracks[row]
        person = self._people.get(id_)
        if person is None:
            history = History(to_ns(self._model.window_s), encoded)
            (posture,) = postures(frame.features.positions[row : row + 1], frame.floor_z)
            decoder = Decoder(self._chain, now_ns)
            mobility = MobilityMeter(frame.features.positions[row])
            person = self._people[id_] = _Person(
                id_, track, history, decoder, mobility, now_ns, now_ns, position, posture
            )
            person.since_ns = now_ns
        person.history.append(now_ns, encoded)
        person.mobility.see(frame, row)
        person.last_seen_ns, person.position = now_ns, position
        return person

    def _decide(self, frame: FeatureFrame, people: list[_Person]) -> list[Event]:
        now_ns = frame.stamp_ns
        for person, body in zip(people, frame.features.positions, strict=True):
            person.posture = person.rules.see(now_ns, PosturePoints.of(body), frame.floor_z)
        ready = [person for person in people if person.first_seen_ns < now_ns]
        if not ready:
            return []
        self._requirements.check()
        decisions = self._model.decide([person.history.window() for person in ready])
        return [
            event
            for person, probabilities, familiar in zip(ready, *decisions, strict=True)
            for event in self._follow(person, probabilities, familiar)
        ]

    def _follow(self, person: _Person, probabilities: Floats, familiar: bool) -> list[Event]:
        now_ns, decoder = person.last_seen_ns, person.decoder
        # Until a whole window has been seen, a decision is about the middle of what there is.
        about_ns = max(now_ns - self._lag_ns, (person.first_seen_ns + now_ns) // 2)
        confidence = decoder.confidence
        barred = person.rules.barred(self._model.live_labels[decoder.label])
        decoder.step(about_ns, probabilities, familiar, barred)
        if self._shown[decoder.label] == person.label:
            return []
        ended = _events(person, confidence, decoder.dated(decoder.ended_ns))
        person.label, person.since_ns = self._shown[decoder.label], decoder.dated(decoder.since_ns)
        person.reported_ns, person.start_confidence = now_ns, decoder.confidence
        return ended + _events(person, decoder.confidence, None)

    def _forget(self, ids: list[int]) -> list[Event]:
        events = []
        for person in map(self._people.pop, ids):
            lapse_ns = person.decoder.lapse_ns
            end_ns = person.last_seen_ns if lapse_ns is None else person.decoder.dated(lapse_ns)
            events += _events(person, person.decoder.confidence, end_ns)
        return events


def _events(person: _Person, confidence: float, end_ns: int | None) -> list[Event]:
    """The start or end of the person's activity, or nothing if it is no activity."""
    if person.label in (IDLE, UNKNOWN):
        return []
    return [
        Event(
            person.id,
            person.label,
            confidence,
            person.since_ns,
            end_ns,
            person.reported_ns,
            person.position,
            None if end_ns is None else person.mobility.speed_m_s(person.since_ns, end_ns),
            None if end_ns is None else person.mobility.rise_s(person.since_ns, end_ns),
            None if end_ns is None else person.start_confidence,
        )
    ]
