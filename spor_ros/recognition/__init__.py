"""Arrays in, detections out. Knows nothing of files or ROS; `search.py` calls the stages in order."""
