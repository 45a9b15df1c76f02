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

// False if, within the timeout, that radio was not handed what it is to send up to `to_s`.
extern "C" [[gnu::visibility("default")]] bool virtual_usrp_await(const char* cable_name,
                                                                  const char* serial, long bursts,
                                                                  double to_s, double timeout_s) {
    const auto cable = Cable::existing(cable_name);
    if (!cable) return false;
    Lock lock = cable->lock();
    return cable->await(lock, serial, bursts, to_s, timeout_s);
}

extern "C" [[gnu::visibility("default")]] void virtual_usrp_advance(const char* cable_name,
                                                                    double to_s) {
    if (const auto cable = Cable::existing(cable_name)) {
        const Lock lock = cable->lock();
        cable->advance(to_s);
    }
}

}  // namespace virtual_usrp
