# The unit tests of flowgraphs/dsp. `make test-dsp` builds and runs them; the wheel leaves them out.
cmake_minimum_required(VERSION 3.25)
project(dsp_tests LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
set(DSP_LIBRARY "" CACHE FILEPATH "The libdsp.a that set-up built. Without one, it is built here.")

if(DSP_LIBRARY)
    add_library(dsp STATIC IMPORTED)
    set_target_properties(dsp PROPERTIES IMPORTED_LOCATION "${DSP_LIBRARY}")
    target_include_directories(dsp INTERFACE "${root}/flowgraphs")
    target_link_libraries(dsp INTERFACE gnuradio-fec fftw3f_threads fftw3f)
else()
    add_subdirectory("${root}/flowgraphs" flowgraphs EXCLUDE_FROM_ALL)
endif()

find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(dsp_tests ${sources})
# Parsing GoogleTest's headers and optimising the tests would take far longer than running them.
set_target_properties(dsp_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
target_compile_options(dsp_tests PRIVATE -O0 -Wall -Wextra -Werror -Wno-psabi)
target_compile_definitions(dsp_tests PRIVATE VECTORS_FOLDER="${root}/fixtures/vectors")
target_include_directories(dsp_tests PRIVATE "${root}")
target_link_libraries(dsp_tests PRIVATE dsp GTest::gtest_main nlohmann_json::nlohmann_json)
