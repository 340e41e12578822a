cmake_minimum_required(VERSION 3.21)
project(saxpy LANGUAGES HIP)

add_executable(saxpy saxpy.hip)
