#include "blocks/sample_source.h"

namespace aeromodem::blocks {

SampleSource::SampleSource()
    : gr::sync_block("aeromodem_sample_source", gr::io_signature::make(0, 0, 0),
                     gr::io_signature::make(1, 1, sizeof(Sample))) {}

bool SampleSource::offer(std::span<const Sample> samples, double timeout_s) {
    gr::thread::scoped_lock lock(mutex_);
    const boost::posix_time::milliseconds timeout(std::lround(timeout_s * 1000));
    if (!changed_.timed_wait(lock, timeout, [this] { return sent_ == piece_.size(); }))
        return false;
    piece_.assign(samples.begin(), samples.end());
    sent_ = 0;
    changed_.notify_all();
    return true;
}

void SampleSource::close() {
    const gr::thread::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
}

int SampleSource::work(int count, gr_vector_const_void_star&, gr_vector_void_star& outputs) {
    gr::thread::scoped_lock lock(mutex_);
    changed_.wait(lock, [this] { return sent_ < piece_.size() || closed_; });
    if (sent_ == piece_.size()) return WORK_DONE;
    const std::size_t taken = std::min<std::size_t>(count, piece_.size() - sent_);
    std::copy_n(piece_.begin() + sent_, taken, static_cast<Sample*>(outputs[0]));
    sent_ += taken;
    if (sent_ == piece_.size()) changed_.notify_all();
    return static_cast<int>(taken);
}

}  // namespace aeromodem::blocks
