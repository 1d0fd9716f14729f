// A change under half of a float's last digit is lost, so a slow variable would never move. Such a
// variable gets a carry, which keeps what each sum loses and adds it to the next (Kahan 1965).
//
//     x += change            becomes     x, carry = x + (change + carry), (change + carry) - (new x
//     - x)
//
// A decay that is written by hand is first turned into such a sum, with its factor less 1 worked
// out in double: `x *= exp(-dt / tau)` is `x += exact(exp(-dt / tau) - 1) * x`.

#include "language/ir/builder.hpp"
#include "language/lower/lets.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

/// One new value of a variable, as the old one plus a change.
struct Change {
  NodeId amount;
  NodeId share;     ///< Of the variable itself in that amount. Parameters decide it.
  NodeId is_small;  ///< If not, the value is worked out as it was written.
};

/// Multiplies out the sums that read x, as far as parameters decide their factors.
class LinearForm {
 public:
  LinearForm(Graph& graph, Search& reads_x, NodeId value) : graph_(graph), reads_x_(reads_x) {
    add(value, graph.literal(1));
    while (!pending_.empty()) {
      const auto [id, factor] = *pending_.begin();
      pending_.erase(pending_.begin());
      expand(id, factor);
    }
  }

  std::map<NodeId, NodeId> factors;  ///< By what they multiply.

 private:
  void add_to(auto& terms, NodeId id, NodeId factor) {
    const auto [known, is_new] = terms.try_emplace(id, factor);
    if (!is_new) known->second = graph_.make(Op::add, known->second, factor);
  }
  void add(NodeId id, NodeId factor) { add_to(pending_, id, factor); }

  void add_product(NodeId a, NodeId b, NodeId factor) {
    if (graph_[b].is_fixed()) std::swap(a, b);
    if (graph_[a].is_fixed()) return add(b, graph_.make(Op::multiply, factor, a));
    add_to(factors, graph_.make(Op::multiply, a, b), factor);
  }

  void expand(NodeId id, NodeId factor) {
    const Op op = graph_[id].op;
    const auto [a, b, c] = graph_[id].first_three();
    if (graph_[id].is_fixed())
      return add_to(factors, graph_.literal(1), graph_.make(Op::multiply, factor, id));
    if (op == Op::negate) return add(a, graph_.make(Op::negate, factor));
    if (op == Op::multiply) return add_product(a, b, factor);
    if (reads_x_(id) && op == Op::divide && graph_[b].is_fixed())
      return add(a, graph_.make(Op::divide, factor, b));
    if (reads_x_(id) && op == Op::mul_add) {
      add(c, factor);
      return add_product(a, b, factor);
    }
    if (!reads_x_(id) || (op != Op::add && op != Op::subtract)) return add_to(factors, id, factor);
    add(a, factor);
    add(b, op == Op::add ? factor : graph_.make(Op::negate, factor));
  }

  Graph& graph_;
  Search& reads_x_;
  std::map<NodeId, NodeId, std::greater<>> pending_;
};

/// One assignment to a variable, seen as choices and bounds around its changes.
class Update {
 public:
  Update(Graph& graph, NodeId x, NodeId value, bool integrates) : graph_(graph), x_(x) {
    Search reads_x(graph, [&](NodeId id) { return id == x; });
    std::set<NodeId, std::greater<>> pending{value};
    for (const NodeId id : pending) {
      parts_.insert(id);
      const auto [a, b, c] = graph[id].first_three();
      if (!reads_x(id)) {
        fresh_.insert(id);
      } else if (const Op op = graph[id].op; op == Op::select) {
        pending.insert({b, c});
      } else if (op == Op::minimum || op == Op::maximum) {
        pending.insert({a, b});
      } else if (const auto change = id == x ? std::nullopt : change_in(id, reads_x, integrates)) {
        changes.emplace(id, *change);
      }
    }
  }

  /// The new value and the new carry.
  std::pair<NodeId, NodeId> with(NodeId carry) {
    std::map<NodeId, std::pair<NodeId, NodeId>> pairs;
    for (const NodeId id : parts_) pairs[id] = pair_for(id, carry, pairs);
    return pairs.rbegin()->second;
  }

  std::map<NodeId, Change> changes;

 private:
  std::optional<Change> change_in(NodeId id, Search& reads_x, bool integrates) {
    const Op op = graph_[id].op;
    const auto [a, b, c] = graph_[id].first_three();
    const NodeId zero = graph_.literal(0);
    const NodeId one = graph_.literal(1);
    if (integrates && op == Op::add && a == x_) return Change{b, zero, one};
    if (integrates && op == Op::mul_add && c == x_)
      return Change{graph_.make(Op::multiply, a, b), zero, one};

    std::map<NodeId, NodeId> factors = LinearForm(graph_, reads_x, id).factors;
    if (!factors.contains(x_)) return std::nullopt;
    factors[x_] = graph_.make(Op::subtract, factors[x_], one);
    NodeId amount = zero;
    for (const auto& [term, factor] : factors) {
      if (const NodeId rounded = graph_.make(Op::exact, factor); rounded != zero)
        amount = graph_.make(Op::add, amount, graph_.make(Op::multiply, rounded, term));
    }
    const NodeId share = graph_.make(Op::exact, factors[x_]);
    return Change{amount, share, is_slow(graph_, share)};
  }

