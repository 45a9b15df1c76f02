// The solver under the equaliser and the channel estimator.
#include "dsp/hfdl/band_matrix.h"

#include <gtest/gtest.h>

#include "tests/dsp/draws.h"

namespace aeromodem::hfdl {
namespace {

// The matrix with 2 on its diagonal and −1 beside it has a known determinant and inverse.
TEST(BandMatrix, MatchesTheClosedFormsOfTheSecondDifference) {
    constexpr int kSize = 20;
    BandMatrix<double> matrix(kSize, 1);
    for (int j = 0; j < kSize; ++j) {
        matrix.column(j)[0] = 2;
        matrix.column(j)[1] = -1;
    }
    matrix.factorise(1e-9);
    EXPECT_NEAR(matrix.log_determinant(), std::log(kSize + 1), 1e-12);
    const std::vector<double> diagonal = matrix.inverse_diagonal();
    for (int j = 0; j < kSize; ++j) {
        EXPECT_NEAR(diagonal[j], (j + 1.0) * (kSize - j) / (kSize + 1), 1e-12) << j;
    }
}

TEST(BandMatrix, InvertsAComplexMatrix) {
    constexpr int kSize = 12, kBand = 3;
    std::mt19937 random(1);
    BandMatrix<Sample> matrix(kSize, kBand);
    std::vector dense(kSize, Samples(kSize));
    for (int j = 0; j < kSize; ++j) {
        Samples column = random_samples(random, matrix.below(j) + 1);
        column[0] = 12 + j;
        for (int i = 0; i < std::ssize(column); ++i) {
            dense[j + i][j] = matrix.column(j)[i] = column[i];
            dense[j][j + i] = std::conj(column[i]);
        }
    }
    matrix.factorise(1e-6);
    for (int j = 0; j < kSize; ++j) {
        Samples unit(kSize);
        unit[j] = 1;
        const Samples solution = matrix.solve(unit);
        for (int row = 0; row < kSize; ++row) {
            Sample sum;
            for (int k = 0; k < kSize; ++k) sum += dense[row][k] * solution[k];
            ASSERT_LT(std::abs(sum - unit[row]), 1e-5) << row << ", " << j;
        }
        EXPECT_NEAR(matrix.inverse_diagonal()[j], solution[j].real(), 1e-6) << j;
    }
}

}  // namespace
}  // namespace aeromodem::hfdl
