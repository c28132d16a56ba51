# Who one node takes the bodies of a skeleton frame to be. In separate processes, `features` and
# `safety` each follow people, and both use the ids of the one that has done so for longer.

# The skeleton frame's stamp.
std_msgs/Header header

# features or safety.
string stage
# The stamp since which that node has followed the frames without a break.
builtin_interfaces/Time started
# The sensor's id of each body, and the person that it is.
uint64[] ids
uint64[] people
