#pragma once

#include <gnuradio/sync_block.h>

#include <mutex>
#include <optional>
#include <span>

#include "dsp/types.h"

namespace aeromodem::blocks {

// In: a USRP source's samples. Out: the same without tags, and silent in the blanked intervals.
//
// On `events` it reports "overflow" when an `rx_time` tag shows that samples are missing, which
// the source's own messages may fail to, and "clipping". All times are on the device's clock.
class HalfDuplex final : public gr::sync_block {
public:
    explicit HalfDuplex(double sample_rate_hz);

    void blank(double from_s, double to_s);
    // The time of the stream's first sample, once that has come.
    std::optional<double> origin_s();
    // The largest I or Q outside the blanked intervals since the last call. Full scale is 1.
    float take_peak();

    int work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) override;

private:
    double time_of(std::uint64_t sample) const { return *origin_s_ + sample / sample_rate_hz_; }
    void check_times(int count);
    void silence(std::span<Sample> out);
    void check_level(std::span<const Sample> out);

    double sample_rate_hz_;
    std::mutex mutex_;  // guards the rest
    std::optional<double> origin_s_;
    std::vector<std::pair<double, double>> blanked_s_;
    float peak_ = 0;
};

}  // namespace aeromodem::blocks
