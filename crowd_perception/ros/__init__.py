"""Nodes and message conversion: the only part of the package that imports ROS."""
