#include "dsp/hfdl/receiver.h"

#include <cmath>

#include "dsp/hfdl/burst_decoder.h"
#include "dsp/hfdl/detector.h"
#include "dsp/usable.h"

namespace aeromodem::hfdl {
namespace {

constexpr long kHistory = std::max(kSearchBefore, kSamplesBeforeA);
constexpr long kPastEchoes = 4 * kLongestDelay;
constexpr long kShortestBurst = 2 * (kModes.front().burst_symbols() - kFirstA);

class StreamReceiver final : public Receiver {
public:
    std::vector<Frame> push(std::span<const Sample> samples) override {
        append_usable(held_, samples, INFINITY);
        std::vector<Frame> frames;
        while (has_enough()) step(frames);
        held_.erase(held_.begin(), held_.begin() + (cursor_ - kHistory - first_));
        first_ = cursor_ - kHistory;
        return frames;
    }

    // The code can mend a burst that is cut short, but not one that is mostly missing.
    std::vector<Frame> finish() override {
        const long last_start = end() - kShortestBurst / 4;
        std::vector<Frame> frames;
        while (cursor_ < last_start) {
            if (!has_enough()) held_.resize(needed() - first_);
            step(frames);
        }
        return frames;
    }

private:
    long end() const { return first_ + std::ssize(held_); }
    bool has_enough() const { return needed() <= end(); }
    long burst_end() const {
        return cursor_ + burst_samples(*found_->modes.front()) - kSamplesBeforeA;
    }
    long needed() const {
        if (!found_) return cursor_ + kSearchAfter;
        return scouting() ? scout_ + kSearchAfter : burst_end();
    }

    // A faint preamble may be noise. Waiting out two slots for it would hold back a real burst that
    // ends sooner, so the search goes on meanwhile.
    bool scouting() const { return !found_->clear && scout_ + kShortestBurst < burst_end(); }

    void scout() {
        const std::optional<Detection> rival = search(&held_[scout_ - first_]);
        if (rival && rival->clear) {
            cursor_ = scout_ + rival->position;
            found_ = rival;
        }
        scout_ += rival ? rival->position + kPastEchoes : kSearchStride;
    }

    void step(std::vector<Frame>& frames) {
        const Sample* here = &held_[cursor_ - first_];
        if (!found_) {
            found_ = search(here);
            cursor_ += found_ ? found_->position : kSearchStride;
            scout_ = cursor_ + kPastEchoes;
            return;
        }
        if (scouting()) return scout();
        const Mode& mode = *found_->modes.front();
        std::optional<Frame> frame = decode_burst(here - kSamplesBeforeA, mode, found_->offset_hz);
        if (!frame && found_->modes.size() > 1) {
            found_->modes.erase(found_->modes.begin());
            return;
        }
        if (frame) {
            frame->time_s += (cursor_ - kSamplesBeforeA) / kSampleRate;
            frames.push_back(*frame);
        }
        cursor_ += frame && frame->intact ? 2 * (mode.burst_symbols() - kFirstA) : kPastEchoes;
        found_.reset();
    }

    // Positions count samples from the start of the stream, before which there is silence.
    Samples held_ = Samples(kHistory);
    long first_ = -kHistory;
    long cursor_ = 0;  // where the search goes on, or the first A of the burst that it found
    long scout_ = 0;
    std::optional<Detection> found_;
};

}  // namespace

std::unique_ptr<Receiver> make_receiver() { return std::make_unique<StreamReceiver>(); }

}  // namespace aeromodem::hfdl
