// A banded, Hermitian, positive definite matrix, factorised as L·D·Lᴴ.
//
// General libraries lack the one thing that both the equaliser and the channel estimator need: the
// diagonal of the inverse, in time linear in the size.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

namespace aeromodem::hfdl {

template <typename Entry>
class BandMatrix {
public:
    using Real = decltype(std::real(Entry{}));

    // All zeros, with `band` diagonals below the main one.
    BandMatrix(int size, int band) : size_(size), band_(band), entries_(size * (band + 1)) {}

    // The entries of a column, from the diagonal down.
    Entry* column(int j) { return &entries_[j * (band_ + 1)]; }
    const Entry* column(int j) const { return &entries_[j * (band_ + 1)]; }
    int below(int j) const { return std::min(band_, size_ - 1 - j); }

    // In place. The caller knows a bound under which no pivot can truly lie; holding to it keeps
    // rounding and a truncated band from making the matrix indefinite.
    void factorise(Real least_pivot) {
        for (int j = 0; j < size_; ++j) {
            Entry* own = column(j);
            using std::max;
            const Real pivot = max(least_pivot, std::real(own[0]));
            const Real inverse = 1 / pivot;
            const int rows = below(j);
            for (int k = 1; k <= rows; ++k) {
                const Entry factor = conjugate(own[k]) * inverse;
                Entry* later = column(j + k);
                for (int i = k; i <= rows; ++i) later[i - k] -= own[i] * factor;
            }
            own[0] = pivot;
            for (int i = 1; i <= rows; ++i) own[i] *= inverse;
        }
    }

    // The rest need the factorised matrix.

    template <typename Value>
    std::vector<Value> solve(std::vector<Value> x) const {
        for (int j = 0; j < size_; ++j) {
            for (int i = 1; i <= below(j); ++i) x[j + i] -= column(j)[i] * x[j];
        }
        for (int j = size_ - 1; j >= 0; --j) {
            Value sum = x[j] / pivot(j);
            for (int i = 1; i <= below(j); ++i) sum -= conjugate(column(j)[i]) * x[j + i];
            x[j] = sum;
        }
        return x;
    }

    Real log_determinant() const {
        Real sum = 0;
        for (int j = 0; j < size_; ++j) sum += std::log(pivot(j));
        return sum;
    }

    // Takahashi's recurrence, which needs only the part of the inverse that lies within the band.
    std::vector<Real> inverse_diagonal() const {
        BandMatrix inverse(size_, band_);
        std::vector<Real> diagonal(size_);
        for (int j = size_ - 1; j >= 0; --j) {
            const Entry* factors = column(j);
            Entry* own = inverse.column(j);
            const int rows = below(j);
            for (int k = 1; k <= rows; ++k) {
                const Entry* later = inverse.column(j + k);
                Entry sum = later[0] * factors[k];
                for (int i = k + 1; i <= rows; ++i) {
                    own[i] -= later[i - k] * factors[k];
                    sum += conjugate(later[i - k]) * factors[i];
                }
                own[k] -= sum;
            }
            diagonal[j] = 1 / pivot(j);
            for (int i = 1; i <= rows; ++i)
                diagonal[j] -= std::real(conjugate(factors[i]) * own[i]);
            own[0] = diagonal[j];
        }
        return diagonal;
    }

private:
    Real pivot(int j) const { return std::real(column(j)[0]); }
    static Real conjugate(Real value) { return value; }
    static std::complex<Real> conjugate(std::complex<Real> value) { return std::conj(value); }

    int size_;
    int band_;
    std::vector<Entry> entries_;
};

}  // namespace aeromodem::hfdl
