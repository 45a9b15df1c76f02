# The modems' signal processing and GNU Radio blocks.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
# Only the pybind11 that GNU Radio was built with can derive from its block types.
find_package(pybind11 CONFIG REQUIRED PATHS /usr NO_DEFAULT_PATH)
find_package(spdlog CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS thread)
find_package(PkgConfig REQUIRED)
pkg_check_modules(gnuradio REQUIRED IMPORTED_TARGET gnuradio-runtime)
find_library(gnuradio_fec gnuradio-fec REQUIRED)
find_library(fftw fftw3f REQUIRED)
find_library(fftw_threads fftw3f_threads REQUIRED)

# Receivers zero the samples that are not finite, so complex products need no care for them.
add_compile_options(-Wall -Wextra -fcx-limited-range -fno-math-errno)
# Vectors never cross from one set of instructions to another, and nothing reads the FPU's flags.
add_compile_options(-Wno-psabi -fno-trapping-math)
# Every CPU rounds alike only if none fuses a multiplication with an addition.
add_compile_options(-ffp-contract=off)

add_library(dsp STATIC
    dsp/channel.cc
    dsp/downconverter.cc
    dsp/fir.cc
    dsp/integers.cc
    dsp/interpolator.cc
    dsp/modulator.cc
    dsp/noise.cc
    dsp/oscillator.cc
    dsp/usable.cc
    dsp/watterson.cc
    dsp/waveforms.cc
    dsp/hfdl/baseband.cc
    dsp/hfdl/burst_decoder.cc
    dsp/hfdl/channel_model.cc
    dsp/hfdl/correlator.cc
    dsp/hfdl/data_decoder.cc
    dsp/hfdl/detector.cc
    dsp/hfdl/encoder.cc
    dsp/hfdl/equaliser.cc
    dsp/hfdl/estimator.cc
    dsp/hfdl/format.cc
    dsp/hfdl/gain_track.cc
    dsp/hfdl/list_decoder.cc
    dsp/hfdl/path_search.cc
    dsp/hfdl/pdu.cc
    dsp/hfdl/pdu_decoder.cc
    dsp/hfdl/readings.cc
    dsp/hfdl/receiver.cc
    dsp/hfdl/rivals.cc
    dsp/hfdl/symbols.cc
    dsp/hfdl/trellis.cc
    dsp/hfdl/tuned.cc
    dsp/hfdl/turbo.cc
    dsp/hfdl/waveform.cc
    dsp/vdl2/burst_decoder.cc
    dsp/vdl2/dc_remover.cc
    dsp/vdl2/demodulator.cc
    dsp/vdl2/filters.cc
    dsp/vdl2/hdlc.cc
    dsp/vdl2/header.cc
    dsp/vdl2/header_search.cc
    dsp/vdl2/parity_solver.cc
    dsp/vdl2/receiver.cc
    dsp/vdl2/reed_solomon.cc
    dsp/vdl2/second_look.cc
    dsp/vdl2/sync.cc
    dsp/vdl2/transmitter.cc
    dsp/vdl2/waveform.cc
)
target_include_directories(dsp PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# One unit for each folder, since a file takes longer over the headers than over its own code.
set_target_properties(dsp PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(dsp_sources dsp SOURCES)
foreach(source IN LISTS dsp_sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_link_libraries(dsp PRIVATE Boost::headers ${gnuradio_fec} ${fftw_threads} ${fftw})

pybind11_add_module(_native NO_EXTRAS
    blocks/bindings.cc
    blocks/burst_framer.cc
    blocks/carrier_sense.cc
    blocks/channel_block.cc
    blocks/frame_sink.cc
    blocks/half_duplex.cc
    blocks/loopback.cc
    blocks/pdu.cc
    blocks/radio_bindings.cc
    blocks/radio_sink.cc
    blocks/receiver_block.cc
    blocks/transmitter_block.cc
)
# The blocks only move data, and parsing GNU Radio's headers is most of their build time.
set_target_properties(_native PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(_native PRIVATE -O1)
target_link_libraries(_native PRIVATE dsp PkgConfig::gnuradio spdlog::spdlog Boost::thread)
install(TARGETS _native LIBRARY DESTINATION aeromodem)

add_subdirectory(virtual-usrp)
