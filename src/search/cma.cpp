// CMA-ES with negative weights, after Hansen's tutorial (2016), whose names the constants have. It
// draws through the covariance's Cholesky factor (Krause, Arbonès and Igel 2016), so it needs no
// eigenvectors. It works in shares of the ranges, which are mirrored at their ends.

#include <algorithm>
#include <numeric>

#include "search/dice.hpp"
#include "search/proposer.hpp"

namespace spikevote::search {
namespace {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

double squared_length(const Vector& x) {
  return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
}

/// The lower factor. It is empty unless the matrix is positive definite.
Matrix cholesky(const Matrix& c) {
  Matrix a(c.size(), Vector(c.size()));
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double rest = c[i][j];
      for (std::size_t k = 0; k < j; ++k) rest -= a[i][k] * a[j][k];
      if (i == j && !(rest > 0)) return {};
      a[i][j] = i == j ? std::sqrt(rest) : rest / a[j][j];
    }
  }
  return a;
}

/// The tutorial's table 1.
struct Rates {
  Rates(double n, std::size_t population) : parents(population / 2) {
    std::array<double, 2> sums{};
    std::array<double, 2> squares{};
    for (std::size_t k = 0; k < population; ++k) {
      const double weight =
          weights.emplace_back(numerics::double_log((population + 1.0) / 2 / (k + 1.0)));
      sums.at(k < parents ? 0 : 1) += weight;
      squares.at(k < parents ? 0 : 1) += weight * weight;
    }
    mu_eff = sums[0] * sums[0] / squares[0];
    c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
    d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma;
    c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
    c_1 = 2 / ((n + 1.3) * (n + 1.3) + mu_eff);
    c_mu = std::min(1 - c_1, 2 * (mu_eff - 1.75 + 1 / mu_eff) / ((n + 2) * (n + 2) + mu_eff));
    const double negative =
        std::min({1 + c_1 / c_mu, 1 + 2 * sums[1] * sums[1] / squares[1] / (mu_eff + 2),
                  (1 - c_1 - c_mu) / (n * c_mu)});
    for (std::size_t k = 0; k < population; ++k)
      weights[k] *= k < parents ? 1 / sums[0] : -negative / sums[1];
    usual_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
  }

  std::size_t parents;
  Vector weights;
  double mu_eff;
  double c_sigma;
  double d_sigma;
  double c_c;
  double c_1;
  double c_mu;
  double usual_length;  ///< Of a vector of standard normal numbers.
};

class Cma final : public Proposer {
 public:
  Cma(const Search& search, std::uint64_t seed)
      : search_(search),
        n_(search.over.size()),
        rates_(static_cast<double>(n_), search.generation()),
        dice_(seed) {
    start_from(Vector(n_, 0.5));
  }

  std::vector<Proposal> propose() override {
    std::vector<Proposal> all(search_.generation());
    draws_.assign(all.size(), {Vector(n_), Vector(n_)});
    for (std::size_t k = 0; k < all.size(); ++k) {
      auto& [z, y] = draws_[k];
      for (std::size_t i = 0; i < n_; ++i) {
        z[i] = dice_.normal();
        y[i] = std::inner_product(z.begin(), z.end(), factor_[i].begin(), 0.0);
        all[k].push_back(search_.over[i].at(mirrored(mean_[i] + sigma_ * y[i])));
      }
    }
    return all;
  }

