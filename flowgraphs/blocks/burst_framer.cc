#include "blocks/burst_framer.h"

#include "blocks/pdu.h"
#include "dsp/interpolator.h"

namespace aeromodem::blocks {

BurstFramer::BurstFramer(double scene_rate_hz, double device_rate_hz, double centre_hz,
                         long padding)
    : gr::block("aeromodem_burst_framer", gr::io_signature::make(1, 1, sizeof(Sample)),
                gr::io_signature::make(1, 1, sizeof(Sample))),
      scene_rate_hz_(scene_rate_hz),
      device_rate_hz_(device_rate_hz),
      padding_(padding),
      centre_(2 * kPi * centre_hz / device_rate_hz) {
    set_tag_propagation_policy(TPP_DONT);
}

void BurstFramer::expect(const Cut& cut) {
    const std::scoped_lock lock(mutex_);
    cuts_.push_back(cut);
}

void BurstFramer::forecast(int, gr_vector_int& required) { required[0] = sending_ ? 0 : 1; }

int BurstFramer::general_work(int count, gr_vector_int& available,
                              gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) {
    if (!sending_) gather(std::span(static_cast<const Sample*>(inputs[0]), available[0]));
    return sending_ ? emit(std::span(static_cast<Sample*>(outputs[0]), count)) : 0;
}

void BurstFramer::gather(std::span<const Sample> input) {
    std::vector<gr::tag_t> ends;
    get_tags_in_window(ends, 0, 0, input.size(), kEndTag);
    if (!ends.empty()) input = input.first(ends.front().offset - nitems_read(0) + 1);
    scene_.insert(scene_.end(), input.begin(), input.end());
    consume_each(static_cast<int>(input.size()));
    if (ends.empty()) return;

    const std::scoped_lock lock(mutex_);
    sending_ = cuts_.at(0);
    cuts_.pop_front();
    tag();
}

void BurstFramer::tag() {
    const double whole_s = std::floor(sending_->tx_time_s);
    add_item_tag(0, nitems_written(0), kLengthTag, pmt::from_long(sending_->samples));
    add_item_tag(0, nitems_written(0), pmt::mp("tx_time"),
                 pmt::make_tuple(pmt::from_uint64(whole_s),
                                 pmt::from_double(sending_->tx_time_s - whole_s)));
}

int BurstFramer::emit(std::span<Sample> out) {
    const Cut cut = *sending_;
    const double first = cut.offset_s * scene_rate_hz_, step = scene_rate_hz_ / device_rate_hz_;
    out = out.first(std::min(std::ssize(out), cut.samples - emitted_));
    fractional_delay().read(scene_, first, step, out, emitted_);
    for (Sample& sample : out) {
        const long n = emitted_++;
        const bool padding = n < padding_ || n >= cut.samples - padding_;
        sample = padding ? Sample{} : cut.gain * centre_.next() * sample;
    }
    if (emitted_ == cut.samples) {
        sending_.reset();
        scene_.clear();
        emitted_ = 0;
    }
    return static_cast<int>(out.size());
}

}  // namespace aeromodem::blocks
