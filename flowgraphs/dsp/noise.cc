// Box and Muller's method, on eight streams at once. The libraries' normal distributions draw one
// number at a time, and would take longer than a receiver does.
#include "dsp/noise.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "dsp/trigonometry.h"
#include "dsp/vectors.h"

namespace aeromodem {
namespace {

constexpr int kBatch = 8 * kLanes;

// xoshiro128++ (Blackman and Vigna, 2019).
class Streams {
public:
    explicit Streams(std::mt19937_64& seeds) {
        for (Words& words : state_) {
            for (int lane = 0; lane < kLanes; ++lane) words[lane] = seeds();
        }
    }

    void fill(std::uint32_t (&out)[kBatch]) {
        auto& [a, b, c, d] = state_;
        for (int i = 0; i < kBatch; i += kLanes) {
            const Words result = rotated(a + d, 7) + a, shifted = b << 9;
            std::memcpy(&out[i], &result, sizeof result);
            c ^= a;
            d ^= b;
            b ^= c;
            a ^= d;
            c ^= shifted;
            d = rotated(d, 11);
        }
    }

private:
    static Words rotated(Words words, int bits) { return words << bits | words >> (32 - bits); }

    Words state_[4];
};

// −ln(u) for u in (0, 1]: the exponent, and the series of artanh for a mantissa from √½ to √2.
float minus_log(float u) {
    constexpr int kMantissaBits = 23;
    const auto bits = std::bit_cast<std::int32_t>(u);
    const int exponent = (bits - std::bit_cast<std::int32_t>(0.70710678f)) >> kMantissaBits;
    const auto mantissa = std::bit_cast<float>(bits - (exponent << kMantissaBits));
    const float x = (1 - mantissa) / (1 + mantissa), xx = x * x;
    return x * (2 + xx * (2.f / 3 + xx * (2.f / 5 + xx * (2.f / 7)))) -
           exponent * std::numbers::ln2_v<float>;
}

}  // namespace

AEROMODEM_WIDE void add_noise(double power, std::mt19937_64& seeds, std::span<Sample> samples) {
    Streams streams(seeds);
    const float rms = std::sqrt(power);
    for (std::size_t done = 0; done < samples.size(); done += kBatch) {
        std::uint32_t sizes[kBatch], angles[kBatch];
        streams.fill(sizes);
        streams.fill(angles);
        float* out = reinterpret_cast<float*>(&samples[done]);
        float noise[2 * kBatch];
        for (int i = 0; i < kBatch; ++i) {
            const float uniform = (static_cast<int>(sizes[i] >> 1) + 0.5f) * 0x1p-31f;
            const float size = rms * std::sqrt(minus_log(uniform));
            // Half a turn of angles, and the spare bit of the size for the other half.
            const Sample turn = phasor_near_one(static_cast<int>(angles[i]) * float{kPi * 0x1p-32});
            const float signed_size = sizes[i] & 1 ? -size : size;
            noise[2 * i] = signed_size * turn.real();
            noise[2 * i + 1] = signed_size * turn.imag();
        }
        const int count = std::min<std::size_t>(kBatch, samples.size() - done);
        for (int i = 0; i < 2 * count; ++i) out[i] += noise[i];
    }
}

}  // namespace aeromodem
