#include "dsp/vdl2/transmitter.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "dsp/vdl2/air_interface.h"
#include "dsp/vdl2/hdlc.h"
#include "dsp/vdl2/header.h"
#include "dsp/vdl2/octets.h"
#include "dsp/vdl2/reed_solomon.h"

namespace aeromodem::vdl2 {
namespace {

using std::to_string;

constexpr std::array<int, kPhases> kStepOfTriplet = [] {
    std::array<int, kPhases> steps{};
    for (int step = 0; step < kPhases; ++step) steps[kTripletOfStep[step]] = step;
    return steps;
}();

Bits checked_stream(const std::vector<Octets>& frames) {
    if (frames.empty()) throw std::invalid_argument("a VDL2 burst needs at least one frame");
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (frames[i].size() >= kShortestFrameOctets) continue;
        throw std::invalid_argument("frame " + to_string(i + 1) + " has " +
                                    to_string(frames[i].size()) + " octets; an AVLC frame has " +
                                    to_string(kShortestFrameOctets) +
                                    " or more (two addresses, control and FCS)");
    }
    Bits stream = hdlc_stream(frames);
    if (stream.size() > kLongestStreamBits) {
        throw std::invalid_argument("the frames take " + to_string(stream.size()) +
                                    " bits with flags and stuffing; a VDL2 burst holds at most " +
                                    to_string(kLongestStreamBits));
    }
    return stream;
}

Octets protect_and_interleave(const Bits& stream) {
    const Octets data = pack(stream);
    std::vector<Block> blocks = blocks_for(stream.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        std::copy_n(&data[i * kBlockDataOctets], blocks[i].data_octets, blocks[i].octets.begin());
        blocks[i].set_parity();
    }
    Octets sent;
    for (const Cell& cell : sending_order(blocks)) {
        sent.push_back(blocks[cell.block].octets[cell.column]);
    }
    return sent;
}

}  // namespace

Samples burst_symbols(const std::vector<Octets>& frames) {
    const Bits stream = checked_stream(frames);
    Bits bits = make_header(stream.size());
    const Bits body = unpack(protect_and_interleave(stream));
    bits.insert(bits.end(), body.begin(), body.end());
    scramble(bits);
    bits.resize(kBitsPerSymbol * symbols_for(bits.size()));

    int phase = 0;
    Samples symbols(kRampSymbols + kSyncSymbols + symbols_for(bits.size()), kConstellation[phase]);
    Sample* next = &symbols[kRampSymbols];
    const auto send = [&](int step) { *next++ = kConstellation[phase = wrap_phase(phase + step)]; };
    for (const int step : kSyncSteps) send(step);
    for (std::size_t i = 0; i < bits.size(); i += kBitsPerSymbol) {
        const int triplet = bits[i] << 2 | bits[i + 1] << 1 | bits[i + 2];
        send(kStepOfTriplet[triplet]);
    }
    return symbols;
}

}  // namespace aeromodem::vdl2
