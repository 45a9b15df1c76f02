# The modems' signal processing under AddressSanitizer and UBSan. The compiler is the one that builds
# the modems, and only libFuzzer's library is Clang's.
cmake_minimum_required(VERSION 3.25)
project(fuzz_receivers LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

file(GLOB clang /usr/lib/llvm-14/lib/clang/14.*)
find_library(libfuzzer clang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR} PATHS ${clang}/lib/linux REQUIRED)
file(COPY ${clang}/include/fuzzer DESTINATION include)

cmake_path(SET flowgraphs NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../../flowgraphs)
include_directories(${flowgraphs} ${CMAKE_CURRENT_BINARY_DIR}/include)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${flowgraphs}/dsp/*.cc)
add_library(dsp OBJECT harness.cc ${sources})
target_precompile_headers(dsp PRIVATE <algorithm> <complex> <functional> <memory> <vector>)
# One set of vector instructions is enough, since all are compiled from the same source.
target_compile_options(dsp PRIVATE
    ${sanitizers} -fsanitize-coverage=trace-pc -O1 -g1 -fcx-limited-range -fno-math-errno -Wno-psabi
    -D_GLIBCXX_ASSERTIONS "-Dtarget_clones(...)=hot" -Dflatten=hot)

add_executable(receivers coverage.cc)
target_compile_options(receivers PRIVATE -O2)
target_link_options(receivers PRIVATE ${sanitizers} LINKER:--wrap=__sanitizer_cov_trace_pc)
target_link_libraries(receivers PRIVATE dsp ${libfuzzer} gnuradio-fec fftw3f_threads fftw3f)
