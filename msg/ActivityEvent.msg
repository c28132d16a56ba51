# An activity started or ended. `idle` and `unknown` give no events.
# The two events of one activity share `person` and `reported`.

uint8 STARTED=0
uint8 ENDED=1

# The stamp of the frame that set this event off, and the frame of `position`.
std_msgs/Header header

uint8 kind
# As in Activity.
uint64 person
string label
# From 0 to 1.
float32 confidence
# When the activity began, which is before it could be recognised.
builtin_interfaces/Time start
# When it ended; zero in a STARTED event.
builtin_interfaces/Time end
# The stamp of the frame at which its start was published.
builtin_interfaces/Time reported
# In metres.
geometry_msgs/Point position

# Walking speed, and the time to rise from a seat, in an ENDED event.
# NaN if there was nothing to measure, or if the value cannot be trusted.
float64 speed_m_s
float64 rise_s

# True if it comes from a recording or a simulation. The journal takes no such event.
bool replayed
