#pragma once

namespace aeromodem::vdl2 {

// A Kalman filter for a quantity that drifts, such as carrier phase or symbol timing. It starts
// wide and narrows as it learns. Variances are in units of one measurement's. They don't depend on
// the signal, so the gains are worked out once.
struct Tracker {
    double value_variance = 0;
    double drift_variance = 0;  // of the drift in one step
    double covariance = 0;
    // The loop's natural frequency, in radians a step, once it has settled.
    double settled_bandwidth = 0;

    // The shares of a measured error that go to the value and to its drift.
    struct Gains {
        float value, drift;
    };

    Gains next() {
        const double value_gain = value_variance / (value_variance + 1);
        const double drift_gain = covariance / (value_variance + 1);
        drift_variance -= drift_gain * covariance;
        covariance -= value_gain * covariance;
        value_variance -= value_gain * value_variance;

        const double squared = settled_bandwidth * settled_bandwidth;
        value_variance += 2 * covariance + drift_variance;
        covariance += drift_variance;
        drift_variance += squared * squared;
        return {static_cast<float>(value_gain), static_cast<float>(drift_gain)};
    }
};

}  // namespace aeromodem::vdl2
