// What the virtual device and the emulator share: device arguments, noise and the attenuators.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <string>
#include <vector>

namespace virtual_usrp {

using Sample = std::complex<float>;
using Arguments = std::map<std::string, std::string>;

std::string text(const Arguments& arguments, const std::string& key, const std::string& otherwise);
// Throws std::invalid_argument if the value is no number.
double number(const Arguments& arguments, const std::string& key, double otherwise);

inline double amplitude_of(double db) { return std::pow(10, db / 20); }

inline Sample clipped(Sample sample) {
    return {std::clamp(sample.real(), -1.0f, 1.0f), std::clamp(sample.imag(), -1.0f, 1.0f)};
}

// Drawn once and read from random places: good for a noise floor, but not for error rates.
const std::vector<Sample>& unit_noise();

// The loss on the way to a receiver: `attenuation_db`, and the decibels in the file `attenuator`.
class Attenuator {
public:
    explicit Attenuator(const Arguments& arguments);

    double amplitude();

private:
    const double fixed_db_;
    const std::string file_;
    double set_db_ = 0;
};

}  // namespace virtual_usrp
