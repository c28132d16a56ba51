# Every parameter at its default. Copy this file, keep what you change, and pass it as
# params_file:=FILE or --params-file FILE. docs/topics.md describes each parameter.

/**/driver:
  ros__parameters:
    autostart: true
    lossless: false
    source: "recording"
    frame_id: ""
    recording: ""
    recording_topic: ""
    units: "auto"
    time_units: "auto"
    fps: 0.0
    axes: "auto"
    layout: "auto"
    swap_sides: false
    check: true
    rate: 1.0
    loop: false
    publish_clock: false
    stages: ["features", "classifier", "safety"]
    wait_for: [""]
    camera: ""
    image_topic: "/image_raw"
    depth_topic: ""
    camera_info_topic: ""
    fov_deg: 0.0
    listen: "127.0.0.1"
    key_file: ""
    azure_topic: "/body_tracking_data"
    target_frame: ""
    odometry_topic: ""
    mount_xyz: [0.0, 0.0, 0.0]
    mount_rpy_deg: [0.0, 0.0, 0.0]
    max_pose_age_s: 0.25

/**/features:
  ros__parameters:
    autostart: true
    lossless: false
    frame_timeout_s: 1.0
    sensor_height_m: .nan
    sensor_pitch_deg: .nan

/**/classifier:
  ros__parameters:
    autostart: true
    lossless: false
    frame_timeout_s: 1.0
    sensor_height_m: .nan
    sensor_pitch_deg: .nan
    state_dir: "~/.ros/har_ros"
    model: "fusion"
    labels: [""]
    decision_rate_hz: 5.0

/**/safety:
  ros__parameters:
    autostart: true
    lossless: false
    frame_timeout_s: 1.0
    sensor_height_m: .nan
    sensor_pitch_deg: .nan
    state_dir: "~/.ros/har_ros"
    store_alerts: true
    on_floor_after_s: 20.0
    inactive_after_s: 1800.0
    sensor_lost_after_s: 3.0
    remind_after_s: 300.0
    expect_sensor: true
    rest_zones: [""]

/**/care:
  ros__parameters:
    autostart: true
    lossless: false
    state_dir: "~/.ros/har_ros"
    notify: ""
    escalate: ""
    sensor_name: ""
    remind_after_s: 300.0
    escalate_after_s: 600.0
    blind_after_s: 60.0
    journal_days: 90.0
