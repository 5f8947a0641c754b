cmake_minimum_required(VERSION 3.18...4.0)
project(device_link C CXX CUDA)

# Every target keeps its device code relocatable; only the executable is device-linked.
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(device STATIC device.cu)
foreach(side left right)
  add_library(${side} STATIC caller.cu)
  target_compile_definitions(${side} PRIVATE SIDE=${side})
  target_link_libraries(${side} PUBLIC device)
endforeach()

add_executable(diamond main.c)
target_compile_definitions(diamond PRIVATE DIAMOND)
target_link_libraries(diamond PRIVATE left right)
set_target_properties(diamond PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
