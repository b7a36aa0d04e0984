cmake_minimum_required(VERSION 3.20)
project(user_program CXX)

find_package(ocl4dnn_ext 0.1 REQUIRED)
add_executable(user_program main.cpp)
target_link_libraries(user_program PRIVATE ocl4dnn_ext::ocl4dnn_ext)
