cmake_minimum_required(VERSION 3.16)
project(crowd_perception)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES builtin_interfaces std_msgs)
ament_export_dependencies(rosidl_default_runtime)
# CMake refuses to export NumPy's include folder when that lies in a .venv inside the checkout.
if(TARGET ${PROJECT_NAME}__rosidl_generator_py)
  set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endif()

foreach(node density association tracker flow forecast safety pipeline markers detections overlay pilot station replay)
  configure_file(resource/node.in nodes/${node} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/nodes/${node} DESTINATION lib/${PROJECT_NAME})
endforeach()
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # The nodes' tests, which need only what the package itself does. `make test` runs all.
  ament_add_pytest_test(nodes test/installed TIMEOUT 600 ENV PYTEST_ADDOPTS=--noconftest)
endif()

ament_package()

# The message generator installs a Python package of the same name, with an empty __init__.py, so
# ament_python_install_package cannot be used. Its rules are made inside ament_package(): ours come after.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_dir}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE PATTERN definitions EXCLUDE)
install(DIRECTORY msg/ DESTINATION ${python_dir}/${PROJECT_NAME}/io/messages/definitions)  # a link in the source
