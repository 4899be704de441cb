"""The QoS of what we publish and of the requests that we take. Cameras choose their own: see feed.py."""

from rclpy.qos import DurabilityPolicy, QoSProfile

RESULTS = QoSProfile(depth=10)
PICTURES = QoSProfile(depth=1)
REQUESTS = QoSProfile(depth=50)  # they queue while another is taught
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
