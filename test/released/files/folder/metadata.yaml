rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 5900000000
  files:
  - duration:
      nanoseconds: 5900000000
    message_count: 60
    path: folder.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 60
  relative_file_paths:
  - folder.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 60
    topic_metadata:
      name: /har/skeletons
      offered_qos_profiles: ''
      serialization_format: cdr
      type: har_ros/msg/SkeletonFrame
      type_description_hash: 
        RIHS01_3dd3b14271a422a3eeffda828b830ec97da1ea4ddbcf11f8ed87891548539d58
  version: 8
