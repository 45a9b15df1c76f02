#include "dsp/hfdl/pdu_decoder.h"

#include <algorithm>

#include "dsp/hfdl/list_decoder.h"
#include "dsp/hfdl/rivals.h"

namespace aeromodem::hfdl {
namespace {

// The parts that the header claims, or none if they and the flush octet exceed the burst.
std::vector<Part> fitting_parts(const Octets& octets, const Trellis& trellis) {
    std::vector<Part> parts = claimed_parts(octets);
    if (!parts.empty() && 8 * (parts.back().end + 1) > trellis.steps()) parts.clear();
    return parts;
}

bool has_header(const Octets& octets, const Trellis& trellis) {
    const std::vector<Part> parts = fitting_parts(octets, trellis);
    return !parts.empty() && fcs_holds(octets, parts.front());
}

// The flush octet leaves the encoder in state 0. The fill after it is not relied on.
Octets trace_from_flush(const Trellis& trellis, int pdu_octets) {
    return trellis.trace_back(8 * (pdu_octets + 1), 0);
}

Octets trace_from_end(const Trellis& trellis) {
    return trellis.trace_back(trellis.steps(), trellis.best_end());
}

// Octets that start with a good header, and hold at least the PDU and its flush.
std::optional<Octets> read_header(const Trellis& trellis, bool mend) {
    const Octets whole = trace_from_end(trellis);
    if (has_header(whole, trellis)) return whole;
    const std::vector<Part> claimed = claimed_parts(whole);
    if (claimed.empty()) return std::nullopt;

    // A squitter is all header, so its last octets need the flush.
    const bool ends_with_header = fitting_parts(whole, trellis).size() == 1;
    const Octets best = ends_with_header ? trace_from_flush(trellis, claimed[0].end) : whole;
    if (has_header(best, trellis)) return best;
    if (!mend) return std::nullopt;
    return next_likeliest(trellis, best, claimed[0],
                          [&](const Octets& octets) { return has_header(octets, trellis); });
}

void copy_part(const Octets& from, Part part, Octets& to) {
    std::copy(from.begin() + part.begin, from.begin() + part.end, to.begin() + part.begin);
}

}  // namespace

std::optional<Pdu> read_pdu(const Trellis& trellis, Attempt attempt) {
    const bool mend = attempt == Attempt::kLast;
    const std::optional<Octets> header = read_header(trellis, mend);
    if (!header) return std::nullopt;
    const std::vector<Part> parts = claimed_parts(*header);
    const Octets best = trace_from_flush(trellis, parts.back().end);
    Pdu pdu{Octets(best.begin(), best.end() - 1), 0};
    copy_part(*header, parts.front(), pdu.octets);

    for (auto lpdu = parts.begin() + 1; lpdu != parts.end(); ++lpdu) {
        const auto holds = [&](const Octets& octets) { return fcs_holds(octets, *lpdu); };
        if (holds(best)) {
            if (attempt != Attempt::kFirst && has_rival(trellis, best, *lpdu, best, 0)) {
                ++pdu.bad_lpdus;
                pdu.octets[lpdu->end - 1] ^= 0xFF;  // so that the link layer rejects it too
            }
            continue;
        }
        const auto mended = mend ? next_likeliest(trellis, best, *lpdu, holds) : std::nullopt;
        if (mended) {
            copy_part(*mended, *lpdu, pdu.octets);
        } else {
            ++pdu.bad_lpdus;
        }
    }
    return pdu;
}

}  // namespace aeromodem::hfdl
