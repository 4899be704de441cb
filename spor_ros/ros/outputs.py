"""The detector's publishers. What is costly is built only when someone listens."""

import itertools
from collections import defaultdict
from functools import cache

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image, PointCloud2
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray, Detection3DArray, LabelInfo, VisionClass, VisionInfo
from visualization_msgs.msg import MarkerArray

from ..library.loaded import LoadedLibrary
from ..media.detection_messages import detections_2d, detections_3d
from ..media.drawing import draw, label_image
from ..space.clouds import cloud_of
from . import messages
from .finders import Finders
from .known import KnownObjects
from .markers import markers
from .messages import TYPES
from .qos import LATCHED, PICTURES, RESULTS
from .result import Result


class Outputs:
    def __init__(self, node: Node) -> None:
        self._node, self.known, self.finders = node, KnownObjects(node), Finders(node)
        self._class_ids: dict[str, int] = defaultdict(itertools.count().__next__)  # never reused
        self._version: int | None = None  # as last announced
        self._min_score: float | None = None
        self._detections = node.create_publisher(Detection2DArray, "detections", RESULTS)
        self._detections_3d = node.create_publisher(Detection3DArray, "detections_3d", RESULTS)
        self._tf = node.create_publisher(TFMessage, "/tf", RESULTS)
        self._markers = node.create_publisher(MarkerArray, "markers", RESULTS)
        self._cloud = node.create_publisher(PointCloud2, "cloud", PICTURES)
        self._mask = node.create_publisher(Image, "mask", PICTURES)
        self._debug = node.create_publisher(Image, "debug_image", PICTURES)
        self._debug_jpeg = node.create_publisher(
            CompressedImage, f"{self._debug.topic_name}/compressed", PICTURES
        )
        self._label_info = node.create_publisher(LabelInfo, "label_info", LATCHED)
        self._vision_info = node.create_publisher(VisionInfo, "vision_info", LATCHED)

    def publish(self, result: Result, oriented_boxes: bool) -> None:
        header, namespace = result.header, self._node.get_namespace()
        self._detections.publish(array := detections_2d(TYPES, header, result.detections, oriented_boxes))
        self.finders.see(array)
        if (frames := messages.transforms(result, namespace)).transforms:
            self._tf.publish(frames)

        drawing = cache(lambda: draw(result.bgr, result.detections))
        extras = {
            self._detections_3d: lambda: detections_3d(TYPES, header, result.detections),
            self._cloud: lambda: self._cloud_of(result),
            self._mask: lambda: self._mask_of(result),
            self._markers: lambda: markers(result, namespace),
            self._debug: lambda: messages.image(header, drawing()),
            self._debug_jpeg: lambda: messages.compressed_image(header, drawing()),
        }
        for publisher, build in extras.items():
            if publisher.get_subscription_count():
                publisher.publish(build())

    def announce(self, library: LoadedLibrary, min_score: float) -> None:
        """Send the labels and the library's version, if they have changed."""
        version, header = library.version, Header(stamp=self._node.get_clock().now().to_msg())
        if (version, min_score) != (self._version, self._min_score):
            classes = [
                VisionClass(class_id=self._class_ids[name], class_name=name) for name in library.objects
            ]
            self._label_info.publish(LabelInfo(header=header, class_map=classes, threshold=min_score))
        if version != self._version:
            place = self._label_info.topic_name
            self._vision_info.publish(
                VisionInfo(
                    header=header,
                    method=" with ".join(filter(None, ("spor_ros", library.verifier))),
                    database_location=place,
                    database_version=version,
                )
            )
        self._version, self._min_score = version, min_score

    def _cloud_of(self, result: Result) -> PointCloud2:
        camera, depth = result.camera, result.depth
        pieces = [
            (cloud_of(each, camera, depth), each.track_id or 0)
            for each in result.detections
            if camera and depth
        ]
        return messages.cloud(result.header, pieces)

    def _mask_of(self, result: Result) -> Image:
        # An object may be seen a moment before it is announced.
        seen = {detection.name: self._class_ids[detection.name] for detection in result.detections}
        labels = label_image(result.bgr.shape, result.detections, dict(self._class_ids) | seen)
        return messages.image(result.header, labels)
