// Registers the driver with SoapySDR, and lets aeromodem.usrp.virtual step a cable's time.
#include <SoapySDR/Registry.hpp>

#include "cable.h"
#include "device.h"

namespace virtual_usrp {
namespace {

// It answers only to its driver's name, so that no search for real radios ever finds it.
SoapySDR::KwargsList find_devices(const SoapySDR::Kwargs& arguments) {
    const bool named = arguments.contains("driver") && arguments.contains("serial");
    if (!named || arguments.contains("absent")) return {};
    return {arguments};
}

const SoapySDR::Registry registration("aerorig", &find_devices, &make_device,
                                      SOAPY_SDR_ABI_VERSION);

}  // namespace

// False if the radios were not handed that many bursts, in all, within the timeout.
extern "C" [[gnu::visibility("default")]] bool virtual_usrp_advance(const char* cable_name,
                                                                    double to_s, long bursts,
                                                                    double timeout_s) {
    const auto cable = Cable::existing(cable_name);
    if (!cable) return false;
    Lock lock = cable->lock();
    return cable->advance(lock, to_s, bursts, timeout_s);
}

}  // namespace virtual_usrp