  void learn(std::span<const Rank> ranks) override {
    std::vector<std::size_t> order(ranks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t k) { return ranks[k]; });
    move_mean(order);
    adapt_covariance(order);
    sigma_ *=
        numerics::double_exp(rates_.c_sigma / rates_.d_sigma *
                             (std::sqrt(squared_length(sigma_path_)) / rates_.usual_length - 1));
    factor_ = cholesky(covariance_);
    flat_generations_ = ranks[order.front()] == ranks[order.back()] ? flat_generations_ + 1 : 0;
    double widest = 0;
    for (std::size_t i = 0; i < n_; ++i)
      widest = std::max(widest, sigma_ * std::sqrt(covariance_[i][i]));
    // Wider than the ranges, it would see their mirror images as noise.
    sigma_ /= std::max(1.0, 2 * widest);
    if (!factor_.empty() && widest > 1e-8 && flat_generations_ < 5) return;
    // Nothing more can be learned here, so the rest of the budget goes into another start.
    Vector anywhere(n_);
    for (double& share : anywhere) share = dice_.uniform();
    start_from(std::move(anywhere));
  }

 private:
  struct Draw {
    Vector z;  ///< Standard normal.
    Vector y;  ///< With the covariance.
  };

  void start_from(Vector mean) {
    mean_ = std::move(mean);
    sigma_ = 0.25;
    sigma_path_ = path_ = Vector(n_);
    covariance_ = Matrix(n_, Vector(n_));
    for (std::size_t i = 0; i < n_; ++i) covariance_[i][i] = 1;
    factor_ = covariance_;
    faded_ = 1;
    flat_generations_ = 0;
  }

  void move_mean(const std::vector<std::size_t>& order) {
    Draw step{Vector(n_), Vector(n_)};
    const auto gain = [&](double c) { return std::sqrt(c * (2 - c) * rates_.mu_eff); };
    for (std::size_t i = 0; i < n_; ++i) {
      for (std::size_t k = 0; k < rates_.parents; ++k) {
        step.z[i] += rates_.weights[k] * draws_[order[k]].z[i];
        step.y[i] += rates_.weights[k] * draws_[order[k]].y[i];
      }
      mean_[i] += sigma_ * step.y[i];
      sigma_path_[i] = (1 - rates_.c_sigma) * sigma_path_[i] + gain(rates_.c_sigma) * step.z[i];
    }
    faded_ *= (1 - rates_.c_sigma) * (1 - rates_.c_sigma);
    is_stalled_ = std::sqrt(squared_length(sigma_path_) / (1 - faded_)) >=
                  (1.4 + 2 / (n_ + 1.0)) * rates_.usual_length;
    for (std::size_t i = 0; i < n_; ++i)
      path_[i] = (1 - rates_.c_c) * path_[i] + (is_stalled_ ? 0 : gain(rates_.c_c) * step.y[i]);
  }

  void adapt_covariance(const std::vector<std::size_t>& order) {
    Vector weights = rates_.weights;
    const double kept = 1 - rates_.c_1 * (1 - (is_stalled_ ? rates_.c_c * (2 - rates_.c_c) : 0)) -
                        rates_.c_mu * std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t k = rates_.parents; k < order.size(); ++k)
      weights[k] *= static_cast<double>(n_) / squared_length(draws_[order[k]].z);
    for (std::size_t i = 0; i < n_; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        double spread = 0;
        for (std::size_t k = 0; k < order.size(); ++k)
          spread += weights[k] * draws_[order[k]].y[i] * draws_[order[k]].y[j];
        covariance_[i][j] =
            kept * covariance_[i][j] + rates_.c_1 * path_[i] * path_[j] + rates_.c_mu * spread;
      }
    }
  }

  const Search& search_;
  std::size_t n_;
  Rates rates_;
  Dice dice_;
  std::vector<Draw> draws_;
  Vector mean_;
  double sigma_ = 0;
  Vector sigma_path_;
  Vector path_;
  Matrix covariance_;  ///< Its lower half.
  Matrix factor_;
  double faded_ = 1;  ///< What is left in `sigma_path_` of its start, squared.
  bool is_stalled_ = false;
  int flat_generations_ = 0;
};

}  // namespace

std::unique_ptr<Proposer> make_cma(const Search& search, std::uint64_t seed) {
  return std::make_unique<Cma>(search, seed);
}

}  // namespace spikevote::search
