#pragma once

// What the parts of the code generator share: the text so far, and the arrays that it has used.

#include <fmt/format.h>

#include <algorithm>

#include "compile/generate.hpp"
#include "compile/layout.hpp"

namespace spikevote::compile {

/// Indented lines.
class Code {
 public:
  template <class... Parts>
  void line(fmt::format_string<Parts...> form, Parts&&... parts) {
    lines_.emplace_back(depth_, fmt::format(form, std::forward<Parts>(parts)...));
  }
  /// A line that ends in an opening brace.
  template <class... Parts>
  void open(fmt::format_string<Parts...> form, Parts&&... parts) {
    line(form, std::forward<Parts>(parts)...);
    lines_.back().second += lines_.back().second.empty() ? "{" : " {";
    ++depth_;
  }
  void close(std::string_view after = "") {
    --depth_;
    line("}}{}", after);
  }
  void append(const Code& other) {
    for (const auto& [depth, text] : other.lines_) lines_.emplace_back(depth_ + depth, text);
  }
  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [depth, text] : lines_)
      all += std::string(text.empty() ? 0 : 2 * depth, ' ') + text + '\n';
    return all;
  }

 private:
  std::vector<std::pair<int, std::string>> lines_;
  int depth_ = 0;
};

/// How arrays were used, as bits by their names. A thread's own cells are the same in every loop
/// over a population, so threads must meet only if one of two uses reaches across.
struct Accesses {
  enum : std::uint8_t { reads_own = 1, writes_own = 2, reads_across = 4, writes_across = 8 };

  void add(const Accesses& other) {
    for (const auto& [name, how] : other.arrays) arrays[name] |= how;
  }
  [[nodiscard]] bool clashes_with(const Accesses& later) const {
    const auto one_way = [](unsigned a, unsigned b) {
      return (a & writes_across) != 0 || ((a & writes_own) != 0 && (b & reads_across) != 0);
    };
    return std::ranges::any_of(later.arrays, [&](const auto& use) {
      const auto earlier = arrays.find(use.first);
      return earlier != arrays.end() &&
             (one_way(earlier->second, use.second) || one_way(use.second, earlier->second));
    });
  }
  bool operator==(const Accesses&) const = default;

  std::map<std::string, unsigned> arrays;
};

struct Writer {
  struct Used {
    Buffer buffer;
    int variable = none;
    bool written = false;
    bool in_step = false;
    bool across = false;  ///< In the step, by other members than its own.
  };

  /// Notes the use, and returns the expression for the array's start.
  std::string array(const Buffer& buffer, unsigned how, int variable = none);
  std::string array(int variable, unsigned how);
  /// An array of ints that only this code uses.
  std::string scratch_ints(const std::string& name, std::size_t size, unsigned how);
  /// How many turns of a deferred group's history each tile has replayed, or a sparse synapse.
  std::string tile_stamps(int group, std::size_t tiles);
  std::string stamp(int group, std::string_view synapse);
  std::string event_list(int list, unsigned how);
  /// The expression for the arrays that say where a sparse group's synapses are.
  std::string sparse(int group, unsigned how = Accesses::reads_across);
  /// The last argument of draw(), if there is room to keep a population's words for four steps.
  std::string kept_words(int place, int population);
  /// The name of a shared variable, which every thread holds.
  std::string scalar(int variable, bool writes = false);
  /// The expression for a value that the host works out.
  std::string fixed(NodeId id);
  /// The same in double, as two arguments that hold the halves of its bits.
  std::string fixed_double(NodeId id);
  /// Opens a loop over a population, in which a thread always has the same cells. It ends in ");".
  void open_cells(int population, int count) {
    code.open("for_each_cell<{}, {}>([&](Lanes i)", count, plan.first_threads[population]);
  }
  void fill_cells(int population, const std::string& array, std::string_view value) {
    open_cells(population, plan.cells(population));
    code.line("store({}, i, {});", array, value);
    code.close(");");
  }
  std::string fresh_name() { return fmt::format("x{}", ++names); }
  /// Such as "pre * 256", in a type that holds it.
  [[nodiscard]] std::string row_offset(int group, std::string_view row) const;

  std::size_t slot_of(FixedValue value);

  const Plan& plan;
  const Layout& layout;
  Code code;
  Accesses accesses;
  bool in_step = false;
  std::map<std::string, Used> used;
  std::map<int, bool> scalars;      ///< Whether each is written.
  std::map<std::string, int> kept;  ///< How many a thread has of each.
  std::set<int> sparse_groups;
  std::vector<FixedValue> fixed_values;
  std::map<FixedValue, std::size_t> fixed_slots;
  int names = 0;
};

}  // namespace spikevote::compile
