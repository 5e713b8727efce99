#include "analysis/gate/run_test.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hotseam::gate {
namespace {

// The chance that t lies above tan(angle) * sqrt(freedom). For whole degrees of freedom, that is a finite sum.
double upper_tail(double angle, size_t freedom) {
  const bool is_odd = freedom % 2 != 0;
  const double cosine = std::cos(angle);
  double sum = 0;
  double term = is_odd ? cosine : 1;
  for (size_t power = is_odd ? 1 : 0; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  const double inside = is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
  return (1 - inside) / 2;
}

double root_of(double value, double quantum) {
  return std::sqrt(value + quantum * 3 / 8);
}

}  // namespace

double t_quantile(double chance, size_t freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    (upper_tail(middle, freedom) > chance ? low : high) = middle;
  }
  return std::tan(low) * std::sqrt(static_cast<double>(freedom));
}

RunTest::RunTest(const Both<std::vector<double>>& runs, double quantum)
    : freedom_(runs[0].size() + runs[1].size() - 2) {
  Both<double> counts{};
  Both<double> squares{};
  double own_variances = 0;
  for (size_t side = 0; side < 2; ++side) {
    counts[side] = static_cast<double>(runs[side].size());
    for (const double value : runs[side]) {
      means_[side] += value / counts[side];
      roots_[side] += root_of(value, quantum) / counts[side];
    }
    for (const double value : runs[side]) squares[side] += std::pow(root_of(value, quantum) - roots_[side], 2);
    own_variances += squares[side] / std::max(counts[side] - 1, 1.0) / counts[side];
  }
  // A few runs may agree by luck, but they cannot vary less than sampling alone makes them.
  const double variance = std::max((squares[0] + squares[1]) / static_cast<double>(freedom_), quantum / 4);
  deviation_ = std::sqrt(variance);
  // The second is larger if the smaller group varies more.
  error_ = std::sqrt(std::max(variance * (1 / counts[0] + 1 / counts[1]), own_variances));
}

RunTest RunTest::paired(const Both<std::vector<double>>& runs, double quantum) {
  RunTest test(runs, quantum);
  const size_t pairs = runs[0].size();
  double squares = 0;
  for (size_t i = 0; i < pairs; ++i) {
    const double difference = root_of(runs[1][i], quantum) - root_of(runs[0][i], quantum);
    squares += std::pow(difference - (test.roots_[1] - test.roots_[0]), 2);
  }
  test.is_paired_ = true;
  test.freedom_ = test.freedom(pairs);
  test.deviation_ = std::sqrt(std::max(squares / static_cast<double>(test.freedom_) / 2, quantum / 4));
  test.error_ = test.deviation_ * std::sqrt(2 / static_cast<double>(pairs));
  return test;
}

double RunTest::rise_at(double t) const {
  return std::pow(roots_[0] + t * error_, 2) - std::pow(roots_[0], 2);
}

double RunTest::rise_at(double t, size_t runs) const {
  return rise_at(t * deviation_ * std::sqrt(2 / static_cast<double>(runs)) / error_);
}

}  // namespace hotseam::gate
