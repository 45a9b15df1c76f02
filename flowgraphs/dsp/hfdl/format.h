// The layout of an HFDL burst and its eight modes (ARINC 635; ICAO Annex 10, volume III, ch. 11).
#pragma once

#include <array>
#include <string_view>

#include "dsp/types.h"

namespace aeromodem::hfdl {

constexpr double kSymbolRate = 1800;
constexpr double kSampleRate = 2 * kSymbolRate;
constexpr double kRollOff = 0.31;  // of the root-raised-cosine pulse; unconfirmed
constexpr double kSnrBandwidthHz = 3000;

// The known sequences, as BPSK bits in time order.
constexpr std::string_view kSequenceA =
    "0101101110111100011101000101011100000011110110011000100100111001"
    "111100100000100011010101001101101001010000101100001100101111111";
constexpr std::string_view kSequenceM =
    "0111011011110100010110010111110001000000110011011000111001110101"
    "110000100110000010101011010010010100111100100011010100001111111";
constexpr std::string_view kSequenceT = "000100110101111";
constexpr std::string_view kScrambler =
    "000100110001101111000100001001010000111110001100000101011110"
    "111111001101011010101110110010011001011011100010001101101000";

// Lengths and positions, in symbols from the start of the prekey.
constexpr int kSequenceLength = 127;  // of A and of M
constexpr int kProbeLength = 15;
constexpr int kBlockLength = 30;  // data symbols between two probes
constexpr int kBlockPeriod = kBlockLength + kProbeLength;
constexpr int kFirstA = 448;
constexpr int kFirstM1 = kFirstA + 2 * kSequenceLength;
constexpr int kFirstTraining = kFirstM1 + kSequenceLength + kProbeLength;
constexpr int kFirstData = kFirstTraining + 9 * kProbeLength;

struct Mode {
    int bit_rate;
    int slots;
    int bits_per_symbol;
    int copies;  // of each coded bit
    int m1_shift;

    constexpr int blocks() const { return slots == 1 ? 72 : 168; }
    constexpr int data_symbols() const { return blocks() * kBlockLength; }
    constexpr int burst_symbols() const { return kFirstData + blocks() * kBlockPeriod; }
    constexpr int channel_bits() const { return data_symbols() * bits_per_symbol; }
    constexpr int coded_bits() const { return channel_bits() / copies; }
    constexpr int user_bits() const { return coded_bits() / 2; }
    constexpr int largest_pdu() const { return user_bits() / 8 - 1; }  // one octet is the flush
};

inline constexpr std::array<Mode, 8> kModes{{
    {300, 1, 1, 2, 72},
    {600, 1, 1, 1, 82},
    {1200, 1, 2, 1, 113},
    {1800, 1, 3, 1, 123},
    {300, 2, 1, 2, 61},
    {600, 2, 1, 1, 103},
    {1200, 2, 2, 1, 93},
    {1800, 2, 3, 1, 9},
}};

// Throws std::invalid_argument if there is no such mode.
const Mode& find_mode(int bit_rate, int slots);

// What `make` gives for a mode, made once.
template <auto make>
const auto& for_mode(const Mode& mode) {
    static const auto tables = [] {
        std::vector<decltype(make(kModes[0]))> all;
        for (const Mode& each : kModes) all.push_back(make(each));
        return all;
    }();
    return tables[&find_mode(mode.bit_rate, mode.slots) - kModes.data()];
}

// A symbol is a phase in eighths of a turn.
using Phase = uint8_t;
constexpr Phase kHalfTurn = 4;

constexpr float kDiagonal = 0.70710678f;
inline constexpr std::array<Sample, 8> kPoints{{
    {1, 0},
    {kDiagonal, kDiagonal},
    {0, 1},
    {-kDiagonal, kDiagonal},
    {-1, 0},
    {-kDiagonal, -kDiagonal},
    {0, -1},
    {kDiagonal, -kDiagonal},
}};

// The phase of a Gray-coded label, whose most significant bit is the earliest.
constexpr Phase label_phase(int label, int bits_per_symbol) {
    return (label ^ (label >> 1) ^ (label >> 2)) << (3 - bits_per_symbol);
}

constexpr bool is_scrambled(int data_symbol) {
    return kScrambler[data_symbol % kScrambler.size()] == '1';
}

constexpr int data_position(int data_symbol) {
    return kFirstData + data_symbol / kBlockLength * kBlockPeriod + data_symbol % kBlockLength;
}

// A burst with its known symbols in place and phase 0 where the data goes.
std::vector<Phase> empty_burst(const Mode& mode);

// For each channel bit, in the order sent, the coded bit that it carries: the repetition and the
// interleaver in one table.
const std::vector<int>& coded_bit_order(const Mode& mode);

}  // namespace aeromodem::hfdl
