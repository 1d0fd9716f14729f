#include "results/dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "results/analysis.hpp"
#include "results/search_tables.hpp"
#include "results/spikes.hpp"
#include "study/write.hpp"
#include "support/csv.hpp"

namespace spikevote {
namespace {

constexpr const char* paper =
    "Richmond P, Buesing L, Giugliano M, Vasilaki E (2011) Democratic population decisions result "
    "in robust policy-gradient learning: a parametric study with GPU simulations. PLoS ONE 6(5): "
    "e18539. doi:10.1371/journal.pone.0018539";

template <class Stored, class Label = Stored>
std::vector<Stored> labels_as(const Axis& axis) {
  std::vector<Stored> values;
  values.reserve(axis.conditions.size());
  for (const Condition& condition : axis.conditions)
    values.push_back(std::get<Label>(condition.label));
  return values;
}

Dimension::Coordinate coordinate_of(const Axis& axis) {
  const Value& label = axis.conditions.front().label;
  if (std::holds_alternative<double>(label)) return labels_as<double>(axis);
  if (std::holds_alternative<std::string>(label)) return labels_as<std::string>(axis);
  if (std::holds_alternative<bool>(label)) return labels_as<std::int64_t, bool>(axis);
  return labels_as<std::int64_t>(axis);
}

/// The time of each step at a point, rounded so that 0.3 is 0.3.
std::vector<double> times_ms(const Study& study, const Point& point) {
  std::vector<double> times;
  for (const std::int64_t step : std::get<0>(study.survey.find_dimension("step")->coordinate))
    times.push_back(
        as_number(fmt::format("{:.12g}", point.first_step_ms + step * point.dt_ms)).value_or(0));
  return times;
}

bool sweeps_time_step(const Study& study) {
  return std::ranges::any_of(study.axes, [](const Axis& axis) { return axis.sets("trial.dt_ms"); });
}

/// Those of a RunSummary.
std::vector<Measure> summaries_of(const Survey& survey) {
  const auto score = std::ranges::find(survey.measures, survey.score, &Measure::name);
  if (score == survey.measures.end()) return {};
  return {{"final_" + score->name, score->unit, "final " + score->meaning},
          {score->name + "_area", score->unit, "mean height of the learning curve"},
          {"trials_to_criterion", "1", "learning trials before the criterion was reached"}};
}

/// Adds those that the schema lacks.
std::vector<std::size_t> dimensions_after_axes(const Study& study, Schema& schema,
                                               const std::vector<std::string>& names) {
  std::vector<std::size_t> indices(study.axes.size());
  std::iota(indices.begin(), indices.end(), 0);
  auto& known = schema.dimensions;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(known.begin() + std::ssize(study.axes), known.end(), name,
                                         &Dimension::name);
    indices.push_back(found - known.begin());
    if (found == known.end()) known.push_back(*study.survey.find_dimension(name));
  }
  return indices;
}

/// The variables are the measures, learning_trials, non_finite, the records, the tracks, the runs'
/// summaries, and time_ms if there are steps.
Schema schema_of(const Study& study) {
  using Type = Variable::Type;
  Schema schema{.dimensions = network_dimensions(study)};
  schema.dimensions.push_back({"block", "1", "learning blocks before the test",
                               Dimension::counting("", study.settings.blocks() + 1).coordinate});
  const auto after_axes = [&](const std::vector<std::string>& names) {
    return dimensions_after_axes(study, schema, names);
  };

  for (const auto& [name, unit, meaning] : study.survey.measures) {
    schema.variables.push_back({name, unit, meaning, Type::float64, after_axes({"run", "block"})});
  }
  schema.variables.push_back({"learning_trials", "1", "learning trials before the test",
                              Type::int64, after_axes({"block"})});
  schema.variables.push_back(
      {"non_finite", "1", "1 if the network failed", Type::int64, after_axes({"run"})});
  for (const Record& record : study.survey.records) {
    std::vector<std::string> names = record.dimensions;
    if (record.when == When::every) names.insert(names.begin(), "block");
    const bool mean = record.averaged;
    if (!mean) names.insert(names.begin(), "run");
    schema.variables.push_back({record.name + (mean ? "_mean" : ""), record.unit,
                                record.meaning + (mean ? ", mean over runs" : ""), Type::float32,
                                after_axes(names)});
  }
  for (const StoredTrack& track : study.survey.tracks) {
    std::vector<std::string> names = track.dimensions;
    names.insert(names.begin(), "run");
    schema.variables.push_back({track.stored_name(), track.unit, track.meaning, Type::float32,
                                after_axes(names), true, track.kind == Track::Kind::spikes});
  }
  for (const auto& [name, unit, meaning] : summaries_of(study.survey))
    schema.variables.push_back({name, unit, meaning, Type::float64, after_axes({"run"})});
  if (study.survey.find_dimension("step") != nullptr) {
    auto dimensions = after_axes({"step"});
    if (!sweeps_time_step(study)) dimensions = {dimensions.back()};
    schema.variables.push_back({"time_ms", "ms", "time in the trial", Type::float64, dimensions});
  }
  return schema;
}

/// The array at the study's largest sizes, with NaN around it. Profiles stay centred on offset 0.
std::vector<float> padded(const Study& study, std::span<const std::string> dimensions,
                          std::optional<Array> array) {
  std::vector<std::size_t> shape;
  std::size_t size = 1;
  for (const auto& name : dimensions) size *= shape.emplace_back(study.survey.extent(name));
  if (array && array->shape == shape) return std::move(array->values);
  std::vector<float> values(size, std::nanf(""));
  if (!array || array->values.empty()) return values;

  const std::size_t width = array->shape.back();
  const std::size_t margin =
      study.survey.find_dimension(dimensions.back())->centred ? shape.back() / 2 - width / 2 : 0;
  for (std::size_t row = 0; row < array->values.size() / width; ++row) {
    std::size_t start = margin;
    std::size_t stride = shape.back();
    for (std::size_t k = shape.size() - 1, rest = row; k-- > 0; rest /= array->shape[k]) {
      start += rest % array->shape[k] * stride;
      stride *= shape[k];
    }
    std::copy_n(&array->values[row * width], width, &values[start]);
  }
  return values;
}

template <class T>
void append(DatasetSink& sink, std::size_t variable, const std::vector<T>& values) {
  sink.append(variable, std::as_bytes(std::span(values)));
}

void write_measures(const Results& results, std::size_t point, DatasetSink& sink) {
  const int tests = results.blocks() + 1;
  std::size_t variable = 0;
  for (const Measure& measure : results.study().survey.measures) {
    std::vector<double> values(static_cast<std::size_t>(results.runs()) * tests);
    for (int block = 0; block < tests; ++block) {
      const auto over_runs = results.values(measure.name, point, block);
      for (std::size_t run = 0; run < over_runs.size(); ++run)
        values[run * tests + block] = over_runs[run];
    }
    append(sink, variable++, values);
  }
  std::vector<std::int64_t> trials(tests);
  for (int block = 0; block < tests; ++block) trials[block] = results.learning_trials(point, block);
  append(sink, variable++, trials);
  std::vector<std::int64_t> flags(results.runs());
  for (std::size_t run = 0; run < flags.size(); ++run)
    flags[run] = results.failed(point * flags.size() + run) ? 1 : 0;
  append(sink, variable, flags);
}

/// One series, and NaN for the rows that it lacks.
void write_series(const Study& study, const StoredTrack& track,
                  const std::optional<Results::Series>& series, std::size_t variable,
                  DatasetSink& sink) {
  const auto members = std::span(track.dimensions).last(track.members.size());
  std::size_t width = 1;
  for (const std::string& name : members) width *= study.survey.extent(name);
  std::size_t rows = track.cadence == Cadence::by_block ? study.settings.blocks() + 1 : 1;
  if (track.cadence == Cadence::by_trial) rows = study.survey.learning_trials;
  if (track.cadence == Cadence::by_step) rows = study.survey.extent("step");
  if (track.cadence == Cadence::by_test_trial) rows = study.survey.extent("test_trial");
  if (series && series->width() > 0) {
    series->read([&](std::span<const float> values) {
      if (series->width() == width) return sink.append(variable, std::as_bytes(values));
      for (; !values.empty(); values = values.subspan(series->width())) {
        const auto row = values.first(series->width());
        append(sink, variable,
               padded(study, members,
                      Array{{series->shape.begin() + 1, series->shape.end()},
                            {row.begin(), row.end()}}));
      }
    });
    rows -= series->rows();
  }
  sink.skip(variable, rows * width);
}

History stored_history(const Results& results, std::size_t point, int run) {
  if (auto history = results.history(point, run)) return std::move(*history);
  throw std::runtime_error(
      "a stored part changed while the results were written; run the study again");
}

void write_tracks(const Results& results, std::size_t point, std::size_t first_variable,
                  DatasetSink& sink) {
  const Study& study = results.study();
  if (study.survey.tracks.empty()) return;
  const auto plan = study.point(point);
  for (int run = 0; run < results.runs(); ++run) {
    const History history = stored_history(results, point, run);
    std::size_t variable = first_variable;
    for (const StoredTrack& track : study.survey.tracks) {
      for (std::size_t k = 0; k < plan->recording.series_of(track); ++k)
        write_series(study, track, results.series(track, point, run, *plan, history, k), variable,
                     sink);
      ++variable;
    }
  }
}

void write_summaries(const Results& results, std::size_t point, std::size_t first_variable,
                     DatasetSink& sink) {
  for (int run = 0; run < results.runs() && !results.study().survey.score.empty(); ++run) {
    const RunSummary summary(results, point, run);
    std::size_t variable = first_variable;
    for (const double value : {summary.final_score, summary.area, summary.trials_to_criterion})
      sink.append(variable++, std::as_bytes(std::span(&value, 1)));
  }
}

void write_records(const Results& results, std::size_t point, DatasetSink& sink) {
  const Study& study = results.study();
  const std::vector<Record>& wanted = study.survey.records;
  const auto for_each_record = [&](bool means, auto action) {
    std::size_t variable = study.survey.measures.size() + 2;
    for (const Record& record : wanted) {
      const int last = last_block(study, record.name);
      if (record.averaged == means)
        action(variable, record, record.when == When::every ? 0 : last, last);
      ++variable;
    }
  };
  for_each_record(true, [&](std::size_t variable, const Record& record, int first, int last) {
    for (auto& mean : results.mean_records(record.name, point, first, last)) {
      append(sink, variable, padded(study, record.dimensions, std::move(mean)));
    }
  });
  if (std::ranges::all_of(wanted, [&](const Record& record) { return record.averaged; })) return;
  const auto plan = study.point(point);
  for (int run = 0; run < results.runs(); ++run) {
    const History history = stored_history(results, point, run);
    for_each_record(false, [&](std::size_t variable, const Record& record, int first, int last) {
      for (int block = first; block <= last; ++block) {
        append(sink, variable,
               padded(study, record.dimensions, plan->record(history, run, record.name, block)));
      }
    });
  }
}

}  // namespace

