#include "blocks/channel_block.h"

#include "blocks/pdu.h"
#include "dsp/usable.h"

namespace aeromodem::blocks {

ChannelBlock::ChannelBlock(std::shared_ptr<Waveform> waveform)
    : gr::block("aeromodem_channel", gr::io_signature::make(1, 1, sizeof(Sample)),
                gr::io_signature::make(1, 1, sizeof(Sample))),
      waveform_(std::move(waveform)) {
    set_tag_propagation_policy(TPP_DONT);
}

double ChannelBlock::expect(const Scene& scene) {
    const std::scoped_lock lock(mutex_);
    return scenes_.emplace_back(*waveform_, scene).start_s();
}

void ChannelBlock::forecast(int, gr_vector_int& required) { required[0] = air_.empty() ? 1 : 0; }

int ChannelBlock::general_work(int count, gr_vector_int& available,
                               gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) {
    if (air_.empty()) gather(std::span(static_cast<const Sample*>(inputs[0]), available[0]));
    return air_.empty() ? 0 : emit(std::span(static_cast<Sample*>(outputs[0]), count));
}

void ChannelBlock::gather(std::span<const Sample> input) {
    if (missing_ == 0) {
        std::vector<gr::tag_t> tags;
        get_tags_in_window(tags, 0, 0, 1, kLengthTag);
        missing_ = pmt::to_long(tags.at(0).value);
        bursts_.emplace_back().reserve(missing_);
    }
    const std::size_t taken = std::min(missing_, input.size());
    append_usable(bursts_.back(), input.first(taken), INFINITY);
    missing_ -= taken;
    consume_each(static_cast<int>(taken));

    const std::scoped_lock lock(mutex_);
    if (missing_ > 0 || bursts_.size() < scenes_.at(0).paths()) return;
    air_ = std::move(scenes_.front()).propagate({bursts_.begin(), bursts_.end()});
    scenes_.pop_front();
    bursts_.clear();
}

int ChannelBlock::emit(std::span<Sample> out) {
    const std::size_t count = std::min(out.size(), air_.size() - emitted_);
    std::copy_n(air_.begin() + emitted_, count, out.begin());
    emitted_ += count;
    if (emitted_ == air_.size()) {
        add_item_tag(0, nitems_written(0) + count - 1, kEndTag, pmt::PMT_T);
        air_ = Samples();
        emitted_ = 0;
    }
    return static_cast<int>(count);
}

}  // namespace aeromodem::blocks
