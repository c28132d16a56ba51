# Someone has acknowledged an alert.

# The node's clock.
std_msgs/Header header

Alert alert
# As they were given to the acknowledge service.
string by
string note
