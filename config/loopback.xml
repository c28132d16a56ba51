<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on the loopback interface alone. The nodes load this unless discovery is opened. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>loopback</transport_id>
        <type>UDPv4</type>
        <!-- The usual 208 kB holds a quarter of one camera picture. net.core.rmem_max caps this. -->
        <receiveBufferSize>16777216</receiveBufferSize>
        <!-- A domain has ports for 120 participants on one machine. Look for others on all. -->
        <maxInitialPeersRange>120</maxInitialPeersRange>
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
          <!-- The default gives up looking for a free port after the first 101. -->
          <mutation_tries>119</mutation_tries>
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
