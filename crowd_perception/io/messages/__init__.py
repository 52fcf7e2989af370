"""ROS messages without ROS: the nodes and the bag files share these."""
