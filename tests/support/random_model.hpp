#pragma once

// Random valid models, whose variables stay finite.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace spikevote::testing {

/// The seeds that an environment variable asks for, as FIRST,COUNT.
inline std::optional<std::pair<unsigned, unsigned>> seeds_in(const char* variable) {
  const char* range = std::getenv(variable);
  if (range == nullptr) return std::nullopt;
  return {{std::stoul(range), std::stoul(std::strchr(range, ',') + 1)}};
}

/// Every group has the variables a, b and c, the constant k and the parameter p. A population has
/// `spike` and `trace` too, and the shared group is "task".
class RandomModel {
 public:
  /// Tiny networks fit in a lane. Large ones have a population that leaves shared memory, and for
  /// some seeds 16-bit indices. Vast ones always leave those, and have synapses "vast" from that
  /// population to one called "sink". Nothing depends on a sink's cell but itself and its own
  /// synapses, so the key `sink.cells` changes no value.
  enum class Size : unsigned char { tiny, usual, large, vast };

  explicit RandomModel(unsigned seed, Size size = Size::usual) : random_(seed), size_(size) {
    text = "function bump(x, y) = exp(-(x - y)**2 / 2) * x\n";
    text +=
        "shared task:\n  parameter tau = 7 ms\n  parameter hour = 3600 s\n  table numbers = "
        "\"numbers.csv\"\n  events heard = \"heard.csv\"\n";
    declare(groups_.emplace_back(Group{"task"}));
    for (int k = 0, count = 1 + below(3); k < count || (size >= Size::large && k < 2); ++k)
      add_population(k);
    for (int k = 0, count = 1 + below(3); k < count; ++k) add_synapses(k);
    if (size == Size::vast) add_sink();
    declaring_ = false;
    add_step();
    add_trial();
    integrator = one_of({"auto", "auto", "auto", "euler", "exponential_euler", "rk4"});
  }

  std::string text;
  std::string integrator;  ///< For the study's key.
  bool wires_by_constants = false;

