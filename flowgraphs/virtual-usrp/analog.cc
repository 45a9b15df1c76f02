#include "analog.h"

#include <fstream>
#include <numbers>
#include <random>
#include <sstream>
#include <stdexcept>

namespace virtual_usrp {

std::string text(const Arguments& arguments, const std::string& key, const std::string& otherwise) {
    return arguments.contains(key) ? arguments.at(key) : otherwise;
}

double number(const Arguments& arguments, const std::string& key, double otherwise) {
    if (!arguments.contains(key)) return otherwise;
    std::istringstream given(arguments.at(key));
    double value = 0;
    if (given >> value && given.eof()) return value;
    throw std::invalid_argument(key + "=" + arguments.at(key) + " should be a number");
}

const std::vector<Sample>& unit_noise() {
    static const std::vector<Sample> pool = [] {
        std::mt19937 random;
        std::normal_distribution<float> normal(0, std::numbers::sqrt2 / 2);
        std::vector<Sample> drawn(1 << 16);
        for (Sample& sample : drawn) sample = {normal(random), normal(random)};
        return drawn;
    }();
    return pool;
}

Attenuator::Attenuator(const Arguments& arguments)
    : fixed_db_(number(arguments, "attenuation_db", 50)),
      file_(text(arguments, "attenuator", "")) {}

double Attenuator::amplitude() {
    // A file that is being written is empty for a moment, and leaves the setting as it was.
    if (double read_db = 0; !file_.empty() && std::ifstream(file_) >> read_db) set_db_ = read_db;
    return amplitude_of(-fixed_db_ - set_db_);
}

}  // namespace virtual_usrp
