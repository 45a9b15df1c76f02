#include "blocks/radio_sink.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <system_error>

#include "blocks/pdu.h"

namespace aeromodem::blocks {

pmt::pmt_t make_event(const char* name, double time_s) {
    return pmt::cons(pmt::mp(name), pmt::from_double(time_s));
}

RadioSink::RadioSink()
    : gr::block("aeromodem_radio_sink", gr::io_signature::make(0, 0, 0),
                gr::io_signature::make(0, 0, 0)),
      descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
    message_port_register_in(pmt::mp(kEventsPort));
    set_msg_handler(pmt::mp(kEventsPort), [this](const pmt::pmt_t& message) { keep(message); });
}

RadioSink::~RadioSink() { close(descriptor_); }

bool RadioSink::wait(std::uint64_t samples, long bursts_left, double timeout_s) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, std::chrono::duration<double>(timeout_s), [&] {
        return !news_.events.empty() ||
               (news_.samples >= samples && news_.bursts_left >= bursts_left);
    });
}

News RadioSink::take() {
    const std::scoped_lock lock(mutex_);
    eventfd_t rings;
    eventfd_read(descriptor_, &rings);
    return std::exchange(news_, {{}, {}, news_.samples, news_.bursts_left});
}

void RadioSink::keep(const pmt::pmt_t& message) {
    std::unique_lock lock(mutex_);
    if (pmt::is_uint64(message)) {
        news_.samples = pmt::to_uint64(message);
    } else if (pmt::eq(pmt::car(message), pmt::mp("uhd_async_msg"))) {
        keep_device_message(pmt::cdr(message));
    } else if (pmt::is_symbol(pmt::car(message))) {
        news_.events.emplace_back(pmt::symbol_to_string(pmt::car(message)),
                                  pmt::to_double(pmt::cdr(message)));
    } else {
        news_.frames.push_back(frame_from_pdu(message));
    }
    if (!news_.frames.empty() || !news_.events.empty()) eventfd_write(descriptor_, 1);
    lock.unlock();
    changed_.notify_all();
}

void RadioSink::keep_device_message(const pmt::pmt_t& fields) {
    pmt::pmt_t codes = pmt::dict_ref(fields, pmt::mp("event_code"), pmt::PMT_NIL);
    for (; pmt::is_pair(codes); codes = pmt::cdr(codes)) {
        const std::string code = pmt::symbol_to_string(pmt::car(codes));
        if (code == "burst_ack") {
            ++news_.bursts_left;
        } else {
            news_.events.emplace_back(code, 0);
        }
    }
}

}  // namespace aeromodem::blocks
