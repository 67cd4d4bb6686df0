# Marks a labelled take in a recording. One is sent at its start, and one at its end.

string START="start"
string END="end"

# The moment, by the clock of the camera's images.
std_msgs/Header header

# START or END.
string phase

string label
string person

# The same in both of a take's annotations.
uint32 take
