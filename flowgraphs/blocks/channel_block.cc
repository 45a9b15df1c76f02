#include "blocks/channel_block.h"

#include "blocks/pdu.h"

namespace aeromodem::blocks {

ChannelBlock::ChannelBlock(std::shared_ptr<Waveform> waveform)
    : gr::block("aeromodem_channel", gr::io_signature::make(1, 1, sizeof(Sample)),
                gr::io_signature::make(1, 1, sizeof(Sample))),
      waveform_(std::move(waveform)) {
    set_tag_propagation_policy(TPP_DONT);
}

double ChannelBlock::expect(const Scene& scene) {
    if (scene.paths.empty()) throw std::invalid_argument("a scene needs at least one burst");
    const std::scoped_lock lock(mutex_);
    scenes_.push_back(scene);
    return scene_start_s(*waveform_, scene);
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
        get_tags_in_window(tags, 0, 0, 1, pmt::mp(kLengthTag));
        missing_ = pmt::to_long(tags.at(0).value);
        bursts_.emplace_back().reserve(missing_);
    }
    const std::size_t taken = std::min(missing_, input.size());
    bursts_.back().insert(bursts_.back().end(), input.begin(), input.begin() + taken);
    missing_ -= taken;
    consume_each(static_cast<int>(taken));

    const std::scoped_lock lock(mutex_);
    if (missing_ > 0 || bursts_.size() < scenes_.at(0).paths.size()) return;
    air_ = propagate(*waveform_, scenes_.front(), bursts_);
    scenes_.pop_front();
    bursts_.clear();
}

int ChannelBlock::emit(std::span<Sample> out) {
    const std::size_t count = std::min(out.size(), air_.size() - emitted_);
    std::copy_n(air_.begin() + emitted_, count, out.begin());
    emitted_ += count;
    if (emitted_ == air_.size()) {
        add_item_tag(0, nitems_written(0) + count - 1, pmt::mp(kEndTag), pmt::PMT_T);
        air_.clear();
        emitted_ = 0;
    }
    return static_cast<int>(count);
}

}  // namespace aeromodem::blocks