  [[nodiscard]] std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> all = lists_;
    all["m.model"] = text;
    all["numbers.csv"] = "x,y,z\n1,-2,NA\n0.5,3,1\n0,1.25,2\n";
    all["heard.csv"] =
        "sample,label,cell,time_ms\n1,2,0,0\n0,1,2,1.5\n0,1,0,0.2\n0,1,2,1\n1,2,1,4\n0,1,39,3\n";
    return all;
  }

 private:
  /// What synapses do. Episodic ones gather an eligibility, which the trial then uses.
  enum class Rules : unsigned char { any, plain, episodic };

  struct Group {
    std::string name;
    bool is_population = false;
    int from = -1;
    int to = -1;
    int cells = 1;
    bool has_names = false;
    bool is_dead_end = false;  ///< The sink or its synapses. They can't fail, or reach the others.

    [[nodiscard]] bool is_synapses() const { return from >= 0; }
  };

  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

  /// Puts an expression for each X, and a condition for each C.
  std::string filled(std::string_view form, const Group& group, int depth) {
    std::string result;
    for (const char letter : form) {
      if (letter == 'X' || letter == 'C') {
        result += letter == 'X' ? expression(group, depth) : condition(group, depth);
      } else {
        result += letter;
      }
    }
    return result;
  }

  std::string leaf(const Group& group) {
    std::vector<std::string> names{"p", "task.p", "0", "1", "0.3", "2.5", "uniform()"};
    if (group.is_population)
      names.insert(names.end(), {group.is_dead_end ? "i / 50000" : "i / cells", "(i % 3)"});
    if (group.is_synapses()) names.insert(names.end(), {"pre.k", "post.k", "(pre.i == post.i)"});
    if (declaring_) return one_of(names);
    names.insert(names.end(),
                 {"a", "a", "b", "b", "c", "c", "k", "task.a", "task.b", "task.c", "t / 20 ms",
                  "(t % 2.5 ms / dt)", "(t // (1.1 * task.tau))", "(shuffled(3) / 3)",
                  "label(task.heard, trial_number % 2)", "learning", "trial_number"});
    if (group.is_population)
      names.insert(names.end(), {"spike", "spike", "task.heard[i % 2, i]",
                                 "task.heard[trial_number % samples(task.heard), i]"});
    if (group.is_synapses())
      names.insert(names.end(), {"pre.a", "pre.c", "pre.spike", "post.b", "post.c", "post.spike"});
    if (!reducing_) names.insert(names.end(), lets_.begin(), lets_.end());
    return one_of(names);
  }

  std::string condition(const Group& group, int depth) {
    if (group.is_synapses() && !declaring_ && !one_in(3))
      return filled(one_of({"pre.spike", "pre.spike", "post.spike", "(pre.spike and X > 0)",
                            "(post.spike or pre.spike)"}),
                    group, depth);
    if (in_step_ && one_in(6))
      return one_of({"every(3 ms)", "every(2.5 ms)", "every((2 + abs(k)) * 1 ms)", "t > 2 ms",
                     "t % 0.3 ms < 0.1 ms", "learning"});
    return filled(
        one_of({"X > X", "X <= 0.5", "chance(0.3)", "(not 0 < X < 1)", "(X != 0 and X < 1)"}),
        group, depth);
  }

  std::string reduction(const Group& group, int depth) {
    const Group& over = groups_[1 + below(groups_.size() - 1)];
    const auto is_here = [&](int population) { return groups_[population].name == group.name; };
    const bool outgoing =
        over.is_synapses() && is_here(over.from) && (!is_here(over.to) || one_in(3));
    if (over.is_synapses() &&
        (group.is_synapses() || (group.is_population && !outgoing && !is_here(over.to))))
      return leaf(group);
    if (over.is_dead_end && !(over.is_synapses() && group.is_dead_end)) return "tanh(task.b)";
    const bool was_reducing = std::exchange(reducing_, true);
    std::string result =
        one_of({"sum", "sum", "mean", "min", "max", over.is_population ? "argmax" : "sum"});
    result += filled(one_in(2) ? "(X" : "(a", over, depth);
    result += fmt::format(" for {}{}", outgoing ? "outgoing " : "", over.name);
    result += filled(one_in(3) ? ")" : " if C)", over, depth);
    reducing_ = was_reducing;
    return "tanh(0.1 * " + result + ")";
  }

  std::string expression(const Group& group, int depth) {
    if (depth <= 0 || one_in(4)) return leaf(group);
    if (!declaring_ && one_in(group.is_synapses() ? 20 : 5)) return reduction(group, depth - 1);
    if (!declaring_ && one_in(group.is_synapses() ? 40 : 10)) {
      const std::string other = groups_[1].name;
      if (group.is_population && one_in(2))
        return fmt::format("({0}.b[i - 1] if 0 < i <= {0}.cells else 0)", other);
      return filled(fmt::format("{0}.a[floor(abs(X * 9)) % {0}.cells]", other), group, depth - 1);
    }
    return filled(
        one_of(
            {"(X + X)",
             "(X - X)",
             "(X * X)",
             "(X * X + X)",
             "(-X)",
             "(X / (1 + abs(X)))",
             "(X * dt / task.tau)",
             "(X if C else X)",
             "(C)",
             "min(X, X)",
             "max(X, X, X)",
             "bump(X, X)",
             "sin(X)",
             "cos(1e6 * X)",
             "log(1 + abs(X))",
             "sqrt(abs(X))",
             "atan2(X, X)",
             "exprel(-abs(X))",
             "(X % 0.7)",
             "(X // 0.7)",
             "round(X)",
             "(1 + abs(tanh(X)))**tanh(X)",
             "normal()",
             "frozen(X, 2)",
             "(sqrt(-1 - abs(X)) if p > 9 else X)",
             "(log(p - 9) * X > 0)",
             "task.numbers[floor(abs(X)) % rows(task.numbers), 1]",
             "(task.numbers[floor(9 * X), 0] if p > 9 else X)",
             one_in(8) && !group.is_dead_end ? "(task.numbers[round(X), round(3 * p)] > 0)" : "X",
             "(poisson(abs(tanh(X))) / 4)",
             "(binomial(5, abs(tanh(X))) / 5)",
             "(binomial(round(900 * abs(tanh(X))), 0.7) / 400)",
             "tan(tanh(X))",
             "(sinh(tanh(X)) * cosh(tanh(X)))",
             "(log10(1 + abs(X)) + ceil(X) * sign(X))",
             "tanh(poisson(30 * abs(tanh(X))) / 20)"}),
        group, depth - 1);
  }

  void declare(const Group& group) {
    text += fmt::format("  parameter p = {}\n", 0.125 * below(9));
    text += filled("  constant k = X\n  state a = X\n", group, 1);
    text += one_in(6) ? "  precise state b = 0\n" : "  state b = 0\n";
    if (one_in(8)) text += "  integrator " + one_of({"euler", "exponential_euler", "rk4"}) + "\n";
    text += filled(one_in(3) ? "  trial state c = X\n" : "  trial state c = 0\n", group, 1);
  }

  std::string cells_for(int population) {
    if (size_ == Size::tiny) return one_of({"1", "2", "3", "5", "6"});
    if (size_ == Size::vast && population == 0) return "66000";
    if (size_ >= Size::large)
      return population == 0 ? one_of({"1100", "1100", "2500", "2500", "9000", "66000"})
                             : one_of({"1", "3"});
    return one_of({"1", "3", "17", "31", "32", "33", "40", "64", "70", "130"});
  }

  void add_population(int number) {
    Group& group = groups_.emplace_back(Group{fmt::format("cells{}", number), true});
    group.cells = std::stoi(cells_for(number));
    group.has_names = one_in(6);
    text += fmt::format("population {}:\n", group.name);
    if (group.has_names) {
      std::string& list = lists_[group.name + ".csv"] = "id\n";
      for (int cell = 0; cell < group.cells; ++cell) list += name_of(group, cell) + "\n";
      text += fmt::format("  table names = \"{}.csv\"\n  members names[\"id\"]\n", group.name);
    } else {
      text += fmt::format("  parameter cells = {}\n", group.cells);
    }
    declare_cells(group);
    ++populations_;
  }

  void declare_cells(const Group& group) {
    declare(group);
    text += one_in(2) ? "  state spike = 0\n" : "  trial state spike = 0\n";
    text += "  trial state trace = 0\n";
  }

  /// The synapses are a full matrix, a masked one or a list. Each cell of the sink shows their sum.
  void add_sink() {
    const int sink = static_cast<int>(groups_.size());
    text += "population sink:\n  parameter cells = 3\n  state seen = 0\n";
    declare_cells(
        groups_.emplace_back(Group{.name = "sink", .is_population = true, .is_dead_end = true}));
    text += "synapses vast from cells0 to sink:\n";
    text += one_of(
        {"", "", "  where pre.i > post.i\n", "  where chance(0.8)\n", "  where chance(0.26)\n"});
    if (one_in(4)) text += "  delay 1 ms\n";
    declare(
        groups_.emplace_back(Group{.name = "vast", .from = 1, .to = sink, .is_dead_end = true}));
  }

  void add_synapses(int number) {
    Group& group = groups_.emplace_back(Group{fmt::format("links{}", number), false,
                                              1 + below(populations_), 1 + below(populations_)});
    if (size_ >= Size::large && group.from == 1 && group.to == 1)
      (one_in(2) ? group.from : group.to) = 2;
    text += fmt::format("synapses {} from {} to {}:\n", group.name, groups_[group.from].name,
                        groups_[group.to].name);
    const bool is_plain = size_ == Size::tiny && !one_in(8);
    is_plain || one_in(2) ? add_where() : add_rule(group);
    if (one_in(5) && size_ != Size::tiny) {
      text += fmt::format("  delay {} ms\n", 0.5 * below(7));
    } else if (!is_plain && one_in(3)) {
      text += "  delay " +
              one_of({"4 ms * uniform()", "1 ms + 9 ms * uniform()", "(pre.i % 3) * 1 ms",
                      "(1 + (pre.i + post.i) % 4) * 1 ms"}) +
              "\n";
    }
    declare(group);
    if (lists_.contains(group.name + ".csv"))
      text += "  constant listed = edges[\"weight\"]\n  state d = listed\n";
  }

  void add_where() {
    if (one_in(2)) return;
    const std::string where =
        one_of({"chance(0.2)", "chance(0.8)", "pre.i != post.i", "pre.k > 0.4 and chance(0.6)",
                "pre.i > 500", "pre.i == post.i", "chance(0.05) and pre.i != post.i"});
    wires_by_constants |= where.starts_with("pre.k");
    text += "  where " + where + "\n";
  }

  static std::string name_of(const Group& population, int cell) {
    return std::to_string(population.has_names ? 720575940600000000 + 7LL * cell : cell);
  }

  void add_rule(const Group& group) {
    const Group& from = groups_[group.from];
    const Group& to = groups_[group.to];
    const bool is_narrowed = from.cells > 5 && to.cells > 5 && one_in(3);
    if (is_narrowed) text += "  where pre.i != post.i\n";
    if (one_in(5)) {
      std::string& list = lists_[group.name + ".csv"] = "pre,post,weight\n";
      for (int left = 1 + below(300); left > 0; --left) {
        list += name_of(from, below(from.cells)) + ",";
        list += fmt::format("{},{}\n", name_of(to, below(to.cells)), 0.25 * left);
      }
      text += fmt::format("  table edges = \"{}.csv\"\n  connect edges\n", group.name);
      return;
    }
    const auto some_of = [&](int all) {
      return below(std::min(all - (is_narrowed ? all / 4 : 0), 200) + 1);
    };
    const int few = size_ >= Size::large ? 2 : 40;
    text +=
        "  connect " +
        one_of({fmt::format("{} inputs", std::min(some_of(from.cells), to.cells > 999 ? few : 200)),
                fmt::format("{} outputs", std::min(some_of(to.cells), few)),
                fmt::format("{} pairs", some_of(from.cells * to.cells)),
                fmt::format("post.i % {} inputs with repeats", few),
                fmt::format("{} outputs with repeats", few), "150 pairs with repeats", "2 each",
                "poisson(0.05) each", "poisson(post.i % 2) each", "binomial(3, 0.01) each"}) +
        "\n";
  }

  /// The forms that the compiler has special ways for.
  std::string learning_rule() {
    if (!in_step_)
      return one_of({"a = clip(a + 0.1 * task.a * c, -0.5, 0.5)", "a = clip(a + task.b * c, 0, p)",
                     "a += 0.01 * c * post.b", "b = min(b + c, 0.25)", "a = 0.9 * a + 0.1 * c"});
    if (rules_ == Rules::episodic)
      return one_of({"c += 0.1 * post.a * pre.trace", "c += 0.01 * pre.trace",
                     "b += 0.01 * pre.trace * post.spike"});
    return one_of({"c += post.a * pre.spike", "c' = -c / task.tau", "c += pre.spike", "b *= 0.9",
                   "b += 0.01 * pre.spike * post.c", "a = clip(a + 0.1 * task.c * c, -1, 2)",
                   "a = clip(a + 0.1 * task.b * b, 0, 1)",
                   "a = pre.k * clip(pre.k * (a + task.c * c), 0, 1)"});
  }

  /// Systems of each kind that the integrators tell apart, and slow changes written by hand.
  std::string dynamics(const Group& group, const std::string& margin) {
    const std::string let = fmt::format("part{}", parts_++);
    const std::vector<std::vector<std::string>> systems{
        {"b' = (tanh(X) - b * (1 + abs(k))) / task.tau", "c' = (b - c) / 3 ms"},
        {"b' = 0 if X > 0.5 else (c - b) / task.tau", "c' = (tanh(X) - c) / task.tau"},
        {"b' = (-b - 2 * c) / task.tau", "let L = b - c", "c' = L / (3 ms * (1 + abs(k)))"},
        {"let L = a * a * tanh(b)", "a = 0.5 * a", "b' = (sin(t / 3 ms) - b - tanh(L)) / task.tau"},
        {"b' = (tanh(X) - b * (1 + c * c)) / 9 ms",
         "c' = (exp(min(3 * c, 4)) / 60 + tanh(b) - c) / 4 ms"},
        {"b' = (tanh(X) - b) / task.hour"},
        {"b = 1 + (b - 1) * exp(-dt / task.hour)", "c = min(c + 1e-8, 3)"},
        {"let L = (1 - b) * dt / (task.hour * task.p**40 + 5 ms)", "b += L"}};
    std::string lines;
    for (const std::string& line : systems[below(systems.size())]) {
      const std::size_t name = line.find('L');
      lines += margin +
               filled(name == std::string::npos ? line : std::string(line).replace(name, 1, let),
                      group, 1) +
               "\n";
    }
    return lines + margin + "a = clip(a, -3, 3)\n" + margin + "b = clip(b, -3, 3)\n";
  }

  void add_statements(const Group& group, const std::string& margin, int depth) {
    const std::size_t lets = lets_.size();
    for (int k = 0, count = 1 + below(3); k < count; ++k) {
      const std::string variable = one_of({"a", "b", "c"});
      if (depth > 0 && one_in(rules_ == Rules::episodic && group.is_synapses() ? 12 : 4)) {
        for (const char* word : {"if C:\n", "elif C:\n", "else:\n"}) {
          if (*word == 'e' && one_in(2)) continue;
          text += margin + filled(word, group, 1);
          add_statements(group, margin + "  ", depth - 1);
        }
      } else if (group.is_synapses() && (rules_ != Rules::any || one_in(2))) {
        const std::string rule = learning_rule();
        text += margin + rule + (rule.starts_with("c'") ? "\n" + margin + "b = b\n" : "\n");
      } else if (one_in(5)) {
        text += margin + filled(fmt::format("let v{} = clip(X, -3, 3)\n", lets_.size()), group, 2);
        lets_.push_back(fmt::format("v{}", lets_.size()));
      } else if (in_step_ && one_in(3)) {
        text += dynamics(group, margin);
      } else if (one_in(15) && !group.is_dead_end) {
        text += margin + filled(one_in(6) ? "assert X < 2.9\n" : "assert tanh(X) < 2\n", group, 1);
      } else {
        text += margin + variable + filled(" = clip(X, -3, 3)\n", group, 2);
      }
    }
    lets_.resize(lets);
  }

  void add_block(const Group& group, std::string margin) {
    if (one_in(5)) {
      text += margin + "if " +
              one_of({"learning", "task.a > 0",
                      in_step_ ? one_of({"every(2 ms)", "every(7.5 ms)"}) : "t > 0"}) +
              ":\n";
      margin += "  ";
    }
    text += margin + group.name + ":\n";
    add_statements(group, margin + "  ", rules_ != Rules::any && group.is_synapses() ? 1 : 2);
  }

  void add_step() {
    in_step_ = true;
    rules_ = static_cast<Rules>(below(3));
    text += "step 1 ms:\n";
    for (const Group& group : groups_) {
      if (!group.is_synapses() || one_in(4)) continue;
      text += fmt::format("  {}:\n    a = 0.5 * a + tanh(0.1 * sum({} for {} if pre.spike))\n",
                          groups_[group.to].name, one_of({"a", "a", "k", "k * pre.c", "0.3"}),
                          group.name);
    }
    for (const Group& group : groups_) {
      if (group.is_population)
        text += fmt::format("  {}:\n    spike = chance({})\n    trace = 0.8 * trace + spike\n",
                            group.name, one_of({"0.003", "0.05", "0.3 * (i < 5)", "0.1 * abs(a)"}));
    }
    if (one_in(2)) text += "  task:\n    c = chance(0.2)\n";
    for (int k = 0, count = 2 + below(4); k < count; ++k)
      add_block(groups_[below(groups_.size())], "  ");
    if (rules_ == Rules::episodic || one_in(2)) add_block(groups_.back(), "  ");
    in_step_ = false;
  }

  void add_trial() {
    text += "trial:\n";
    const std::string margin = one_in(3) ? "    " : "  ";
    if (margin.size() > 2) text += one_of({"  repeat 2:\n", "  repeat 3 until chance(0.2):\n"});
    for (int k = 0, count = 1 + below(2); k < count; ++k) {
      text += fmt::format("{}run {} ms", margin,
                          size_ >= Size::large ? one_of({"1", "2.5", "5"})
                                               : one_of({"1", "2.5", "5", "19",
                                                         "(20 + tanh(task.a)) * 1", "37.3", "70"}));
      text +=
          one_in(3) ? " until chance(0.02) or " + reduction(groups_[0], 0) + " > 0.999\n" : "\n";
      if (one_in(3)) add_block(groups_[below(groups_.size())], margin);
    }
    if (rules_ == Rules::episodic) add_block(groups_.back(), "  ");
    if (size_ == Size::vast) text += "  sink:\n    seen = sum(a + b + c for vast)\n";
    if (one_in(10)) text += "  abandon if chance(0.2)\n";
    text += fmt::format("  measure some = mean(a for {} if b > 0.5)\n", groups_[1].name);
    text += "  measure shared_values = task.a + task.b + task.c when chance(0.8)\n";
    for (std::size_t k = 1; k < groups_.size() && !groups_[k].is_dead_end; ++k)
      text += fmt::format("  measure {0} = sum(a + b + c for {0})\n", groups_[k].name);
  }

  std::mt19937 random_;
  Size size_;
  std::deque<Group> groups_;
  std::vector<std::string> lets_;
  std::map<std::string, std::string> lists_;  ///< Of cells and of edges, by their files.
  int populations_ = 0;
  int parts_ = 0;
  bool declaring_ = true;
  bool in_step_ = false;
  bool reducing_ = false;
  Rules rules_ = Rules::any;
};

}  // namespace spikevote::testing
