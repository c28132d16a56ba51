# Something that a carer should know. It stays open until it is acknowledged;
# sensor_lost and impaired also close when their cause is gone.

string FALL=fall
string ON_FLOOR=on_floor
string RECOVERED=recovered
string INACTIVE=inactive
string SENSOR_LOST=sensor_lost
string IMPAIRED=impaired

# When the alert was raised, and the frame of `position`.
std_msgs/Header header

# Unique, and the same after a restart. Pass it to the acknowledge service.
string id
# The id of the first alert about the same matter. A fall, its on_floor, the reminders and recovered
# share it, so send a robot once for each incident.
string incident
# One of the constants above. Later versions may add kinds.
string kind
# As in Activity; 0 if the alert is about nobody.
uint64 person
# From 0 to 1. A fall whose landing was not seen has less.
float32 confidence
# What happened, from when to when: for a fall, the start of the descent and the landing.
builtin_interfaces/Time start
builtin_interfaces/Time end
# Where it happened, in metres. NaN if it has no place.
geometry_msgs/Point position
# The direction that they faced or lay in, as in Activity. NaN if unknown.
float64 facing_rad

# The evidence; 0 where it does not apply.
float32 height_lost_m
float32 peak_speed_m_s
# The same in words.
string detail

# True if it comes from a recording or a simulation. Such alerts are never stored.
bool replayed
