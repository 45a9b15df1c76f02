#pragma once

namespace aeromodem::vdl2 {

// A Kalman filter for a quantity that drifts, such as carrier phase or symbol timing. It starts
// wide and narrows as it learns. Variances are in units of one measurement's.
struct Tracker {
    double value = 0;
    double drift = 0;  // in one symbol
    double value_variance = 0;
    double drift_variance = 0;
    double covariance = 0;
    // The loop's natural frequency, in radians a symbol, once it has settled.
    double settled_bandwidth = 0;

    // `error` is what was measured less `value`.
    void correct(double error) {
        const double value_gain = value_variance / (value_variance + 1);
        const double drift_gain = covariance / (value_variance + 1);
        value += value_gain * error;
        drift += drift_gain * error;
        drift_variance -= drift_gain * covariance;
        covariance -= value_gain * covariance;
        value_variance -= value_gain * value_variance;
    }

    void advance() {
        const double squared = settled_bandwidth * settled_bandwidth;
        value += drift;
        value_variance += 2 * covariance + drift_variance;
        covariance += drift_variance;
        drift_variance += squared * squared;
    }
};

}  // namespace aeromodem::vdl2
