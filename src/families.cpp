// The list of model families. No other code outside a family names it.

#include <algorithm>

#include "builtin/family.hpp"
#include "builtin/figures/figures.hpp"
#include "compile/family.hpp"
#include "study/model.hpp"

namespace spikevote {

std::shared_ptr<const Family> default_family() { return builtin_family(); }

std::shared_ptr<const Family> model_family(std::shared_ptr<const language::ModelText> text,
                                           int numerics) {
  return std::make_shared<compile::CompiledFamily>(std::move(text), numerics);
}

std::vector<plot::Figure> plot::family_figures(const Results& results) {
  std::vector<Figure> figures = record_figures(results);
  std::ranges::move(maze_figures(results), std::back_inserter(figures));
  return figures;
}

}  // namespace spikevote
