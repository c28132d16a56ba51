# The features of everyone in one skeleton frame. A value that needs a lost joint is NaN.
# Joints are in the order of SkeletonFrame.

# The skeleton frame's stamp. frame_id is the frame of `places`: the fixed frame while the sensor's
# pose is known and fresh, else the sensor's own.
std_msgs/Header header

# Both as in the skeleton frame.
uint64 sequence
bool end_of_stream
# True if the frame comes from a recording or a simulation.
bool replayed

# Raised whenever a feature changes its meaning. A classifier refuses any version but its model's.
uint16 feature_version

# The sensor's id of each of the N bodies, as in the skeleton frame.
uint64[] ids
# N: the person that each body is, as in Activity.
uint64[] people
# N: a number that changes whenever a person's id has passed to someone else.
uint64[] tracks
# N x 3: where each person is, in metres.
float32[] places
# N: the direction that each person faces, as in Activity.
float64[] facings_rad
# N x 20 x 3: levelled joints in metres, in a frame that stands still and whose z is up.
float32[] positions
# N x 20: 1 seen, 0.5 inferred, 0 lacking or lost.
float32[] confidence
# N: 1 where the angles rest on orientations that the tracker gave, 0 where they were derived.
uint8[] measured
# N x 28, in radians: 8 theta, 16 phi, 4 alpha.
float32[] angles
# N x 20 x 3, about the centre of the hips: r in metres, phi from straight up and theta about the
# vertical, in radians.
float32[] spherical

# The floor's z among the levelled joints, in metres. NaN if unknown.
float64 floor_z
# True while the sensor's pose is stale, so that the levelled frame may not stand still.
bool adrift
# True if nobody could have been seen, as in a black picture.
bool blind
