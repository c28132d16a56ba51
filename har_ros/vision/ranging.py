"""A steady range from rough measurements."""

import math

import numpy as np

#: Unless it is measured, a speed dies away in this time.
_COAST_S = 0.5


class RangeFilter:
    """A Kalman filter of range and speed."""

    def __init__(self, first_m: float, error_m: float) -> None:
        self.metres, self._speed_m_s = first_m, 0.0
        self._covariance = np.diag([error_m**2, 0.5])

    def update(
        self, measured_m: float, error_m: float, step_s: float, acceleration_m_s2: float
    ) -> None:
        """Take a measurement, whose error may be infinite."""
        step_s = min(step_s, _COAST_S)
        motion = np.array([[1, step_s], [0, math.exp(-step_s / _COAST_S)]])
        push = acceleration_m_s2 * np.array([step_s**2 / 2, step_s])
        state = motion @ (self.metres, self._speed_m_s)
        covariance = motion @ self._covariance @ motion.T + np.outer(push, push)
        gain = covariance[0] / (covariance[0, 0] + error_m**2)
        self.metres, self._speed_m_s = (state + gain * (measured_m - state[0])).tolist()
        self._covariance = covariance - np.outer(gain, covariance[0])
