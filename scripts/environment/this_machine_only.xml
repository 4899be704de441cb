<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS over shared memory alone, so that the demo and the tests never reach a robot on the network. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <!-- Room for the fragments of a few large frames. Messages over 64 kB may arrive cut short. -->
      <port_queue_capacity>4096</port_queue_capacity>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="this_machine_only" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>shared_memory</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
