#include "language/model_data.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/data/arrays.hpp"
#include "language/data/events.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

std::set<std::string> name_columns(const Program& program, int table) {
  std::set<std::string> columns;
  for (const Heading& heading : program.headings) {
    if (heading.table == table && heading.holds_names) columns.insert(heading.text);
  }
  return columns;
}

}  // namespace

Table ModelData::read(int index, const std::string& path, const Files& files) const {
  const auto [file, dataset] = split_dataset(path);
  const std::string& bytes = files.at(file);
  if (program_.tables[index].holds_events) return read_events(file, bytes);
  const std::set<std::string> columns = name_columns(program_, index);
  if (!is_npy(bytes) && !is_hdf5(bytes)) {
    if (!columns.empty()) return read_list(file, bytes, columns);
    return numerics_ == 1 ? read_numerics_1_table(file, bytes) : read_table(file, bytes);
  }
  Table table = is_npy(bytes)
                    ? read_npy(file, bytes)
                    : Hdf5File(file, bytes).table(dataset.substr(dataset.empty() ? 0 : 1));
  return columns.empty() ? std::move(table) : as_list(file, std::move(table), columns);
}

std::shared_ptr<const Table> ModelData::table(int index, const Values& values,
                                              const Files& files) const {
  const TableKey& key = program_.tables[index];
  const std::string& path = values.text(key.key);
  values.require(files.contains(split_dataset(path).first), {key.key}, "a table needs a file");
  const std::scoped_lock lock(mutex_);
  auto& known = tables_[fmt::format("{}\n{}\n{}", path, key.holds_events,
                                    fmt::join(name_columns(program_, index), "\n"))];
  if (known) return known;
  Table fresh = read(index, path, files);
  fresh.file = path;
  return known = std::make_shared<Table>(std::move(fresh));
}

void ModelData::check_use(const TableKey& key, const Table& table) const {
  if (key.is_read_by_number && !table.refusals.empty())
    throw InputError(table.refusals.begin()->second);
  for (const auto& [count, at] : key.indices) {
    std::string problem;
    if (key.holds_events) {
      if (count == 1 && table.rows > 1)
        problem = fmt::format("has {}, so give the sample too", counted(table.rows, "sample"));
    } else if (table.has_depth != (count == 3)) {
      problem = table.has_depth ? "has three dimensions, so it takes three indices"
                                : "has only rows and columns, so it takes two indices";
    } else if (count == 1 && table.columns > 1) {
      problem = fmt::format("has {}, so give the column too", counted(table.columns, "column"));
    } else if (std::max({table.rows, table.columns, table.depth}) > 1 << 24) {
      problem = "is too long for an index, which can count to 16,777,216";
    } else if (key.is_read_by_number && !table.names.empty()) {
      problem = "has names in it, so take its columns by their headings";
    }
    if (!problem.empty()) program_.source->fail(at, table.file + " " + problem);
  }
}

/// Its column or, if it has a name, that name's place among the column's.
int ModelData::place_of(const Heading& heading, const Table& table) const {
  const auto refuse = [&](const std::string& problem) {
    program_.source->fail(heading.at, table.file + " " + problem);
  };
  const int column = table.column_named(heading.text);
  if (table.headings.empty()) refuse("has no header, so take its columns by their numbers");
  if (std::ranges::count(table.headings, heading.text) > 1)
    refuse(fmt::format(R"(has two columns "{}")", heading.text));
  if (column < 0)
    refuse(fmt::format(R"(has no column "{}"{})", heading.text,
                       suggestion(heading.text, table.headings)));
  if (table.refusals.contains(column)) throw InputError(table.refusals.at(column));
  if (!heading.holds_names && table.names.contains(column))
    refuse(fmt::format(R"(has names under "{}", which are no numbers)", heading.text));
  if (!heading.name) return column;

  const std::vector<std::string>& all = table.names.at(column);
  const auto found = std::ranges::find(all, *heading.name);
  if (found == all.end())
    refuse(fmt::format(R"(has no "{}" under "{}"{})", *heading.name, heading.text,
                       suggestion(*heading.name, all)));
  return static_cast<int>(found - all.begin());
}

NameColumn ModelData::names(const Setting& setting, int heading) const {
  if (heading == none) return {};
  return {setting.tables[program_.headings[heading].table].get(), setting.named_columns[heading]};
}

template <class Make>
ModelData::Index ModelData::index_named(const std::string& name, Make make) const {
  const std::scoped_lock lock(mutex_);
  Index& known = indices_[name];
  if (!known) known = std::make_shared<std::vector<int>>(make());
  return known;
}

ModelData::Index ModelData::edges(const Setting& setting, const Group& group) const {
  std::string name;
  const auto end = [&](int heading, const Group& population) {
    const EdgeEnd own{names(setting, heading), population.name, setting.cells(population),
                      names(setting, population.names)};
    name += fmt::format("{} {} {} {} {} ", fmt::ptr(own.edges.table), own.edges.column, own.cells,
                        fmt::ptr(own.members.table), own.members.column);
    return own;
  };
  const EdgeEnd pre = end(group.ends[0], program_.groups[group.from]);
  const EdgeEnd post = end(group.ends[1], program_.groups[group.to]);
  return index_named(name, [&] { return index_edges(pre, post); });
}

void ModelData::supply(Setting& setting, const Values& values, const Files& files) const {
  for (int k = 0; k < std::ssize(program_.tables); ++k) {
    const Table& own = *setting.tables.emplace_back(table(k, values, files));
    check_use(program_.tables[k], own);
    const auto index = [&] { return index_events(own, setting.dt_ms()); };
    setting.indices.push_back(
        program_.tables[k].holds_events
            ? index_named(fmt::format("{} {}", own.digest, setting.dt_ms()), index)
            : nullptr);
  }
  for (const Heading& heading : program_.headings)
    setting.named_columns.push_back(place_of(heading, *setting.tables[heading.table]));

  for (const Group& group : program_.groups) {
    if (const NameColumn members = names(setting, group.names); members.table != nullptr) {
      if (members.table->rows < 1 || members.table->rows > most::cells) {
        program_.source->fail(
            program_.headings[group.names].at,
            fmt::format("{} has {}, but a population has from 1 to {} cells", members.table->file,
                        counted(members.table->rows, "row"), most::cells));
      }
      check_members(members);
      setting.parameters[group.cells] = members.table->rows;
    }
    setting.indices.push_back(group.table == none ? nullptr : edges(setting, group));
  }
}

}  // namespace spikevote::language
