"""The nodes and their client: the only code that imports ROS."""
