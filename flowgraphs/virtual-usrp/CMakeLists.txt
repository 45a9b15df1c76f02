# The SoapySDR device that stands in for a USRP. docs/virtual-usrp.md says what it models.
pkg_check_modules(soapysdr REQUIRED IMPORTED_TARGET SoapySDR)

add_library(virtual_usrp MODULE cable.cc device.cc model.cc module.cc radio.cc)
set_target_properties(virtual_usrp PROPERTIES UNITY_BUILD ON)
target_link_libraries(virtual_usrp PRIVATE PkgConfig::soapysdr)
install(TARGETS virtual_usrp LIBRARY DESTINATION aeromodem/usrp)
