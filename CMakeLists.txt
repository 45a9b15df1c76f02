# The native parts of the wheel. pip runs this, through scikit-build-core.
cmake_minimum_required(VERSION 3.25)
project(aerorig LANGUAGES C CXX)

add_subdirectory(flowgraphs)
add_subdirectory(rig/preload)
add_subdirectory(target-agents)
