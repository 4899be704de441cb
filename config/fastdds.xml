<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS with room for camera frames. Its stock shared memory holds 512 kB, less than one 640x480 frame, so
  a best-effort camera overwrites each frame while it is being read. Give this file to the camera's driver:

    export FASTRTPS_DEFAULT_PROFILES_FILE=$(ros2 pkg prefix spor_ros)/share/spor_ros/config/fastdds.xml
-->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <!-- Several 1920x1080 frames with their depth, which travel in fragments of 64 kB. -->
      <port_queue_capacity>4096</port_queue_capacity>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>stock_udp</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_frames" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>stock_udp</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
