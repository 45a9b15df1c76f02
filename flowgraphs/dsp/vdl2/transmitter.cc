#include "dsp/vdl2/transmitter.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "dsp/octets.h"
#include "dsp/vdl2/air_interface.h"
#include "dsp/vdl2/hdlc.h"
#include "dsp/vdl2/header.h"
#include "dsp/vdl2/reed_solomon.h"

namespace aeromodem::vdl2 {
namespace {

using std::to_string;

constexpr std::array<int, kPhases> kStepOfTriplet = [] {
    std::array<int, kPhases> steps{};
    for (int step = 0; step < kPhases; ++step) steps[kTripletOfStep[step]] = step;
    return steps;
}();

Stream checked_stream(const std::vector<Octets>& frames) {
    if (frames.empty()) throw std::invalid_argument("a VDL2 burst needs at least one frame");
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (frames[i].size() >= kShortestFrameOctets) continue;
        throw std::invalid_argument("frame " + to_string(i + 1) + " has " +
                                    to_string(frames[i].size()) + " octets; an AVLC frame has " +
                                    to_string(kShortestFrameOctets) +
                                    " or more (two addresses, control and FCS)");
    }
    Stream stream = hdlc_stream(frames);
    if (stream.size() > kLongestStreamBits) {
        throw std::invalid_argument("the frames take " + to_string(stream.size()) +
                                    " bits with flags and stuffing; a VDL2 burst holds at most " +
                                    to_string(kLongestStreamBits));
    }
    return stream;
}

Octets protect_and_interleave(const Stream& stream) {
    const std::span data = stream.octets();
    std::vector<Block> blocks = blocks_for(stream.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        std::copy_n(&data[i * kBlockDataOctets], blocks[i].data_octets, blocks[i].octets.begin());
        blocks[i].set_parity();
    }
    const std::vector<Cell> order = sending_order(blocks);
    Octets sent(order.size());
    std::ranges::transform(order, sent.begin(), [first = blocks.data()](Cell cell) {
        return first[cell.block].octets[cell.column];
    });
    return sent;
}

std::size_t symbols_around(const Stream& stream) {
    return kRampSymbols + kSyncSymbols + symbols_for(burst_bits(stream.size()));
}

}  // namespace

std::size_t burst_symbol_count(const std::vector<Octets>& frames) {
    return symbols_around(checked_stream(frames));
}

Samples burst_symbols(const std::vector<Octets>& frames) {
    const Stream stream = checked_stream(frames);
    const Bits body = unpack(protect_and_interleave(stream));
    Bits bits = make_header(stream.size());
    bits.reserve(bits.size() + body.size() + kBitsPerSymbol);
    bits.insert(bits.end(), body.begin(), body.end());
    scramble(bits);
    bits.resize(kBitsPerSymbol * symbols_for(bits.size()));

    int phase = 0;
    Samples symbols(symbols_around(stream), 0);
    Sample* next = std::fill_n(symbols.data(), kRampSymbols, kConstellation[phase]);
    const auto send = [&](int step) {
        std::memcpy(next++, &kConstellation[wrap_phase(phase += step)], sizeof(Sample));
    };
    for (const int step : kSyncSteps) send(step);
    for (const std::uint8_t *bit = bits.data(), *end = bit + bits.size(); bit < end; bit += 3) {
        send(kStepOfTriplet[4 * bit[0] + 2 * bit[1] + bit[2]]);
    }
    return symbols;
}

}  // namespace aeromodem::vdl2
