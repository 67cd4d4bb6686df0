"""Frame sources, and ROS image decoding without ROS."""
