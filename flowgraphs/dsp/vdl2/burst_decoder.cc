#include "dsp/vdl2/burst_decoder.h"

#include <algorithm>
#include <map>

#include "dsp/octets.h"
#include "dsp/vdl2/hdlc.h"
#include "dsp/vdl2/header.h"
#include "dsp/vdl2/parity_solver.h"
#include "dsp/vdl2/reed_solomon.h"
#include "dsp/vdl2/second_look.h"

namespace aeromodem::vdl2 {
namespace {

using Mended = std::vector<std::optional<Block>>;  // nothing for a block beyond repair
using FramesByPosition = std::map<std::size_t, FoundFrame>;

std::vector<Block> deinterleave(std::span<const Decision> decisions, std::size_t stream_bits) {
    const Bits bits = bits_of(decisions);
    const Octets sent = pack(std::span(bits).subspan(kHeaderBits));
    std::vector<Block> blocks = blocks_for(stream_bits);
    const std::uint8_t* next = sent.data();
    Block* first = blocks.data();
    for (const Cell cell : sending_order(blocks)) first[cell.block].octets[cell.column] = *next++;
    return blocks;
}

void collect_frames(const std::vector<Block>& received, const Mended& mended,
                    std::size_t stream_bits, FramesByPosition& frames) {
    Octets data;
    for (std::size_t i = 0; i < received.size(); ++i) {
        const Block& block = mended[i] ? *mended[i] : received[i];
        data.insert(data.end(), block.octets.begin(), block.octets.begin() + block.data_octets);
    }
    const Stream stream(data, stream_bits);
    const auto block_at = [&](std::size_t bit) { return &mended[bit / (8 * kBlockDataOctets)]; };
    for (FoundFrame& frame : find_frames(stream)) {
        if (std::all_of(block_at(frame.begin_bit), block_at(frame.end_bit - 1) + 1,
                        [](const auto& block) { return block.has_value(); })) {
            frames.try_emplace(frame.begin_bit, std::move(frame));
        }
    }
}

bool fills_stream(const FramesByPosition& frames, std::size_t stream_bits) {
    std::size_t bits = kFlagBits;
    for (const auto& [begin_bit, frame] : frames) bits += frame.end_bit - begin_bit + kFlagBits;
    return bits == stream_bits;
}

int count_corrections(const std::vector<Block>& received, const Mended& mended) {
    int count = 0;
    for (std::size_t i = 0; i < received.size(); ++i) {
        if (!mended[i] || mended[i]->octets == received[i].octets) continue;
        for (std::size_t column = 0; column < kBlockOctets; ++column) {
            count += received[i].sends(column) &&
                     received[i].octets[column] != mended[i]->octets[column];
        }
    }
    return count;
}

}  // namespace

DecodedBurst decode_burst(const Demodulated& signal, std::size_t stream_bits) {
    const std::vector<Block> received = deinterleave(signal.decisions, stream_bits);
    Mended mended;
    for (const Block& block : received) mended.push_back(block.corrected());
    FramesByPosition frames;
    collect_frames(received, mended, stream_bits, frames);

    if (!fills_stream(frames, stream_bits)) {
        // The RS decoder "mends" one hopeless block in six, so the solver's answer is preferred.
        const std::vector<Decision> decisions = decide_again(signal);
        const Mended solved = solve_from_parity(deinterleave(decisions, stream_bits), decisions);
        for (std::size_t i = 0; i < solved.size(); ++i) {
            if (solved[i]) mended[i] = solved[i];
        }
        collect_frames(received, mended, stream_bits, frames);
    }

    DecodedBurst burst{{}, count_corrections(received, mended), fills_stream(frames, stream_bits)};
    for (auto& [begin_bit, frame] : frames) burst.frames.push_back(std::move(frame.data));
    return burst;
}

}  // namespace aeromodem::vdl2
