// spikevote._core: a thin layer over the C++ library. The package around it speaks NumPy and
// xarray.

#include <cmath>

#include "bindings.hpp"
#include "plot/plot.hpp"
#include "results/compare.hpp"
#include "results/dataset.hpp"
#include "results/search.hpp"
#include "study/write.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;
using nb::literals::operator""_a;
using Names = std::optional<std::vector<std::string>>;
using Weights = nb::ndarray<const float, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

class MemorySink final : public DatasetSink {
 public:
  void begin(const Schema& schema) override {
    schema_ = schema;
    values_.resize(schema.variables.size());
    for (std::size_t k = 0; k < values_.size(); ++k) {
      std::size_t bytes = schema.variables[k].item_bytes();
      for (const std::size_t size : schema.shape(schema.variables[k])) bytes *= size;
      values_[k].reserve(bytes);
    }
  }
  void append(std::size_t variable, std::span<const std::byte> values) override {
    values_[variable].insert(values_[variable].end(), values.begin(), values.end());
  }
  void skip(std::size_t variable, std::size_t count) override {
    const std::vector<float> gap(std::min<std::size_t>(count, 4096), std::nanf(""));
    for (; count > 0; count -= std::min(count, gap.size()))
      append(variable, std::as_bytes(std::span(gap).first(std::min(count, gap.size()))));
  }
  void end() override {}

  /// The attributes, dimensions and variables, as _core.pyi describes them.
  nb::tuple hand_over() {
    nb::list dimensions;
    for (const Dimension& own : schema_.dimensions)
      dimensions.append(nb::make_tuple(own.name, own.unit, own.meaning,
                                       own.unlabelled > 0 ? nb::none() : nb::cast(own.coordinate)));
    nb::list variables;
    for (std::size_t k = 0; k < values_.size(); ++k) {
      const Variable& variable = schema_.variables[k];
      variables.append(nb::make_tuple(variable.name, variable.unit, variable.meaning,
                                      variable.dimensions,
                                      to_numpy(variable, std::move(values_[k]))));
    }
    return nb::make_tuple(schema_.attributes, dimensions, variables);
  }

 private:
  using Bytes = std::vector<std::byte>;

  [[nodiscard]] nb::ndarray<nb::numpy> to_numpy(const Variable& variable, Bytes bytes) const {
    const auto shape = schema_.shape(variable);
    const std::array types{nb::dtype<float>(), nb::dtype<double>(), nb::dtype<std::int64_t>()};
    auto* kept = new Bytes(std::move(bytes));
    const nb::capsule owner(kept, [](void* held) noexcept { delete static_cast<Bytes*>(held); });
    return {kept->data(), shape.size(), shape.data(),
            owner,        nullptr,      types.at(static_cast<std::size_t>(variable.type))};
  }

  Schema schema_;
  std::vector<Bytes> values_;
};

InitialWeights ask_for_weights(nb::handle function, const Study& study) {
  const nb::gil_scoped_acquire gil;
  if (function.is_none()) return {};
  const auto weights = nb::cast<Weights>(function(coordinates_of(study)));
  return {weights.shape(1), weights.shape(2), {weights.data(), weights.data() + weights.size()}};
}

/// `weights` is None, or a function from the sweep's axes to the initial weights.
Results run_study(const StudySource& source, const HardwareOptions& hardware,
                  const std::optional<fs::path>& out, bool overwrite, bool plots, bool fail_alone,
                  nb::handle weights, nb::handle progress, nb::handle warn) {
  return PythonObserver(progress, warn).watch([&](const Observer& observer) {
    Study study = source.study();
    const RunOptions options{hardware,
                             out.value_or(""),
                             overwrite,
                             ask_for_weights(weights, study),
                             plots,
                             fail_alone,
                             source.simulation.has_value()};
    Results results = run(std::move(study), options, observer);
    if (plots && out && !plot::draw(results, *out, observer))
      observer.warn(plot::how_to_draw_later(*out));
    return results;
  });
}

nb::tuple dataset_of(const Results& results) {
  MemorySink sink;
  {
    const nb::gil_scoped_release others_may_run;
    write_dataset(results, sink);
  }
  return sink.hand_over();
}

void define_results(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::class_<Results>(module, "Results")
      .def("dataset", dataset_of)
      .def_prop_ro("track_bytes",
                   [](const Results& results) {
                     double bytes = 0;
                     for (const StoredTrack& track : results.study().survey.tracks) {
                       auto own = static_cast<double>(sizeof(float) * results.study().networks());
                       for (const std::string& name : track.dimensions)
                         own *= name == "block" ? results.blocks() + 1.0
                                                : results.study().survey.extent(name);
                       bytes += own;
                     }
                     return bytes;
                   })
      .def(
          "restated",
          [](const Results& results, const std::vector<std::string>& overrides) {
            return stored_results(restated(results.study(), overrides), results.shared_store());
          },
          without_gil)
      .def("render", plot::render, without_gil)
      .def(
          "compare",
          [](const Results& results, const std::optional<fs::path>& folder,
             const HardwareOptions& hardware, const std::string& by, int runs, const Names& each,
             nb::handle progress, nb::handle warn) {
            const Comparison found =
                PythonObserver(progress, warn).watch([&](const Observer& observer) {
                  return compare(results, folder.value_or(""), {hardware, by, runs, each},
                                 observer);
                });
            return std::pair(found.csv(), found.text());
          },
          "folder"_a.none(), "hardware"_a, "by"_a, "runs"_a, "each"_a.none(), "progress"_a,
          "warn"_a);
  module.def("open_results", open_results, without_gil);
  module.def("run", run_study, "source"_a, "hardware"_a, nb::kw_only(), "out"_a.none(),
             "overwrite"_a, "plots"_a, "fail_alone"_a, "weights"_a.none(), "progress"_a, "warn"_a);
}

void define(nb::module_& module) {
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  module.attr("version") = version();
  module.attr("results_format") = results_format;
  module.def("devices", describe_devices);
  nb::class_<HardwareOptions>(module, "Hardware")
      .def(nb::init<std::string, std::string, int, std::vector<int>>());
  nb::class_<StudySource>(module, "Source")
      .def(
          "__init__",
          [](StudySource* source, const std::optional<fs::path>& path, const std::string& text,
             const std::vector<std::string>& overrides,
             const std::map<std::string, nb::bytes>& files) {
            new (source) StudySource{path.value_or(""), text, {.overrides = overrides}};
            for (const auto& [name, bytes] : files)
              source->read.files[name].assign(bytes.c_str(), bytes.size());
          },
          "path"_a.none(), "text"_a, "overrides"_a, "files"_a)
      .def("simulate", [](StudySource& source, const std::vector<std::string>& shown,
                          int trials) { source.simulation = {shown, trials}; })
      .def("resolved", [](const StudySource& source) { return to_toml(source.study()); })
      .def(
          "check_comparable",
          [](const StudySource& source, const std::string& by, int runs, const Names& each) {
            check_comparable(source.study(), {.by = by, .runs = runs, .each = each});
          },
          "by"_a, "runs"_a, "each"_a.none());

  define_results(module);
  define_networks(module);
}

}  // namespace
}  // namespace spikevote

NB_MODULE(_core, module) { spikevote::define(module); }  // NOLINT: nanobind's macro
