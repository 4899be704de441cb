# The nodes' settings, at their defaults. To change some for a robot, copy this file to its config
# directory (~/.ros/spor/spor.yaml) and keep only the lines that you change.
/**:
  ros__parameters:
    # Both nodes

    # The library of taught objects. Empty means the models folder in the config directory.
    models: ""
    # raw, compressed, or auto: raw if it is offered, and never both.
    image_transport: auto
    # false leaves the camera's depth unread, which saves its bandwidth.
    use_depth: true
    # Metres in one unit of depth. 0 means millimetres in 16UC1 and metres in 32FC1.
    depth_scale: 0.0

    # Detector

    # From 0 to 1. Lower finds more of what is half hidden, and brings more false alarms.
    min_score: 0.5
    # Thresholds for single objects, which win over min_score and over their object.yaml:
    # min_scores:
    #   mug: 0.7

    # The names to look for, such as [mug, tape]. [""] means all; ROS cannot read an empty list.
    objects: [""]
    # The longer side of the smallest object to find, in pixels of a 640x480 frame. Halving it takes
    # up to four times the work.
    min_size: 32
    # How much time the search may take: fast, normal or thorough.
    effort: normal
    # Frames a second to process at most. 0 means all.
    max_rate: 0.0
    # Turn each box to its object's principal axis. Many consumers ignore a box's theta.
    oriented_boxes: false
    # Keep views of what is held, to find it anew from there. They never reach the library.
    learn: true
    # The fixed frame in which things are remembered. Empty means map if TF reaches it, else odom.
    target_frame: ""
    # Seconds for which a find/NAME service looks.
    find_timeout: 5.0
    # default, or paper for SPOR as it was published, which is far less accurate.
    method: default
    # auto uses the pretrained verifier if `spor verifier install` has installed it, and off never does.
    verifier: auto
    # Set to false if a lifecycle manager configures and activates the node.
    autostart: true

    # Trainer: what its `train` service teaches. A `click` needs only the name.

    name: ""
    # A loose box round the object, as "x,y,w,h" in pixels. Empty means the whole picture.
    box: ""
    # A picture, a folder of them, a video or a bag. Empty means the camera's next frame.
    source: ""
    # rigid, or curvilinear for cables and pens.
    kind: rigid
    # How long to follow the object while it is turned, for more views. 0 means one frame.
    seconds: 0.0
