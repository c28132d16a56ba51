# What everyone in view is doing: one message for each frame, and one a second while none come.

# The frame's stamp; the node's clock while no frames come.
std_msgs/Header header

# The skeleton frame's sequence number; 0 while no frames come.
uint64 sequence
# False while frames have stopped or cannot be classified. Only while it is true does an empty list
# mean an empty room.
bool observing
# True if the frame comes from a recording or a simulation. The journal takes no such frame.
bool replayed

Activity[] activities
