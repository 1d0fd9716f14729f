#include "run/networks.hpp"

#include "bindings.hpp"

namespace spikevote {
namespace {

nb::ndarray<nb::numpy, float> as_numpy(Array array) {
  auto* kept = new Array(std::move(array));
  const nb::capsule owner(kept, [](void* held) noexcept { delete static_cast<Array*>(held); });
  return {kept->values.data(), kept->shape.size(), kept->shape.data(), owner};
}

template <class Action>
auto without_gil(Action action) {
  const nb::gil_scoped_release others_may_run;
  return action();
}

/// Calls watch(steps done, rows for each variable, rows of step, cell and value for each list).
std::function<void(const language::Steps&)> calling(nb::handle watch) {
  return [watch](const language::Steps& steps) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    nb::list values;
    for (const std::vector<float>& own : steps.values) values.append(as_numpy({{own.size()}, own}));
    nb::list spikes;
    for (const auto& own : steps.spikes) {
      Array rows{{own.size(), 3}, {}};
      for (const auto& [step, cell, count] : own)
        rows.values.insert(rows.values.end(),
                           {static_cast<float>(step), static_cast<float>(cell), count});
      spikes.append(as_numpy(std::move(rows)));
    }
    watch(steps.end, values, spikes);
  };
}

nb::dict run_trials(Networks& networks, std::int64_t count, bool learning) {
  const auto go_on = [] {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return true;
  };
  nb::dict measures;
  for (auto& [name, array] : without_gil([&] { return networks.trial(count, learning, go_on); }))
    measures[name.c_str()] = as_numpy(std::move(array));
  return measures;
}

}  // namespace

void define_networks(nb::module_& module) {
  using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
  nb::class_<Networks>(module, "Networks")
      .def_static("make",
                  [](StudySource source, const HardwareOptions& hardware) {
                    source.read.is_driven = true;
                    return without_gil([&] { return Networks(source.study(), hardware); });
                  })
      .def_static(
          "watched",
          [](StudySource source, const HardwareOptions& hardware,
             const decltype(Watchlist::values)& values, int every,
             const std::vector<std::string>& spikes, nb::handle watch) {
            source.read.is_driven = true;
            const Watchlist watchlist{values, every, spikes, calling(watch)};
            return without_gil([&] { return Networks(source.study(), hardware, watchlist); });
          },
          nb::keep_alive<0, 6>())
      .def("set_past",
           [](Networks& networks, const std::string& name, const std::string& synapses,
              const nb::ndarray<const float, nb::c_contig, nb::device::cpu>& rows) {
             networks.set_past(name, synapses, {rows.data(), rows.size()});
           })
      .def_static("restored",
                  [](const nb::bytes& saved, const HardwareOptions& hardware) {
                    const std::string_view bytes(saved.c_str(), saved.size());
                    return without_gil([&] { return Networks::restored(bytes, hardware); });
                  })
      .def("save",
           [](Networks& networks) {
             const std::string saved = without_gil([&] { return networks.save(); });
             return nb::bytes(saved.data(), saved.size());
           })
      .def("get",
           [](Networks& networks, const std::string& name) {
             return as_numpy(without_gil([&] { return networks.get(name); }));
           })
      .def("set",
           [](Networks& networks, const std::string& name, const Doubles& values) {
             const std::vector<std::size_t> shape(values.shape_ptr(),
                                                  values.shape_ptr() + values.ndim());
             without_gil([&] { networks.set(name, {values.data(), values.size()}, shape); });
           })
      .def("trial", run_trials)
      .def("member_dimensions", &Networks::member_dimensions)
      .def("scale_from", &Networks::scale_from)
      .def("failures", &Networks::failures)
      .def("take_warnings", &Networks::take_warnings)
      .def_prop_ro("learning_trials", &Networks::learning_trials)
      .def_prop_ro(
          "backend",
          [](const Networks& networks) { return networks.hardware().engines().front()->backend(); })
      .def_prop_ro("warnings",
                   [](const Networks& networks) {
                     std::vector<std::string> all = networks.hardware().warnings();
                     all.insert(all.end(), networks.study().warnings.begin(),
                                networks.study().warnings.end());
                     return all;
                   })
      .def_prop_ro("coords",
                   [](const Networks& networks) { return coordinates_of(networks.study()); });
}

}  // namespace spikevote
