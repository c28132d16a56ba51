# What one person is doing now.

# The frame's stamp, and the frame of `position`.
std_msgs/Header header

# The first id that the sensor gave this person, or the next free number. It stays the same through
# a brief occlusion, and is the same in events and alerts.
uint64 person
# One of the model's labels, `idle` (nothing is going on) or `unknown` (something it was not taught).
string label
# From 0 to 1.
float32 confidence
# When this activity began.
builtin_interfaces/Time since
# standing, sitting, bending, lying or unknown.
string posture
# In metres.
geometry_msgs/Point position
# The direction that they face, counter-clockwise from the x axis of the same frame. For someone who
# lies, the direction from their hips to their head. NaN if unknown.
float64 facing_rad
