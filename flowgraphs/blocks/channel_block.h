#pragma once

#include <gnuradio/block.h>

#include <deque>
#include <mutex>

#include "dsp/channel.h"

namespace aeromodem::blocks {

// In: length-tagged bursts. Out: for each scene, what the receiver hears, closed by an end tag.
class ChannelBlock final : public gr::block {
public:
    explicit ChannelBlock(std::shared_ptr<Waveform> waveform);

    // Says what becomes of the next bursts, one for each path, before they are sent.
    // Gives the time of the scene's first sample.
    double expect(const Scene& scene);

    void forecast(int, gr_vector_int& required) override;
    int general_work(int count, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override;

private:
    void gather(std::span<const Sample> input);
    int emit(std::span<Sample> out);

    std::shared_ptr<Waveform> waveform_;
    std::mutex mutex_;  // guards scenes_
    std::deque<Channel> scenes_;
    std::vector<Samples> bursts_;
    std::size_t missing_ = 0;  // samples of the last burst that have yet to come
    Samples air_;
    std::size_t emitted_ = 0;
};

}  // namespace aeromodem::blocks
