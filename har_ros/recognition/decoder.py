"""Turns a flickering run of decisions into steady labels with dated changes."""

import math
from collections.abc import Container

import numpy as np

from har_ros.models.model import PHASES, Model, phase_lengths_s
from har_ros.skeleton import IDLE, NS_PER_S, UNKNOWN, Booleans, Floats, to_ns

#: Overlapping windows repeat each other, so a second of decisions counts as this many for
#: activities of the usual length, and within this range for slower and quicker ones.
_EVIDENCE_PER_S, _EVIDENCE_RANGE = 4.5, (3.5, 6.5)
#: No single decision can rule a state out by more than this, shared among the activities.
_LEAST_PROBABILITY = 0.01
_START_BELIEF, _END_BELIEF = 0.85, 0.05
_REST_EXIT_RATE_HZ = 0.5
_SHORTEST_ACTIVITY_S, _USUAL_ACTIVITY_S = 0.4, 2.0
#: Against 1 for the usual next step: breaking off or joining halfway, and doing it again.
_SKIP, _REPEAT = 0.02, 0.1
#: A lapse must last this share of the activity so far to end it, up to a limit. An activity
#: counts as at least half as long as it usually is, and its first seconds earn no patience.
_PATIENCE_SHARE, _MOST_PATIENCE_S, _IMPATIENT_S = 0.3, 6.0, 3.0
#: Rest changes between `idle` and `unknown` when its running share of the other passes this.
_REST_SWITCH = 0.8
#: The share remembers for this long, so a pause in something unknown is not yet `idle`.
_IDLE_MEMORY_S, _UNKNOWN_MEMORY_S = 1.0, 2.0
#: Changes are dated in whole steps, because the last digits of a model's probabilities depend on
#: the processor and on how many people it judges at once.
_DATING_STEP_NS = to_ns(0.01)


class MarkovChain:
    """A hidden Markov model: each activity runs through its phases, with rest in between.

    Rest is the last state, and stands for `idle` and `unknown` together.
    """

    def __init__(self, model: Model) -> None:
        labels = model.live_labels
        self.idle, self.unknown = labels.index(IDLE), labels.index(UNKNOWN)
        #: The index of each activity among the live labels.
        self.activities = np.setdiff1d(np.arange(len(labels)), [self.idle, self.unknown])
        count = self.rest = len(self.activities)
        #: The label of each activity, and of rest.
        self.names = [*(labels[index] for index in self.activities), IDLE]
        self.decodings = [model.decoding(label) for label in labels]
        self.gains = np.array([decoding.gain for decoding in self.decodings])[self.activities, None]
        durations_s = [
            max(model.durations_s.get(labels[index], _USUAL_ACTIVITY_S), _SHORTEST_ACTIVITY_S)
            for index in self.activities
        ]
        self.durations_s = [*durations_s, math.inf]
        pace = _USUAL_ACTIVITY_S / np.median(durations_s or _USUAL_ACTIVITY_S)
        self.evidence_per_s = float(np.clip(_EVIDENCE_PER_S * np.sqrt(pace), *_EVIDENCE_RANGE))
        lengths_s = np.array([phase_lengths_s(duration_s) for duration_s in durations_s])
        self.exit_rates_hz = np.append(1 / lengths_s, _REST_EXIT_RATE_HZ)
        #: The activity of each state.
        self.owners = np.arange(PHASES * count + 1) // PHASES
        self.each = each = 1 / max(count, 1)

        starts, rest = np.arange(count) * PHASES, -1
        middles, ends = starts + 1, starts + 2
        jumps = np.zeros((len(self.owners), len(self.owners)))
        jumps[starts, middles] = jumps[middles, ends] = jumps[ends, rest] = jumps[rest, starts] = 1
        jumps[np.ix_(ends, starts)] = each
        jumps[ends, starts] = jumps[ends, middles] = _REPEAT
        jumps[starts, rest] = jumps[middles, rest] = jumps[rest, middles] = _SKIP
        jumps /= np.maximum(jumps.sum(1, keepdims=True), 1e-9)
        self.within = jumps * (self.owners[:, None] == self.owners)
        self.between = jumps - self.within
        # Someone who comes into view may already be in the middle of something.
        self.first = np.append(np.tile([0.3, 0.1, 0.01], count) * each, 0.6)


