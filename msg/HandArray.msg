# The hands in one camera frame. Also sent when there are none.

# The image's header.
std_msgs/Header header

# Changes when the tracker starts again: ids from before then mean nothing.
string source

uint32 image_width
uint32 image_height

Hand[] hands
