// One of a radio's UDP ports.
#pragma once

#include <netinet/in.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace n210 {

// As on the wire, so that ntohl and htonl give and take their values.
using Words = std::vector<std::uint32_t>;

struct Datagram {
    Words words;
    sockaddr_in from;
    double age_s;  // since the kernel took it, however long this process was kept waiting
};

class Port {
public:
    // Throws unless the address is a loopback one, and free.
    Port(const std::string& address, std::uint16_t number);
    Port(const Port&) = delete;
    ~Port();

    int descriptor() const { return descriptor_; }
    // How many bytes of datagrams the kernel is sure to keep until they are read.
    int capacity_bytes() const;

    std::optional<Datagram> receive();
    void send(std::span<const std::uint32_t> words, const sockaddr_in& to) const;

private:
    int descriptor_;
};

}  // namespace n210
