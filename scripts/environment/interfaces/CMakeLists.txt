# Builds the msg folder beside it, as a package named after this folder.
cmake_minimum_required(VERSION 3.20)
get_filename_component(package ${CMAKE_CURRENT_SOURCE_DIR} NAME)
project(${package})

foreach(dependency ament_cmake rosidl_default_generators geometry_msgs std_msgs)
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB messages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg)
rosidl_generate_interfaces(${package} ${messages} DEPENDENCIES geometry_msgs std_msgs)
ament_package()
