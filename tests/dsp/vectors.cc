#include "tests/dsp/vectors.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "tests/dsp/notation.h"

namespace aeromodem {
namespace {

nlohmann::json read_vectors(const std::string& name) {
    const std::string path = VECTORS_FOLDER "/" + name;
    std::ifstream file(path);
    if (!file) throw std::runtime_error("can't read " + path);
    const nlohmann::json vectors = nlohmann::json::parse(file).at("vectors");
    if (vectors.empty()) throw std::runtime_error(path + " has no vectors");
    return vectors;
}

std::vector<Octets> each_hex(const nlohmann::json& texts) {
    std::vector<Octets> all;
    for (const auto& text : texts) all.push_back(hex(text));
    return all;
}

}  // namespace

const std::vector<Vdl2Vector>& vdl2_vectors() {
    static const auto vectors = [] {
        std::vector<Vdl2Vector> all;
        for (const auto& each : read_vectors("vdl2.json")) {
            all.push_back({.name = each.at("name"),
                           .frames = each_hex(each.at("frames_hex")),
                           .length_bits = each.at("length_bits"),
                           .header = digits(each.at("header_bits").get<std::string>()),
                           .block_data_octets = each.at("block_data_octets"),
                           .parity_sent = each_hex(each.at("rs_parity_sent_hex")),
                           .interleaved = hex(each.at("interleaved_hex")),
                           .phase_steps = each.at("phase_steps")});
        }
        return all;
    }();
    return vectors;
}

const std::vector<HfdlVector>& hfdl_vectors() {
    static const auto vectors = [] {
        std::vector<HfdlVector> all;
        for (const auto& each : read_vectors("hfdl.json")) {
            all.push_back({.bit_rate = each.at("bit_rate"),
                           .slots = each.at("slots"),
                           .mpdu = hex(each.at("mpdu_hex")),
                           .phases = digits(each.at("symbols").get<std::string>())});
        }
        return all;
    }();
    return vectors;
}

}  // namespace aeromodem
