<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on the loopback interface alone. The nodes load this unless discovery is opened. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>loopback</transport_id>
        <type>UDPv4</type>
        <maxInitialPeersRange>32</maxInitialPeersRange>
        <interfaceWhiteList>
          <address>127.0.0.1</address>
        </interfaceWhiteList>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="loopback" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports>
          <transport_id>loopback</transport_id>
        </userTransports>
        <builtin>
          <!-- Naming a unicast locator turns multicast off. -->
          <metatrafficUnicastLocatorList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </metatrafficUnicastLocatorList>
          <initialPeersList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </initialPeersList>
        </builtin>
      </rtps>
    </participant>
    <!-- A service holds its reply this long for a client that it has not yet fully discovered.
         After the default 0.1 s, a busy machine carries a request out and drops the reply. -->
    <data_writer profile_name="service">
      <qos>
        <reliability>
          <kind>RELIABLE</kind>
          <max_blocking_time><sec>2</sec><nanosec>0</nanosec></max_blocking_time>
        </reliability>
      </qos>
    </data_writer>
  </profiles>
</dds>
