#pragma once

#include "blocks/channel_block.h"
#include "blocks/frame_sink.h"
#include "blocks/receiver_block.h"
#include "blocks/transmitter_block.h"

namespace aeromodem::blocks {

// The blocks that a radio's flowgraph has, joined by GNU Radio's buffers and messages, but run in
// turn by the caller. The scheduler's threads would take as long to wake as a burst does to cross.
class Loopback {
public:
    explicit Loopback(const std::shared_ptr<Waveform>& waveform);

    // The frames that the receiver finds, timed on the scene's clock. `bursts` are in the order of
    // its paths. After an exception, the blocks may hold part of a scene.
    std::vector<Frame> carry(const Scene& scene, const std::vector<Burst>& bursts);

private:
    // Calls the block's work once, if it has the input and the room. Says if any sample moved.
    bool run(gr::block& block);

    std::shared_ptr<TransmitterBlock> transmitter_;
    std::shared_ptr<ChannelBlock> channel_;
    std::shared_ptr<ReceiverBlock> receiver_;
    std::shared_ptr<FrameSink> sink_;
    // A call's arguments, kept for their memory.
    gr_vector_int available_, required_;
    gr_vector_const_void_star inputs_;
    gr_vector_void_star outputs_;
};

}  // namespace aeromodem::blocks
