"""A sensor's frame in, levelled and named people out."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from har_ros.skeleton import MAX_STEP_NS, NO_BODIES, Bodies, Floats, Frame, Step
from har_ros.tracking.clock import StreamClock
from har_ros.tracking.levelling import Leveller
from har_ros.tracking.matching import Matcher
from har_ros.tracking.mounting import LevellingSettings


class TrackedFrame(NamedTuple):
    """One frame, with a row for each body in `bodies`, `people` and `tracks`.

    Attributes:
        raw: As the sensor gave it.
        step: How its stamp follows the last. A frame to be dropped shows nobody.
        clock_ns: The time that has passed in the stream, whatever steps its stamps took.
        out_of_order: Many recent frames came late, as those of a second publisher do.
        bodies: Levelled: z is up, and the axes stand still.
        floor_z, sensor_z: Among the levelled positions. The floor's is None if unknown.
        people: The ids that users see.
        tracks: Numbers to keep state by. They stay the same when a person's id is corrected, and
            change when an id passes to someone else.
        hidden: The tracks that are out of view but may come back.
        up_known: A floor plane, a setting, a pose or someone standing has shown which way is up.
        jump: If the axes have just jumped, it carries earlier points into the new ones.
    """

    raw: Frame
    step: Step
    clock_ns: int
    out_of_order: bool
    bodies: Bodies = NO_BODIES
    floor_z: float | None = None
    sensor_z: float = 0.0
    people: tuple[int, ...] = ()
    tracks: tuple[int, ...] = ()
    hidden: tuple[int, ...] = ()
    up_known: bool = False
    jump: Callable[[Floats], Floats] | None = None

    @property
    def stamp_ns(self) -> int:
        return self.raw.stamp_ns


class PersonIds(NamedTuple):
    """Who one tracker takes the bodies of a frame to be.

    Attributes:
        started_ns: The stamp since which that tracker has followed the stream without a break.
        people: The person for each of the sensor's ids.
    """

    stamp_ns: int
    started_ns: int
    people: dict[int, int]


class Tracker:
    """Levels one stream of frames, and gives each person in it one id.

    Example:
        >>> from dataclasses import replace
        >>> from har_ros.sensors.simulated import Person, simulate
        >>> tracker = Tracker()
        >>> frames = simulate([Person(["wave"], id=7)])
        >>> tracker.track(frames[0]).people
        (7,)
        >>> tracker.track(replace(frames[9], ids=(8,))).people  # The sensor gives a new id.
        (7,)
    """

    def __init__(self, levelling: LevellingSettings | None = None) -> None:
        self._levelling, self._clock, self._matcher = levelling, StreamClock(), Matcher()
        self.reset()

    def reset(self) -> None:
        """Start afresh, for frames of another recording or sensor."""
        self._leveller = Leveller(self._levelling)
        self._clock.reset()
        self._started_ns = self._started_clock_ns = 0
        self._offer: tuple[PersonIds, bool] | None = None
        self._matcher.forget()

    def track(self, frame: Frame) -> TrackedFrame:
        """Take the next frame."""
        clock, matcher = self._clock, self._matcher
        step = clock.step(frame.stamp_ns, frame.ids)
        if step is Step.DROP:
            return TrackedFrame(
                replace(frame, ids=(), bodies=NO_BODIES), step, clock.now_ns, clock.out_of_order
            )
        if step is Step.RESTART:
            self._started_ns, self._started_clock_ns = frame.stamp_ns, clock.now_ns
            matcher.interrupt()
        level = self._leveller.level(frame)
        matcher.update(clock.now_ns, frame.ids, level.bodies.positions)
        if self._offer and self._offer[0].stamp_ns <= frame.stamp_ns:
            self._consider(*self._offer, frame.stamp_ns)
        return TrackedFrame(
            frame,
            step,
            clock.now_ns,
            clock.out_of_order,
            level.bodies,
            None if level.floor is None else -level.floor[3],
            self._leveller.sensor_z,
            tuple([track.person for track in matcher.in_view]),
            tuple([track.number for track in matcher.in_view]),
            tuple([track.number for track in matcher.hidden]),
            self._leveller.up_known,
            self._leveller.jump,
        )

    def person_ids(self) -> PersonIds:
        """Who is who in the last frame, for another tracker's `offer`."""
        people = {track.sensor_id: track.person for track in self._matcher.in_view}
        return PersonIds(self._clock.stamp_ns, self._started_ns, people)

    def offer(self, theirs: PersonIds, *, wins_ties: bool) -> None:
        """Hear from a tracker of the same stream in another process.

        One that was restarted, or that missed frames, cannot know who is who. So the ids of the
        tracker that has run longer hold for both.
        """
        self._offer = theirs, wins_ties

    def _consider(self, theirs: PersonIds, wins_ties: bool, now_ns: int) -> None:
        self._offer = None
        senior = theirs.started_ns < self._started_ns + wins_ties
        if senior and (age_ns := now_ns - theirs.stamp_ns) <= MAX_STEP_NS:
            as_of_ns = max(self._clock.now_ns - age_ns, self._started_clock_ns)
            self._matcher.rename(theirs.people, as_of_ns)