std::string version() { return SPIKEVOTE_VERSION; }

std::vector<Dimension> network_dimensions(const Study& study) {
  std::vector<Dimension> all;
  for (const Axis& axis : study.axes)
    all.push_back(
        {axis.dimension(), unit_of(study, axis), meaning_of(study, axis), coordinate_of(axis)});
  all.push_back(Dimension::counting("run", study.settings.runs()));
  return all;
}

std::string unit_of(const Study& study, const Axis& axis) {
  return axis.named || study.keys().of_network(axis.name).unit.empty()
             ? "1"
             : study.keys().of_network(axis.name).unit;
}

std::string meaning_of(const Study& study, const Axis& axis) {
  return axis.named ? axis.name : study.keys().of_network(axis.name).meaning;
}

void write_dataset(const Results& results, DatasetSink& sink) {
  const Study& study = results.study();
  Schema schema = schema_of(study);
  schema.attributes = {
      {"study", to_toml(study)},
      {"format_version", results_format},
      {"spikevote_version", version()},
      {"numerics_version", study.settings.integer("numerics.version")},
      {"backend", fmt::format("{}", fmt::join(results.backends(), "+"))},
      {"math", study.settings.text("numerics.method") == "fast" ? "fast" : "exact"},
      {"references", paper},
  };
  if (!study.model.empty()) schema.attributes.back() = {"model", study.files.at(study.model)};
  if (results.verdict) {
    schema.attributes.emplace_back("candidates", candidates_csv(results));
    schema.attributes.emplace_back("best", best_csv(results));
  }
  const bool has_steps = study.survey.find_dimension("step") != nullptr;
  schema.attributes.emplace_back("coordinates",
                                 has_steps ? "learning_trials time_ms" : "learning_trials");
  const std::size_t times = schema.variables.size() - 1;
  const SpikeVariables spikes(results, schema, [&](const auto& names) {
    return dimensions_after_axes(study, schema, names);
  });
  sink.begin(schema);
  const std::size_t first_track = study.survey.measures.size() + 2 + study.survey.records.size();
  for (std::size_t point = 0; point < results.points(); ++point) {
    write_measures(results, point, sink);
    write_records(results, point, sink);
    write_tracks(results, point, first_track, sink);
    write_summaries(results, point, first_track + study.survey.tracks.size(), sink);
    if (has_steps && (point == 0 || sweeps_time_step(study)))
      append(sink, times, times_ms(study, *study.point(point)));
  }
  spikes.write(sink);
  sink.end();
}

}  // namespace spikevote
