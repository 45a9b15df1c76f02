#include "udp.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <ctime>
#include <stdexcept>
#include <system_error>

namespace n210 {

Port::Port(const std::string& address, std::uint16_t number)
    : descriptor_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0)) {
    sockaddr_in own{.sin_family = AF_INET, .sin_port = htons(number), .sin_addr{}, .sin_zero{}};
    if (!inet_aton(address.c_str(), &own.sin_addr) ||
        ntohl(own.sin_addr.s_addr) >> 24 != IN_LOOPBACKNET) {
        throw std::invalid_argument("addr=" + address + " is not a loopback address");
    }
    const int on = 1, bytes = 4 << 20;
    setsockopt(descriptor_, SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
    setsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
    if (bind(descriptor_, reinterpret_cast<sockaddr*>(&own), sizeof own) != 0) {
        throw std::system_error(errno, std::generic_category(), address);
    }
}

Port::~Port() { close(descriptor_); }

int Port::capacity_bytes() const {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    getsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &bytes, &size);
    return bytes / 2;  // the rest is for the kernel's own records
}

std::optional<Datagram> Port::receive() {
    constexpr int kFrameWords = 1472 / 4;
    std::uint32_t words[kFrameWords];
    iovec data{words, sizeof words};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(timespec))];
    sockaddr_in from{};
    msghdr message{&from, sizeof from, &data, 1, control, sizeof control, 0};
    const ssize_t bytes = recvmsg(descriptor_, &message, 0);
    if (bytes < 0) return std::nullopt;

    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    timespec taken = now;
    if (const cmsghdr* stamp = CMSG_FIRSTHDR(&message)) {
        std::memcpy(&taken, CMSG_DATA(stamp), sizeof taken);
    }
    const double age_s = (now.tv_sec - taken.tv_sec) + 1e-9 * (now.tv_nsec - taken.tv_nsec);
    return Datagram{Words(words, words + bytes / 4), from, std::max(age_s, 0.0)};
}

void Port::send(std::span<const std::uint32_t> words, const sockaddr_in& to) const {
    sendto(descriptor_, words.data(), words.size_bytes(), 0, reinterpret_cast<const sockaddr*>(&to),
           sizeof to);
}

}  // namespace n210
