#include "search/tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <span>
#include <sstream>

namespace spikevote::search {
namespace {

/// 0 for a sum, 1 for a product, and 2 for what needs no brackets.
int binding_of(const Tree& tree) {
  if (tree.name == "+" || tree.name == "-") return 0;
  return tree.name == "*" || tree.name == "/" ? 1 : 2;
}

Tree number(double value) { return {.number = value + 0.0}; }

/// A factor is an argument, a function's value, or a sum that divides.
using Powers = std::map<std::string, int>;  ///< By the text of each factor.
using Sum = std::map<Powers, double>;       ///< The coefficient of each product.

class Algebra {
 public:
  /// Simplifies the operands, and takes the multiplied-out form if that is no larger.
  std::pair<Tree, Sum> simplify(Tree tree) {
    std::vector<Sum> sums;
    for (Tree& operand : tree.operands) std::tie(operand, sums.emplace_back()) = simplify(operand);
    Sum sum = expand(tree, sums);
    std::erase_if(sum, [](const auto& term) { return term.second == 0; });
    for (const auto& [powers, coefficient] : sum) is_sound &= std::abs(coefficient) < 1e30;
    if (Tree other = factored(sum); other.size() <= tree.size()) tree = std::move(other);
    return {std::move(tree), std::move(sum)};
  }

  /// The factors that all the terms have are taken out.
  Tree factored(const Sum& sum) {
    if (sum.size() < 2)
      return sum.empty() ? number(0) : product(sum.begin()->first, number(sum.begin()->second));
    Powers common = sum.begin()->first;
    for (const auto& [powers, coefficient] : sum) {
      for (auto& [factor, power] : common) {
        const int own = powers.contains(factor) ? powers.at(factor) : 0;
        power = std::clamp(own, std::min(power, 0), std::max(power, 0));
      }
    }
    Sum rest = times(sum, {{inverse(common), 1}});
    // What is added comes before what is taken away, and a number comes last among those.
    std::vector<std::pair<Powers, double>> terms(rest.begin(), rest.end());
    std::ranges::stable_sort(
        terms, {}, [](const auto& term) { return std::pair(term.second < 0, term.first.empty()); });
    Tree all = product(terms[0].first, number(terms[0].second));
    for (const auto& [powers, coefficient] : std::span(terms).subspan(1))
      all = {coefficient < 0 ? "-" : "+", {all, product(powers, number(std::abs(coefficient)))}};
    return product(common, all);
  }

  bool is_sound = true;

 private:
  Sum expand(const Tree& tree, std::vector<Sum> sums) {
    if (tree.name.empty()) return {{{}, tree.number}};
    if (tree.name == "*") return times(sums[0], sums[1]);
    if (tree.name == "/") return quotient(sums[0], sums[1]);
    if (binding_of(tree) == 0) {
      for (const auto& [powers, coefficient] : sums[1])
        sums[0][powers] += tree.name == "+" ? coefficient : -coefficient;
      return sums[0];
    }
    // The functions of two operands are min and max.
    std::ranges::sort(sums);
    if (sums.size() == 2 && sums[0] == sums[1]) return sums[0];
    Tree function{tree.name};
    for (const Sum& sum : sums) function.operands.push_back(factored(sum));
    return {{{{factor(function), 1}}, 1}};
  }

  Sum quotient(const Sum& above, const Sum& below) {
    is_sound &= !below.empty();
    if (below.empty() || above.empty()) return {};
    const auto& [powers, coefficient] = *below.rbegin();
    if (below.size() == 1) return times(above, {{inverse(powers), 1 / coefficient}});
    // The upper sum may be one product times the lower.
    for (const auto& [own, scale] : above) {
      Sum ratio = times({{own, scale}}, {{inverse(powers), 1 / coefficient}});
      if (times(ratio, below) == above) return ratio;
    }
    return times(above, {{{{factor(factored(times(below, {{{}, 1 / coefficient}}))), -1}},
                          1 / coefficient}});
  }

  static Sum times(const Sum& a, const Sum& b) {
    Sum all;
    for (const auto& [first, x] : a) {
      for (const auto& [second, y] : b) {
        Powers both = first;
        for (const auto& [factor, power] : second) both[factor] += power;
        std::erase_if(both, [](const auto& item) { return item.second == 0; });
        all[both] += x * y;
      }
    }
    return all;
  }

  static Powers inverse(Powers powers) {
    for (auto& [factor, power] : powers) power = -power;
    return powers;
  }

  std::string factor(const Tree& tree) {
    return factors_.try_emplace(tree.text(), tree).first->first;
  }

  Tree product(const Powers& powers, Tree all) {
    for (const bool divides : {false, true}) {
      for (const auto& [factor, power] : powers) {
        for (int k = 0; k < (divides ? -power : power); ++k) {
          const bool is_one = all.name.empty() && all.number == 1;
          all = is_one && !divides ? factors_.at(factor)
                                   : Tree{divides ? "/" : "*", {all, factors_.at(factor)}};
        }
      }
    }
    return all;
  }

  std::map<std::string, Tree> factors_;
};

}  // namespace

int Tree::size() const {
  int count = 1;
  for (const Tree& operand : operands) count += operand.size();
  return count;
}

std::string Tree::text() const {
  if (operands.empty()) return name.empty() ? fmt::format("{}", static_cast<float>(number)) : name;
  if (binding_of(*this) == 2)
    return fmt::format("{}({}{})", name, operands[0].text(),
                       operands.size() == 2 ? ", " + operands[1].text() : "");
  const auto side = [&](std::size_t k) {
    const bool needs_brackets = binding_of(operands[k]) < binding_of(*this) + static_cast<int>(k);
    return needs_brackets ? "(" + operands[k].text() + ")" : operands[k].text();
  };
  return fmt::format("{} {} {}", side(0), name, side(1));
}

int operands_of(const std::string& operation) {
  return operation.size() == 1 || operation == "min" || operation == "max" ? 2 : 1;
}

std::optional<Simplified> simplified(const Tree& tree) {
  Algebra algebra;
  auto [smaller, sum] = algebra.simplify(tree);
  if (!algebra.is_sound) return std::nullopt;
  return Simplified{std::move(smaller), algebra.factored(sum).text()};
}

int size_of_text(const std::string& text) {
  std::string spaced = text;
  std::ranges::replace_if(
      spaced, [](char sign) { return sign == '(' || sign == ')' || sign == ','; }, ' ');
  std::istringstream words(spaced);
  return static_cast<int>(std::distance(std::istream_iterator<std::string>(words), {}));
}

}  // namespace spikevote::search
