# The SoapySDR device that stands in for a USRP, and the emulator of N210s on the network.
# docs/reference/virtual-radios.md says what they model.
pkg_check_modules(soapysdr REQUIRED IMPORTED_TARGET SoapySDR)

add_library(virtual_usrp MODULE analog.cc cable.cc device.cc model.cc module.cc radio.cc)
target_link_libraries(virtual_usrp PRIVATE PkgConfig::soapysdr)

add_executable(n210_emulator
    analog.cc
    model.cc
    n210/clock.cc
    n210/firmware.cc
    n210/front_end.cc
    n210/main.cc
    n210/n210.cc
    n210/receiver.cc
    n210/transmitter.cc
    n210/udp.cc
)
target_include_directories(n210_emulator PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

set_target_properties(virtual_usrp n210_emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS virtual_usrp n210_emulator DESTINATION aeromodem/usrp)
