"""A synthetic desk and a rig of real ROS processes, for the demo, the tests and the benchmarks."""
