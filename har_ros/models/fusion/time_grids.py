"""Where in time the two classifiers look: the recent past of a stream, or a whole clip."""

import numpy as np

#: A live decision looks back over a short window, for gestures, and a long one, for context.
LIVE_WINDOWS_S = (1.2, 3.2)
#: It is about the moment this long ago, so that it also sees how a movement goes on.
LAG_S = 0.4
#: A clip is seen whole, and as an early and a late part, which tells the order of its moves.
CLIP_PARTS = ((0.0, 1.0), (0.0, 0.625), (0.375, 1.0))

_LIVE_STEPS, _CLIP_STEPS = 16, 32
#: Two samples for each step, as seconds from now and as shares of a clip.
LIVE_GRID_S = np.array([np.linspace(-span_s, 0, 2 * _LIVE_STEPS) for span_s in LIVE_WINDOWS_S])
CLIP_GRID = np.array([np.linspace(*part, 2 * _CLIP_STEPS) for part in CLIP_PARTS])
