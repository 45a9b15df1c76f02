#include "model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace virtual_usrp {

const Model& find_model(const std::string& name) {
    static const std::map<std::string, Model> models{
        {"b210", {70e6, 6e9, 0, 89.75, 76, 20, -10}},
        {"n210-wbx", {68.75e6, 2.2e9, 100e6, 25, 31.5, 20, -10}},
        {"n210-lf", {0, 0, 100e6, 0, 0, 7, 7}},
    };
    const auto found = models.find(name);
    if (found == models.end()) {
        throw std::invalid_argument("there is no virtual model '" + name +
                                    "'; choose b210, n210-wbx or n210-lf");
    }
    return found->second;
}

double coerce_rate_hz(double master_clock_hz, double wanted_hz) {
    constexpr double kLargestDivisor = 512;
    const double divisor = std::clamp(master_clock_hz / wanted_hz, 1.0, kLargestDivisor);
    const double step = divisor > 256 ? 4 : divisor > 128 ? 2 : 1;
    return master_clock_hz / (step * std::round(divisor / step));
}

}  // namespace virtual_usrp
