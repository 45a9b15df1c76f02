#include "blocks/half_duplex.h"

#include <algorithm>

#include "blocks/radio_sink.h"

namespace aeromodem::blocks {

HalfDuplex::HalfDuplex(double sample_rate_hz)
    : gr::sync_block("aeromodem_half_duplex", gr::io_signature::make(1, 1, sizeof(Sample)),
                     gr::io_signature::make(1, 1, sizeof(Sample))),
      sample_rate_hz_(sample_rate_hz) {
    set_tag_propagation_policy(TPP_DONT);
    message_port_register_out(pmt::mp(kEventsPort));
}

void HalfDuplex::blank(double from_s, double to_s) {
    const std::scoped_lock lock(mutex_);
    blanked_s_.emplace_back(from_s, to_s);
}

std::optional<double> HalfDuplex::origin_s() {
    const std::scoped_lock lock(mutex_);
    return origin_s_;
}

float HalfDuplex::take_peak() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(peak_, 0);
}

int HalfDuplex::work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) {
    const std::span out(static_cast<Sample*>(outputs[0]), count);
    std::copy_n(static_cast<const Sample*>(inputs[0]), count, out.begin());
    const std::scoped_lock lock(mutex_);
    check_times(count);
    if (origin_s_) {
        silence(out);
        check_level(out);
    }
    return count;
}

void HalfDuplex::check_times(int count) {
    std::vector<gr::tag_t> tags;
    get_tags_in_window(tags, 0, 0, count, pmt::mp("rx_time"));
    for (const gr::tag_t& tag : tags) {
        const double time_s = pmt::to_uint64(pmt::tuple_ref(tag.value, 0)) +
                              pmt::to_double(pmt::tuple_ref(tag.value, 1));
        if (!origin_s_) origin_s_ = time_s - tag.offset / sample_rate_hz_;
        if (std::abs(time_s - time_of(tag.offset)) > 0.5 / sample_rate_hz_) {
            message_port_pub(pmt::mp(kEventsPort), make_event("overflow", time_of(tag.offset)));
        }
    }
}

void HalfDuplex::silence(std::span<Sample> out) {
    const double first_s = time_of(nitems_read(0));
    const auto sample_at = [&](double time_s) {
        const double index = std::ceil((time_s - first_s) * sample_rate_hz_);
        return out.begin() + static_cast<long>(std::clamp<double>(index, 0, out.size()));
    };
    std::erase_if(blanked_s_, [&](const auto& interval) { return interval.second < first_s; });
    for (const auto& [from_s, to_s] : blanked_s_) {
        if (from_s < to_s) std::fill(sample_at(from_s), sample_at(to_s), Sample{});
    }
}

void HalfDuplex::check_level(std::span<const Sample> out) {
    constexpr float kClipping = 0.99;
    const bool was_clipping = peak_ >= kClipping;
    float peak = peak_;
    for (const Sample sample : out) {
        peak = std::max(peak, std::max(std::abs(sample.real()), std::abs(sample.imag())));
    }
    peak_ = peak;
    if (peak_ >= kClipping && !was_clipping) {
        message_port_pub(pmt::mp(kEventsPort), make_event("clipping", time_of(nitems_read(0))));
    }
}

}  // namespace aeromodem::blocks