class Decoder:
    """Follows one person through a `MarkovChain`.

    An activity starts once it is very likely and ends once it is very unlikely, which keeps a
    label steady. Each state carries the expected time at which its activity began, so a change
    is dated when it happened, not when it became certain.

    Attributes:
        label: An index into the model's `live_labels`.
        confidence: The mean probability that the decisions have given to that label.
        ended_ns: When the last activity ended. No later one starts before that.
        lapse_ns: When the present activity seems to have ended, while that is not yet certain.
    """

    def __init__(self, chain: MarkovChain, stamp_ns: int) -> None:
        self.label, self.confidence = chain.idle, 0.0
        self.since_ns = self.ended_ns = self._origin_ns = stamp_ns
        self._chain, self._current = chain, chain.rest
        self._belief, self._onsets_s = chain.first, np.zeros(len(chain.first))
        self._now_s = self._unknown_share = 0.0
        self._decisions = 0
        self.lapse_ns: int | None = None

    def step(
        self, stamp_ns: int, probabilities: Floats, familiar: bool, barred: Container[str] = ()
    ) -> None:
        """Take the model's decision about the moment `stamp_ns`.

        A `barred` label does not start, and ends at once if it is going on.
        """
        chain = self._chain
        by_phase = probabilities.reshape(len(probabilities), -1)
        by_label = by_phase.sum(1).tolist()
        idle = by_label[chain.idle]
        step_s = (stamp_ns - self._origin_ns) / NS_PER_S - self._now_s
        self._advance(step_s, by_phase, idle + by_label[chain.unknown])
        # While no activity is reported, whatever is not idle is unknown.
        memory_s = _UNKNOWN_MEMORY_S if self.label == chain.unknown else _IDLE_MEMORY_S
        self._unknown_share += (1 - idle - self._unknown_share) * min(step_s / memory_s, 1)

        beliefs = np.bincount(chain.owners, self._belief)
        best = int(beliefs.argmax())
        may_start = familiar and beliefs[best] > _START_BELIEF and chain.names[best] not in barred
        follower = best if may_start else chain.rest
        if self._current != chain.rest:
            at_once = chain.names[self._current] in barred
            if at_once or beliefs[self._current] < _END_BELIEF:
                self._lapse(stamp_ns, follower, at_once)
            else:
                self.lapse_ns, self._unknown_share = None, 0.0
        elif follower != chain.rest:
            self._start(follower)
        elif abs(self._unknown_share - (self.label == chain.unknown)) > _REST_SWITCH:
            self._rest(stamp_ns)
        if self.lapse_ns is None:
            self._decisions += 1
            confidence = chain.decodings[self.label].confidence(by_label[self.label])
            self.confidence += (confidence - self.confidence) / self._decisions

    def dated(self, stamp_ns: int) -> int:
        """One of the times above as it is reported."""
        return stamp_ns - (stamp_ns - self._origin_ns) % _DATING_STEP_NS

    def _advance(self, step_s: float, by_phase: Floats, rest: float) -> None:
        chain = self._chain
        leaving = self._belief * -np.expm1(-step_s * chain.exit_rates_hz)
        staying = self._belief - leaving
        arriving = leaving @ chain.between
        belief = staying + leaving @ chain.within + arriving + 1e-200
        self._onsets_s = (
            staying * self._onsets_s
            + (leaving * self._onsets_s) @ chain.within
            + arriving * (self._now_s + step_s / 2)
        ) / belief
        self._now_s += step_s

        evidence = np.full(len(belief), rest)
        evidence[:-1].reshape(-1, PHASES)[:] = by_phase[chain.activities] * chain.gains
        belief *= (evidence + _LEAST_PROBABILITY * chain.each) ** (chain.evidence_per_s * step_s)
        self._belief = belief / belief.sum()

    def _lapse(self, stamp_ns: int, follower: int, at_once: bool) -> None:
        """End the activity, unless it has gone on for so long that this may be a mere pause."""
        chain = self._chain
        if self.lapse_ns is None:
            shortest_ns = min(self.since_ns + to_ns(_SHORTEST_ACTIVITY_S / 2), stamp_ns)
            self.lapse_ns = max(self._onset_ns(chain.owners != self._current), shortest_ns)
        lasted_s = (self.lapse_ns - self.since_ns) / NS_PER_S
        lasted_s = max(lasted_s, chain.durations_s[self._current] / 2) - _IMPATIENT_S
        # A brief follower would be over before a long wait is.
        patience_s = min(
            _PATIENCE_SHARE * lasted_s, _MOST_PATIENCE_S, chain.durations_s[follower] / PHASES
        )
        if at_once or stamp_ns - self.lapse_ns >= to_ns(patience_s):
            self.ended_ns, self.lapse_ns = self.lapse_ns, None
            if follower == chain.rest:
                self._rest(self.ended_ns)
            else:
                self._start(follower)

    def _onset_ns(self, states: Booleans) -> int:
        """When these states were probably entered."""
        onset_s = np.average(self._onsets_s[states], weights=self._belief[states])
        return self._origin_ns + to_ns(float(onset_s))

    def _start(self, activity: int) -> None:
        self._current, self.label = activity, int(self._chain.activities[activity])
        lead_ns = to_ns(self._chain.decodings[self.label].lead_s)
        self.since_ns = max(self._onset_ns(self._chain.owners == activity) - lead_ns, self.ended_ns)
        self._decisions = 0

    def _rest(self, since_ns: int) -> None:
        chain = self._chain
        self._current, self.since_ns, self._decisions = chain.rest, since_ns, 0
        self.label = chain.unknown if self._unknown_share > _REST_SWITCH else chain.idle
