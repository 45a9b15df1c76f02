#pragma once

#include <SoapySDR/Device.hpp>

namespace virtual_usrp {

// A radio behind SoapySDR's interface, as much of it as UHD's bridge uses.
SoapySDR::Device* make_device(const SoapySDR::Kwargs& arguments);

}  // namespace virtual_usrp
