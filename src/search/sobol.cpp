// Sobol's sequence, with Owen's scrambling. Any first 2^k points are spread evenly.

#include <boost/random/sobol.hpp>

#include "numerics/philox.hpp"
#include "search/proposer.hpp"

namespace spikevote::search {
namespace {

using numerics::Word;

/// Each bit is flipped or not, by a coin that the bits above it decide.
Word scrambled(Word bits, Word dimension, std::uint64_t seed) {
  Word flips = 0;
  for (Word level = 0; level < 32; ++level) {
    const auto above = static_cast<Word>(std::uint64_t{bits} >> (32 - level));
    const auto coins =
        numerics::philox<10>(numerics::Words<Word>{above, level, dimension, 0},
                             static_cast<Word>(seed), static_cast<Word>(seed >> 32U));
    flips = flips << 1U | (coins.first & 1U);
  }
  return bits ^ flips;
}

class Sobol final : public Proposer {
 public:
  Sobol(const Search& search, std::uint64_t seed) : search_(search), seed_(seed) {}

  std::vector<Proposal> propose() override {
    boost::random::sobol_engine<Word, 32> sequence(search_.over.size());
    std::vector<Proposal> all(search_.budget);
    for (Proposal& own : all) {
      for (Word dimension = 0; const SearchedKey& key : search_.over) {
        // Boost leaves out the first point, which is 0.
        const Word bits = &own == all.data() ? 0 : sequence();
        own.push_back(key.at((scrambled(bits, dimension++, seed_) + 0.5) * 0x1p-32));
      }
    }
    return all;
  }

 private:
  const Search& search_;
  std::uint64_t seed_;
};

}  // namespace

std::unique_ptr<Proposer> make_sobol(const Search& search, std::uint64_t seed) {
  return std::make_unique<Sobol>(search, seed);
}

}  // namespace spikevote::search
