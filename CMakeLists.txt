cmake_minimum_required(VERSION 3.21)
project(har_ros)

option(INSTALL_SOURCES "Install the Python package, launch files and settings too" ON)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

# After --symlink-install this file links to our source, and the generator would empty it.
file(REMOVE "${CMAKE_BINARY_DIR}/rosidl_generator_py/har_ros/__init__.py")

file(GLOB interfaces RELATIVE "${CMAKE_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(har_ros ${interfaces} DEPENDENCIES geometry_msgs std_msgs)

# The ROS wheels name Python's headers on the machine that built them; the generator finds ours.
get_directory_property(python_targets IMPORTED_TARGETS)
list(FILTER python_targets INCLUDE REGEX "__rosidl_generator_py$")
set_target_properties(${python_targets} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

function(install_executable name module destination)
  file(WRITE "${CMAKE_BINARY_DIR}/executables/${name}" "#!${Python3_EXECUTABLE}
try:
    from har_ros.${module} import main
except KeyboardInterrupt:
    raise SystemExit(130)
raise SystemExit(main())
")
  file(CHMOD "${CMAKE_BINARY_DIR}/executables/${name}" PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${CMAKE_BINARY_DIR}/executables/${name}" DESTINATION ${destination})
endfunction()

install_executable(har cli.main bin)
foreach(node driver features classifier safety care pipeline)
  install_executable(${node} nodes.${node} lib/har_ros)
endforeach()

if(INSTALL_SOURCES)
  # The generator has made a Python package of this name, so ours is laid over it.
  set(package "${PYTHON_INSTALL_DIR}/har_ros")
  install(DIRECTORY har_ros/ DESTINATION "${package}" PATTERN "*.pyc" EXCLUDE)
  install(DIRECTORY config msg srv DESTINATION "${package}/share")
  install(DIRECTORY config launch DESTINATION share/har_ros PATTERN "*.pyc" EXCLUDE)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
