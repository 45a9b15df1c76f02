#include "dsp/vdl2/receiver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dsp/usable.h"
#include "dsp/vdl2/burst_decoder.h"
#include "dsp/vdl2/dc_remover.h"
#include "dsp/vdl2/demodulator.h"
#include "dsp/vdl2/header.h"
#include "dsp/vdl2/header_search.h"
#include "dsp/vdl2/reed_solomon.h"

namespace aeromodem::vdl2 {
namespace {

// Work is done at fixed places in the stream, so that how it arrives makes no difference.
constexpr long kStepSamples = kSearchSamples;
constexpr long kDiscardSamples = 64 * kStepSamples;
constexpr long kReservedSamples = 32 * kStepSamples;  // most bursts are shorter
// Beyond this, sums of squares would overflow.
constexpr float kLargestSample = 1e15;

// A burst whose sync word has been found.
struct PendingBurst {
    Sync sync;
    std::vector<Decision> opening;     // empty until the header has arrived
    std::vector<std::size_t> lengths;  // the stream lengths still to try, likeliest first
    std::optional<double> loop_hz{};   // the carrier loop that fitted the opening best
    bool searched_header = false;
    bool done = false;

    std::size_t symbols() const {
        return lengths.empty() ? kOpeningSymbols : symbols_for(burst_bits(lengths.front()));
    }
};

class StreamingReceiver final : public Receiver {
public:
    std::vector<Frame> push(std::span<const Sample> samples) override {
        buffer_.reserve(kReservedSamples);
        while (!samples.empty()) {
            const std::size_t room = kStepSamples - buffer_.size() % kStepSamples;
            const auto piece = samples.first(std::min(room, samples.size()));
            append_usable(buffer_, piece, kLargestSample);
            samples = samples.subspan(piece.size());
            if (piece.size() == room) step();
        }
        return std::exchange(frames_, {});
    }

    std::vector<Frame> finish() override {
        // Enough for a burst that ends with the stream, even the longest with a fast clock.
        static constexpr std::array<Sample, 2 * kStepSamples> kSilence{};
        frames_ = push(kSilence);
        for (PendingBurst& burst : pending_) {
            for (advance(burst); !burst.done && !burst.lengths.empty(); advance(burst)) {
                drop_length(burst);
            }
        }
        return std::exchange(frames_, {});
    }

private:
    void step() {
        dc_remover_.remove(std::span(buffer_).last(kStepSamples));
        const long end = std::ssize(buffer_) - kSyncSamples - kGuardSamples;
        for (const Sync& sync : find_syncs(buffer_, end - kStepSamples)) {
            pending_.push_back({.sync = sync, .opening = {}, .lengths = {}});
        }
        for (PendingBurst& burst : pending_) advance(burst);
        std::erase_if(pending_, [](const PendingBurst& burst) { return burst.done; });
        discard_used_samples();
    }

    void advance(PendingBurst& burst) {
        while (!burst.done && has_arrived(burst)) {
            if (burst.opening.empty()) {
                read_opening(burst);
            } else if (decode(burst)) {
                burst.done = true;
            } else {
                drop_length(burst);
            }
        }
    }

    bool has_arrived(const PendingBurst& burst) const {
        return burst.sync.position + samples_needed(burst.symbols()) <= buffer_.size();
    }

    void read_opening(PendingBurst& burst) const {
        Demodulated signal = demodulate(buffer_, burst.sync, kOpeningSymbols);
        burst.opening = std::move(signal.decisions);
        burst.loop_hz = signal.loop_hz;
        if (const auto length = read_header(bits_of(burst.opening))) {
            burst.lengths = {*length};
        } else {
            drop_length(burst);
        }
    }

    static void drop_length(PendingBurst& burst) {
        if (!std::exchange(burst.searched_header, true)) {
            burst.lengths = other_lengths(burst.opening);
        } else {
            burst.lengths.erase(burst.lengths.begin());
        }
        burst.done = burst.lengths.empty();
    }

    bool decode(const PendingBurst& burst) {
        const Demodulated signal = demodulate(buffer_, burst.sync, burst.symbols(), burst.loop_hz);
        DecodedBurst decoded = decode_burst(signal, burst.lengths.front());
        const double sync_s = (buffer_start_ + burst.sync.position) / kSampleRateHz;
        for (Octets& data : decoded.frames) {
            frames_.push_back({.data = std::move(data),
                               .time_s = sync_s - (kRampSymbols + 0.5) / kSymbolRateHz,
                               .snr_db = signal.snr_db(),
                               .carrier_offset_hz = signal.carrier_offset_hz,
                               .corrections = decoded.corrected_octets,
                               .bit_rate = kBitRate,
                               .slots = std::nullopt});
        }
        if (decoded.complete) drop_syncs_within(burst);
        return !decoded.frames.empty();
    }

    // A burst that had a stronger one on top of it would not be complete, so these are only data.
    void drop_syncs_within(const PendingBurst& burst) {
        const double length = burst.symbols() * kSamplesPerSymbol;
        for (PendingBurst& other : pending_) {
            const double later = other.sync.position - burst.sync.position;
            if (later > 0 && later < length) other.done = true;
        }
    }

    void discard_used_samples() {
        const double oldest = pending_.empty() ? buffer_.size() : pending_.front().sync.position;
        const long count = (static_cast<long>(oldest) / kStepSamples - 1) * kStepSamples;
        if (count < kDiscardSamples) return;
        buffer_.erase(buffer_.begin(), buffer_.begin() + count);
        buffer_start_ += count;
        for (PendingBurst& burst : pending_) burst.sync.position -= count;
    }

    // Silence stands in for what came before the stream. Positions count from the buffer's start.
    Samples buffer_ = Samples(kStepSamples);
    long buffer_start_ = -kStepSamples;
    DcRemover dc_remover_;
    std::vector<PendingBurst> pending_;  // oldest first
    std::vector<Frame> frames_;
};

}  // namespace

std::unique_ptr<Receiver> make_receiver() { return std::make_unique<StreamingReceiver>(); }

}  // namespace aeromodem::vdl2
