#pragma once

// The methods that propose a search's candidates. They know nothing of networks. Each uses only
// arithmetic that gives the same bits on every machine, so its seed and the scores decide all that
// it does, and a search that was stopped is simply played again from its stored scores.

#include <compare>
#include <span>

#include "study/search.hpp"

namespace spikevote::search {

/// The less, the better.
struct Rank {
  auto operator<=>(const Rank&) const = default;

  int runs_without_score = 0;
  double loss = 0;  ///< The mean score of the others, with the sign that makes less of it better.
};

/// A value for each searched key.
using Proposal = std::vector<Value>;

class Proposer {
 public:
  Proposer() = default;
  Proposer(const Proposer&) = delete;
  Proposer& operator=(const Proposer&) = delete;
  virtual ~Proposer() = default;

  /// The next generation, of Search::generation() candidates.
  virtual std::vector<Proposal> propose() = 0;

  /// How each of them did.
  virtual void learn(std::span<const Rank> /*ranks*/) {}
};

/// The search must outlive what these return.
std::unique_ptr<Proposer> make_sobol(const Search& search, std::uint64_t seed);
std::unique_ptr<Proposer> make_cma(const Search& search, std::uint64_t seed);
std::unique_ptr<Proposer> make_breeder(const Search& search, std::uint64_t seed);

inline std::unique_ptr<Proposer> make_proposer(const Search& search, std::uint64_t seed) {
  if (search.method == "sobol") return make_sobol(search, seed);
  return search.method == "cma" ? make_cma(search, seed) : make_breeder(search, seed);
}

}  // namespace spikevote::search
