<?xml version="1.0"?>
<package format="3">
  <name>spor_ros</name>
  <version>0.2.0</version>
  <description>Show a robot a plain object, and it finds it in every frame, on one CPU core.</description>
  <maintainer email="maintainers@users.noreply.sporros.example">The spor_ros maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2bag</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosbag2_storage_default_plugins</exec_depend>
  <exec_depend>rosbag2_storage_mcap</exec_depend>  <!-- not yet a default in Humble -->
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend version_gte="4.1.0">vision_msgs</exec_depend>  <!-- for LabelInfo -->
  <exec_depend>visualization_msgs</exec_depend>

  <exec_depend>python3-click</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-sklearn</exec_depend>  <!-- it brings threadpoolctl, which has no key of its own -->
  <exec_depend>python3-tabulate</exec_depend>
  <exec_depend>python3-tk</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <!-- rosbags and mcap are left to docs/install.md: a pip key stops rosdep for the whole workspace from Python 3.11. -->

  <test_depend>cv_bridge</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-venv</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
