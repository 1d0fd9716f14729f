#include "language/failure.hpp"

#include <fmt/format.h>

#include <cmath>

#include "family/history.hpp"
#include "language/lower/fault_codes.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

std::string describe_index(float code, const std::string& owner, std::size_t size,
                           std::string_view item) {
  const std::string index =
      code == code::nan_index
          ? "NaN"
          : fmt::format("{:.9g}", code < 1 ? code / code::negative_scale : code);
  return fmt::format("the index {} is out of range: {} has {}, counted from 0", index, owner,
                     counted(size, item));
}

std::string describe_mistake(const Program& program, const Setting& setting, const Check& check,
                             float code) {
  if (check.kind == Check::Kind::assertion) {
    const Group& group = program.groups[check.subject];
    if (group.kind == Group::Kind::shared) return "this assertion is false";
    return group.kind == Group::Kind::population
               ? fmt::format("this assertion is false for cell {} of {}", code - 1, group.name)
               : "this assertion is false for a synapse of " + group.name;
  }
  if (check.kind == Check::Kind::delay)
    return fmt::format("a synapse's delay is negative, NaN or over the limit of {} steps",
                       most::delay_steps);
  if (check.kind == Check::Kind::event_cell) return "this cell's index is negative or NaN";
  if (check.kind == Check::Kind::cell_index) {
    const Group& group = program.group_of(check.subject);
    return describe_index(code, group.name, setting.cells(group), "cell");
  }
  const Table& table = *setting.tables[check.subject];
  const TableKey& key = program.tables[check.subject];
  const std::string name = (key.holds_events ? "" : "the table ") + key.key;
  if (check.kind == Check::Kind::row)
    return describe_index(code, name, table.rows, key.holds_events ? "sample" : "row");
  if (check.kind == Check::Kind::layer)
    return describe_index(code, "the third dimension of " + name, table.depth, "number");
  if (check.kind == Check::Kind::column) return describe_index(code, name, table.columns, "column");
  const auto place = static_cast<std::int64_t>(code) - 1;
  if (key.holds_events) return fmt::format("{} has no label for the sample {}", name, place);
  if (!table.names.empty()) {
    return fmt::format(R"({} has no number {} row {} of {}, under "{}": that cell is empty or NA)",
                       name, code < 0x1p24F ? "in" : "near",
                       table.row_in_file(static_cast<int>(place / table.columns)), table.file,
                       table.headings[place % table.columns]);
  }
  return fmt::format("{} has no number {} the index [{}, {}]: that cell is empty or NA", name,
                     code < 0x1p24F ? "at" : "near", place / table.columns, place % table.columns);
}

Failure not_finite(const Program& program, int variable) {
  const Variable& own = program.variables[variable];
  const bool is_measure = own.kind == Variable::Kind::result;
  return {Failure::Kind::network,
          (is_measure ? "the measure " + own.name : program.name_of(variable)) + " is not finite"};
}

}  // namespace

std::optional<Failure> failure_of(const Program& program, const Setting& setting,
                                  const Outcome& outcome) {
  if (outcome.non_finite != none) return not_finite(program, outcome.non_finite);
  if (!outcome.fault) return std::nullopt;
  const Check& check = program.checks[outcome.fault->check];
  const float code = outcome.fault->code;
  if (check.kind == Check::Kind::non_finite) return not_finite(program, code::variable_of(code));
  if (check.kind == Check::Kind::abandon)
    return Failure{Failure::Kind::network, History::abandoned};
  if (check.kind == Check::Kind::count)
    return Failure{Failure::Kind::limit, describe_count(program, check.at, code)};
  return Failure{Failure::Kind::mistake,
                 program.source->cite(check.at, describe_mistake(program, setting, check, code))};
}

std::string describe_count(const Program& program, Offset at, double count) {
  const char* problem =
      count < 0 ? "is negative" : "takes the trial over the limit of 10 million steps or repeats";
  return program.source->cite(
      at, fmt::format("this duration or count {}", std::isnan(count) ? "is NaN" : problem));
}

void refuse_wiring(const Program& program, int group, numerics::Flaw flaw,
                   std::string_view detail) {
  const Group& own = program.groups[group];
  std::string text = fmt::format(R"("{}" has over the limit of 2 billion synapses)", own.name);
  if (flaw == numerics::Flaw::bad_count) text = "a number of synapses can't be negative or NaN";
  if (flaw == numerics::Flaw::too_few_cells)
    text = fmt::format("there are too few {} to draw from",
                       own.rule.kind == Rule::Kind::pairs ? "pairs" : "cells");
  if (!detail.empty()) text += fmt::format(": {}", detail);
  if (flaw == numerics::Flaw::too_few_cells && !own.has_repeats())
    text += R"(. Ask for fewer, or add "with repeats")";
  program.source->fail(own.wiring_at, text);
}

void refuse_delay(const Program& program, const Setting& setting, int group,
                  std::array<int, 3> synapse, float delay_ms) {
  const Group& own = program.groups[group];
  const auto [pre, post, row] = synapse;
  const Table* table = own.table == none ? nullptr : setting.tables[own.table].get();
  program.source->fail(
      own.delay_at,
      fmt::format("the delay {} is {}, but must be from 0 to the limit of {} steps{}",
                  table == nullptr
                      ? fmt::format("from cell {} to cell {}", pre, post)
                      : fmt::format("in row {} of {}", table->row_in_file(row), table->file),
                  std::isnan(delay_ms) ? "missing or NaN" : fmt::format("{:g} ms", delay_ms),
                  most::delay_steps,
                  delay_ms < 0 && table == nullptr ? ". To clip it, write max(dt, ...)" : ""));
}

}  // namespace spikevote::language
