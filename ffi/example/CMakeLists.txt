cmake_minimum_required(VERSION 3.20)
project(covarium_example C)

# Where the SDK is. In the SDK itself, that is the folder above this one.
find_package(Covarium REQUIRED CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}/..")

# Before building: covarium export MODEL -o BUILD_FOLDER/model.h --camera FORMAT:WxH
add_executable(example main.c startup.c)
target_include_directories(example PRIVATE "${CMAKE_BINARY_DIR}")
target_link_libraries(example PRIVATE Covarium::covarium)
