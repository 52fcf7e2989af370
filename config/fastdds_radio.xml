<?xml version="1.0" encoding="UTF-8"?>
<!-- fastdds.xml, for nodes whose output may cross a radio link. Each datagram fits one packet, so that a lost packet
     costs one resend of itself, and not of 64 kB. Fast DDS sends by the smallest limit of its transports. The limit is
     on shared memory because one on UDP would also drop the larger datagrams that others send. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <maxMessageSize>1400</maxMessageSize>
      <segment_size>8388608</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>other_hosts</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="crowd_perception" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>other_hosts</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
