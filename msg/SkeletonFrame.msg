# What a skeleton tracker saw at one moment. A frame stands alone: a bag of these replays in full.
# An empty room is a frame without ids. No frames at all means that the sensor is down.
# A tracker of your own needs to fill only the header, ids and positions.

# Joints, in this order. Left is the person's own left. The first 15 are the core joints.
#   0 head, 1 neck, 2 torso, 3 left_shoulder, 4 left_elbow, 5 left_wrist,
#   6 right_shoulder, 7 right_elbow, 8 right_wrist, 9 left_hip, 10 left_knee, 11 left_ankle,
#   12 right_hip, 13 right_knee, 14 right_ankle,
#   15 pelvis, 16 left_hand, 17 right_hand, 18 left_foot, 19 right_foot
uint8 JOINT_COUNT=20

uint8 ORIGIN_UNSPECIFIED=0
uint8 ORIGIN_LIVE=1    # a sensor saw this just now, by the publisher's system clock
uint8 ORIGIN_REPLAY=2  # from a recording or a simulation: its alerts are never stored

# The time of capture, and the sensor's frame (REP-103: x away from the sensor, y left, z up).
std_msgs/Header header

# Counts the publisher's frames from 1, so that a gap shows a loss. 0 if they are not counted.
uint64 sequence
uint8 origin
# True on the last frame of a recording: activities end, and pending alerts are decided.
bool end_of_stream

# The kind of source, such as kinect_v2. It never changes the order of the joints.
# "blind: REASON" marks a frame without ids that is no empty room, and raises the alert `impaired`.
string layout

# The tracker's id of each of the N bodies.
uint64[] ids
# N x 20 x 3: x, y, z in metres. NaN for a joint that the tracker lacks or has lost.
float32[] positions
# N x 20 x 4: x, y, z, w. The rotation, from a T-pose facing the sensor, of the segment that leaves
# each joint. Where it is zero or NaN, or the array is empty, it is derived from the bones.
float32[] orientations
# N x 20: 1 where the tracker gave the orientation, 0 where it was derived from the bones.
# Empty: every usable orientation was given by the tracker.
uint8[] measured
# N x 20: 1 seen, 0.5 inferred, 0 lacking or lost. Empty: every joint with a position was seen.
float32[] confidence

# a, b, c, d such that a point's height above the floor is ax + by + cz + d metres. Empty if unknown.
float64[] floor

# A frame that stands still, with z up, such as odom or map. Empty if the sensor's pose is unknown.
string fixed_frame
# Where header.frame_id is in fixed_frame.
geometry_msgs/Pose sensor_pose
# True if sensor_pose is only the last one known, too old to say where the sensor is now.
bool sensor_pose_stale
