#include "dsp/vdl2/filters.h"

#include <gtest/gtest.h>

#include "dsp/vdl2/dc_remover.h"
#include "tests/dsp/draws.h"
#include "tests/dsp/responses.h"

namespace aeromodem::vdl2 {
namespace {

// The standard's pulse: a full raised cosine of roll-off 0.6. With a peak of 1, its energy is 0.85.
double standard_pulse(double symbols) { return pulse_from_spectrum(symbols, 0.6, 1); }

// One symbol, at four samples a symbol, which peaks at sample 64 + `late`.
Samples lone_symbol(double late) {
    Samples samples;
    for (int n = -64; n <= 64; ++n) samples.push_back(standard_pulse((n - late) / 4));
    return samples;
}

TEST(Vdl2Filters, TheTransmitPulseIsTheStandardsWithUnitEnergy) {
    for (double time = -7.875; time < 8; time += 0.125) {
        EXPECT_NEAR(impulse_response(transmit_pulse(), time),
                    standard_pulse(time) / std::sqrt(0.85), 1e-5)
            << time;
    }
}

TEST(Vdl2Filters, TheReceiveFilterKeepsSymbolsApartBy40Db) {
    for (const double late : {0.0, 0.25, 0.625}) {
        const Samples input = lone_symbol(late);
        double error = 0;
        for (int symbol = -10; symbol <= 10; ++symbol) {
            const Sample read = read_at(receive_filter(), input, 64 + late + 4 * symbol);
            error += std::norm(read - Sample(symbol == 0));
        }
        EXPECT_LT(error, 1e-4) << late;
    }
}

TEST(Vdl2Filters, TheReceiveFilterLosesWhatTheReceiverAllowsFor) {
    const double signal = std::norm(read_at(receive_filter(), lone_symbol(0), 64));
    const double matched_snr = 4 * 0.85;
    const double loss_db = 10 * std::log10(matched_snr * noise_gain(receive_filter()) / signal);
    EXPECT_NEAR(loss_db, 0.26, 0.01);  // the least of any filter that keeps symbols apart
    EXPECT_NEAR(loss_db, kReceiveFilterLossDb, 0.01);
}

TEST(Vdl2Filters, TheSearchFilterIsTheMiddleOfTheReceiveFilter) {
    for (int n = -7; n <= 7; ++n) {
        EXPECT_EQ(impulse_response(search_filter(), n), impulse_response(receive_filter(), n)) << n;
    }
}

TEST(DcRemover, FollowsAnOffsetThatLeapsAndLeavesNoiseAlone) {
    std::mt19937 random(1);
    DcRemover remover;
    for (const Sample offset : {Sample(0), Sample(30, -20), Sample(-5, 8)}) {
        for (int stretch = 0; stretch < 20; ++stretch) {
            const Samples noise = random_samples(random, 256);
            Samples samples = noise;
            for (Sample& sample : samples) sample += offset;
            remover.remove(samples);
            // A stretch's mean has a standard deviation of 0.09.
            const double most = offset == Sample(0) ? 0 : 0.3;
            for (std::size_t n = 0; n < noise.size(); ++n) {
                ASSERT_LE(std::abs(samples[n] - noise[n]), most) << offset << ", " << stretch;
            }
        }
    }
}

}  // namespace
}  // namespace aeromodem::vdl2
