cmake_minimum_required(VERSION 3.22)
project(regraft_numpy LANGUAGES CXX)

find_package(regraft 0.1 REQUIRED COMPONENTS library)

add_executable(regraft-numpy main.cc)
target_link_libraries(regraft-numpy PRIVATE regraft::library)
