// The code that turns marks into lists of events, and posts them to a team's other blocks.

#include "compile/emit/expressions.hpp"
#include "support/portable.hpp"

namespace spikevote::compile {

void write_post(Writer& writer, const Loop& loop) {
  const Statement& statement = loop.first();
  const Post& post = writer.plan.posts.at(statement.ring);
  const int share = writer.plan.share(writer.plan.program.groups[post.synapses].from);
  const std::string row = writer.row(
      statement.ring, fmt::format("index_of({})", Expressions(writer).number(statement.count)));
  writer.code.open("post<{}>({}, {}, block(), {}, [&](int pre)", share,
                   writer.array({statement.ring, Resource::Kind::mail}), row,
                   statement.is_first_post ? "0" : "steps + 1");
  std::string arrays;
  for (const int variable : post.prefetched) arrays += ", " + writer.array(variable);
  if (!arrays.empty() && !statement.is_first_post && writer.layout.fields(post.synapses) <= 1)
    writer.code.line("prefetch_row({}, pre{});", writer.sparse(post.synapses), arrays);
  writer.code.close(");");
}

void write_list(Writer& writer, const Loop& loop) {
  const Plan& plan = writer.plan;
  if (plan.schedule.lists[loop.events].is_posted) {
    return writer.code.line(
        "list_posted<{}, {}>({}, {}(), {}, steps);", plan.share(loop.group), Placement::near_events,
        writer.array({loop.events, Resource::Kind::list}),
        writer.placement.overflows.at(loop.events),
        writer.array({plan.program.graph[loop.first().condition].id, Resource::Kind::mail}));
  }
  const int words = divide_up(plan.cells(loop.group), 32);
  std::string marks;
  if (loop.lines.empty()) {
    marks = writer.marks(loop.events);
  } else {
    const Node& past = plan.program.graph[loop.first().condition];
    marks = writer.row(past.id,
                       fmt::format("index_of({})", Expressions(writer).number(past.operands[0])));
  }
  const std::string arguments = writer.array({loop.events, Resource::Kind::list}) + ", " + marks;
  const int lister = loop.events % plan.team.warps();
  const auto overflow = writer.placement.overflows.find(loop.events);
  if (overflow == writer.placement.overflows.end()) {
    writer.code.line("list_marked<{}>({}, {});", words, arguments, lister);
  } else if (plan.schedule.lists[loop.events].takes_the_block) {
    writer.code.line("list_together<{}, {}>({}, {}());", words, Placement::near_events, arguments,
                     overflow->second);
  } else {
    writer.code.line("list_marked<{}, {}>({}, {}, {}());", words, Placement::near_events, arguments,
                     lister, overflow->second);
  }
  if (plan.team.blocks > 1 && loop.lines.empty())
    writer.code.line("marks_in_use_{} ^= {};", loop.events, words_for(plan.stride(loop.group)));
}

}  // namespace spikevote::compile
