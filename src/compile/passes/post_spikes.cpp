// A GPU's blocks would meet after every step, only to learn which cells have fired. In place of
// that, each posts its spikes to the others. Input seldom makes a cell fire within the same step,
// so the post can mostly leave before the last step's is opened, and then no block waits.
//
// Before:  links: send the spikes of one step ago
//          cells: current += future[head];  spike = v > 1;  ring[head] = spike
// After:   cells: spike = v > 1;  ring[head] = spike
//          links: post ring[head];  send the spikes that were posted one step ago
//          cells: current += future[head]

#include <algorithm>
#include <utility>

#include "compile/passes/analysis.hpp"

namespace spikevote::compile {
namespace {

/// The variables that some statements read and write, at any depth.
struct Footprint {
  void add(const Graph& graph, const Statement& outer) {
    const std::span one(&outer, 1);
    for_each_statement(one, [&](const Statement& statement) {
      reads.merge(variables_read(graph, statement));
      if (statement.ring != none) reads.insert(statement.ring);
      for (const Assignment& set : statement.sets) writes.insert(set.variable);
      stops |= statement.kind == Statement::Kind::stop;
    });
  }

  [[nodiscard]] bool must_follow(const Footprint& earlier) const {
    return stops || earlier.stops || overlap(writes, earlier.writes) ||
           overlap(writes, earlier.reads) || overlap(reads, earlier.writes);
  }

  std::set<int> reads;
  std::set<int> writes;
  bool stops = false;
};

class Poster {
 public:
  explicit Poster(Plan& plan) : plan_(plan), program_(plan.program), graph_(plan.program.graph) {}

  void run() {
    for (Statement& statement : std::exchange(program_.step, {})) {
      if (statement.kind == Kind::send && can_be_posted(statement)) {
        put_off(statement);
        continue;
      }
      if (statement.kind == Kind::read_ring && sends_.contains(statement.ring)) {
        add_send(sends_.at(statement.ring));
      }
      add(statement);
      if (statement.kind == Kind::write_ring && plan_.posts.contains(statement.sets[0].variable))
        add(post_of(statement.sets[0].variable, statement.count));
    }
    std::ranges::move(late_, std::back_inserter(program_.step));
    for (const auto& [ring, post] : plan_.posts) {
      program_.trial_states.push_back(post_of(ring, graph_[post.last_step].operands[0]));
      program_.trial_states.back().is_first_post = true;
    }
  }

 private:
  using Kind = Statement::Kind;

  /// One warp posts a block's spikes, with a word of them in each lane.
  bool can_be_posted(const Statement& send) {
    const NodeId spike = best_gate(plan_, send).cell_condition;
    return spike != none && graph_[spike].op == Op::past &&
           plan_.shape.binary.contains(graph_[spike].id) &&
           plan_.share(program_.groups[send.group].from) <= 32 * 32;
  }

  /// A synapse with no delay must be added after the others, so then they can't wait.
  void put_off(const Statement& send) {
    const Group& group = program_.groups[send.group];
    const NodeId spike = best_gate(plan_, send).cell_condition;
    Post& post = plan_.posts[graph_[spike].id];
    post.synapses = send.group;
    post.last_step = spike;
    const double synapses =
        1.0 * plan_.cells(group.from) * plan_.team.blocks * plan_.shape.lengths[send.group].row;
    for (const int variable : variables_read(graph_, send)) {
      if (program_.variables[variable].group == send.group && synapses > synapses_in_cache)
        post.prefetched.insert(variable);
    }
    const auto only_if = [&](NodeId condition, bool is_rare) {
      return Statement{.kind = Kind::branch,
                       .at = send.at,
                       .condition = condition,
                       .is_rare = is_rare,
                       .body = {send}};
    };
    const NodeId has_no_delay =
        graph_.make(Op::equal, program_.load(group.shortest_delay), graph_.literal(0));
    program_.step.push_back(only_if(has_no_delay, true));
    sends_[send.sets[0].variable] = only_if(graph_.make(Op::logical_not, has_no_delay), false);
  }

  [[nodiscard]] Statement post_of(int ring, NodeId row) const {
    const int synapses = plan_.posts.at(ring).synapses;
    return {.kind = Kind::post,
            .at = program_.groups[synapses].delay_at,
            .group = synapses,
            .count = row,
            .ring = ring};
  }

  /// It reads the posted ring's row of one step ago, which this step doesn't write.
  void add_send(const Statement& branch) {
    late_.push_back(branch);
    late_footprint_.writes.insert(branch.body[0].sets[0].variable);
    for (const int variable : variables_read(graph_, branch.body[0])) {
      if (!plan_.posts.contains(variable)) late_footprint_.reads.insert(variable);
    }
  }

  void add(const Statement& statement) {
    Footprint own;
    own.add(graph_, statement);
    if (late_.empty() || !own.must_follow(late_footprint_))
      return program_.step.push_back(statement);
    late_.push_back(statement);
    late_footprint_.add(graph_, statement);
  }

  static constexpr double synapses_in_cache = 3e6;

  Plan& plan_;
  Program& program_;
  Graph& graph_;
  std::map<int, Statement> sends_;  ///< By the ring of sums that they add to.
  Statements late_;                 ///< The sends, and all that must follow them.
  Footprint late_footprint_;
};

}  // namespace

void post_spikes(Plan& plan) {
  if (plan.shape.target.gpu && plan.team.blocks > 1 && plan.team.blocks <= plan.team.threads)
    Poster(plan).run();
}

}  // namespace spikevote::compile
