// Genetic programming. The best candidates so far are the parents, and a child is a parent with one
// change. A child that is the same as an earlier one, once simplified, is drawn again.

#include <algorithm>
#include <map>

#include "search/dice.hpp"
#include "search/proposer.hpp"
#include "search/tree.hpp"

namespace spikevote::search {
namespace {

class Breeder final : public Proposer {
 public:
  Breeder(const Search& search, std::uint64_t seed) : search_(search), dice_(seed) {}

  std::vector<Proposal> propose() override {
    std::vector<Proposal> all;
    children_.clear();
    while (all.size() < search_.generation())
      all.push_back(children_.emplace_back(new_child()).values);
    return all;
  }

  void learn(std::span<const Rank> ranks) override {
    for (std::size_t k = 0; k < ranks.size(); ++k)
      parents_.emplace_back(children_[k]).rank = ranks[k];
    std::ranges::stable_sort(parents_, {},
                             [](const Genome& one) { return std::pair(one.rank, one.size); });
    // Formulas that score exactly alike mostly act alike, so only the smallest stays.
    parents_.erase(std::ranges::unique(parents_, {}, &Genome::rank).begin(), parents_.end());
    parents_.resize(std::min(parents_.size(), std::max<std::size_t>(search_.generation() / 4, 16)));
  }

 private:
  struct Gene {
    Tree tree;         ///< For a formula.
    double share = 0;  ///< Of its range, for a number.
  };

  struct Genome {
    std::vector<Gene> genes;
    Proposal values;
    int size = 0;
    Rank rank;
  };

  /// If there is hardly any new formula left, it repeats an old one, which isn't run again.
  Genome new_child() {
    for (int tries = 0;; ++tries) {
      Genome child{parents_.empty() || dice_.uniform() < 0.15 ? random_genes()
                                                              : changed(parent().genes)};
      const std::optional<std::string> key = express(child);
      if (!key) continue;
      const auto [known, is_new] = seen_.try_emplace(*key, child.values);
      if (!is_new && tries < 200) continue;
      child.values = known->second;
      return child;
    }
  }

  /// Fills in the values and the size. Returns what identifies them, or null if they won't do.
  std::optional<std::string> express(Genome& genome) const {
    std::string key;
    for (std::size_t k = 0; k < genome.genes.size(); ++k) {
      const SearchedKey& searched = search_.over[k];
      if (!searched.is_formula()) {
        key += to_text(genome.values.emplace_back(searched.at(genome.genes[k].share))) + ";";
        continue;
      }
      const auto simple = simplified(genome.genes[k].tree);
      if (!simple || simple->tree.size() > searched.size) return std::nullopt;
      genome.genes[k].tree = simple->tree;
      genome.values.emplace_back(simple->tree.text());
      genome.size += simple->tree.size();
      key += simple->key + ";";
    }
    return key;
  }

  /// The better of two.
  const Genome& parent() {
    const std::size_t first = dice_.below(parents_.size());
    return parents_[std::min(first, dice_.below(parents_.size()))];
  }

  std::vector<Gene> random_genes() {
    std::vector<Gene> genes;
    for (const SearchedKey& key : search_.over) {
      genes.push_back({.share = dice_.uniform()});
      if (key.is_formula())
        genes.back().tree = random_tree(key, 1 + dice_.below(key.size.value_or(1)));
    }
    return genes;
  }

  // NOLINTBEGIN(*-optional-access): a formula's key has these
  Tree random_tree(const SearchedKey& key, std::size_t size) {
    Tree tree{dice_.one_of(*key.operators)};
    const std::size_t operands = operands_of(tree.name);
    if (size <= operands) {
      const std::size_t leaf = dice_.below(key.arguments.size() + key.constants->size());
      return leaf < key.arguments.size()
                 ? Tree{key.arguments[leaf]}
                 : Tree{.number = (*key.constants)[leaf - key.arguments.size()]};
    }
    const std::size_t first = operands == 1 ? size - 1 : 1 + dice_.below(size - 2);
    tree.operands.push_back(random_tree(key, first));
    if (operands == 2) tree.operands.push_back(random_tree(key, size - 1 - first));
    return tree;
  }

  /// Puts an operator above a branch, and a new small branch beside it.
  Tree grown(const SearchedKey& key, Tree branch) {
    Tree tree{dice_.one_of(*key.operators), {std::move(branch)}};
    if (operands_of(tree.name) == 1) return tree;
    tree.operands.push_back(random_tree(key, 1 + dice_.below(4)));
    if (dice_.below(2) == 0) std::swap(tree.operands[0], tree.operands[1]);
    return tree;
  }
  // NOLINTEND(*-optional-access)

  Tree& any_branch(Tree& tree) {
    auto place = static_cast<int>(dice_.below(tree.size()));
    for (Tree& operand : tree.operands) {
      place -= operand.size();
      if (place < 0) return any_branch(operand);
    }
    return tree;
  }

  std::vector<Gene> changed(std::vector<Gene> genes) {
    const std::size_t k = dice_.below(genes.size());
    const SearchedKey& key = search_.over[k];
    if (!key.is_formula()) {
      genes[k].share = mirrored(genes[k].share + 0.1 * dice_.normal());
      return genes;
    }
    Tree& branch = any_branch(genes[k].tree);
    const double kind = dice_.uniform();
    if (kind < 0.35) {
      branch = random_tree(key, 1 + dice_.below(5));
    } else if (kind < 0.7) {
      branch = grown(key, branch);
    } else {
      Tree donor = kind < 0.8 ? branch : parent().genes[k].tree;
      branch = any_branch(donor);
    }
    return genes;
  }

  const Search& search_;
  Dice dice_;
  std::vector<Genome> parents_;  ///< The best first.
  std::vector<Genome> children_;
  std::map<std::string, Proposal> seen_;
};

}  // namespace

std::unique_ptr<Proposer> make_breeder(const Search& search, std::uint64_t seed) {
  return std::make_unique<Breeder>(search, seed);
}

}  // namespace spikevote::search