  std::pair<NodeId, NodeId> pair_for(NodeId id, NodeId carry,
                                     const std::map<NodeId, std::pair<NodeId, NodeId>>& pairs) {
    const Op op = graph_[id].op;
    const auto [a, b, c] = graph_[id].first_three();
    const auto choice = [&](NodeId condition, NodeId yes, NodeId no) {
      return graph_.make(Op::select, condition, yes, no);
    };
    if (id == x_) return {x_, carry};
    if (fresh_.contains(id)) return {id, graph_.literal(0)};
    if (op == Op::select) {
      return {choice(a, pairs.at(b).first, pairs.at(c).first),
              choice(a, pairs.at(b).second, pairs.at(c).second)};
    }
    if (op == Op::minimum || op == Op::maximum) {
      const NodeId bounded = graph_.make(op, pairs.at(a).first, pairs.at(b).first);
      return {bounded, choice(graph_.make(Op::equal, bounded, pairs.at(a).first),
                              pairs.at(a).second, pairs.at(b).second)};
    }
    if (!changes.contains(id))
      return {id, choice(graph_.make(Op::equal, id, x_), carry, graph_.literal(0))};
    const auto [amount, share, is_small] = changes.at(id);
    const NodeId wanted = graph_.make(Op::add, amount, carry);
    const NodeId sum = graph_.make(Op::add, x_, wanted);
    const NodeId lost = graph_.make(Op::subtract, wanted, graph_.make(Op::subtract, sum, x_));
    const NodeId scaled =
        graph_.make(Op::multiply, graph_.make(Op::add, share, graph_.literal(1)), carry);
    return {choice(is_small, sum, id), choice(is_small, lost, scaled)};
  }

  Graph& graph_;
  NodeId x_;
  std::set<NodeId> parts_;
  std::set<NodeId> fresh_;  ///< The parts that don't read x.
};

class Carrier {
 public:
  explicit Carrier(Program& program) : program_(program), graph_(program.graph), lets_(program) {}

  void run() {
    for (Statements* section : {&program_.step, &program_.trial}) {
      for_each_statement(*section, [&](Statement& statement) {
        for (std::size_t k = 0; k < statement.sets.size(); ++k) {
          if (program_.variables[statement.sets[k].variable].is_declared()) survey(statement, k);
        }
        lets_.pass(statement);
      });
    }
    for (auto& [statement, k, update] : updates_) rewrite(*statement, k, update);
    lets_.finish();
  }

 private:
  void survey(Statement& statement, std::size_t k) {
    auto [variable, value] = statement.sets[k];
    if (!statement.integrates) value = lets_.written_out({value}, {variable}, statement.at).front();
    Update update(graph_, program_.load(variable), value, statement.integrates);
    Variable& own = program_.variables[variable];
    const bool adds_up = own.is_precise || program_.groups[own.group].kind == Group::Kind::shared;
    if (own.slow_if == none) own.slow_if = graph_.literal(0);
    for (const auto& [id, change] : update.changes) {
      if (statement.integrates && !own.is_precise) break;  // Its equation has told.
      const NodeId slow = adds_up ? change.is_small : graph_.both(change.is_small, change.share);
      own.slow_if = graph_.make(Op::logical_or, own.slow_if, slow);
    }
    updates_.emplace_back(&statement, k, std::move(update));
  }

  void rewrite(Statement& statement, std::size_t k, Update& update) {
    const auto [variable, plain] = statement.sets[k];
    const Variable own = program_.variables[variable];
    if (graph_.is(own.slow_if, 0)) return;
    const NodeId zero = graph_.literal(0);
    int carry = own.carry;
    if (carry == none) {
      carry = program_.add_variable({own.kind, own.group, own.name + " carry",
                                     Variable::Role::helper, program_.add_switch(own.slow_if)});
      program_.variables[variable].carry = carry;
      Builder{program_, program_.section_for(own.kind), statement.at}.assign(carry, zero);
    }
    for (const auto& [id, change] : update.changes) program_.add_switch(change.is_small);
    const auto [value, lost] = update.with(program_.load(carry));
    statement.sets[k].value = graph_.make(Op::select, own.slow_if, value, plain);
    statement.sets.push_back({carry, graph_.make(Op::select, own.slow_if, lost, zero)});
  }

  Program& program_;
  Graph& graph_;
  Lets lets_;
  std::vector<std::tuple<Statement*, std::size_t, Update>> updates_;
};

}  // namespace

/// Without a carry, a variable can stall 2^-24 / share of its size from where it belongs. Above
/// this share, that is within 1e-4.
NodeId is_slow(Graph& graph, NodeId share) {
  return graph.make(Op::less, graph.make(Op::abs, share), graph.literal(0x1p-10));
}

void carry_lost_digits(Program& program) { Carrier(program).run(); }

}  // namespace spikevote::language
