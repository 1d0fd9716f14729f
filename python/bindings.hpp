#pragma once

// What the parts of spikevote._core share.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "results/dataset.hpp"
#include "run/hardware.hpp"
#include "run/observer.hpp"
#include "study/read.hpp"
#include "study/simulation.hpp"

namespace spikevote {

namespace nb = nanobind;

/// A study as Python gives it.
struct StudySource {
  [[nodiscard]] Study study() const {
    Study study = path.empty() ? parse_study(text, read) : read_study(path, read);
    return simulation ? as_simulation(std::move(study), *simulation) : study;
  }

  std::filesystem::path path;  ///< If empty, the study is `text`.
  std::string text;
  ReadOptions read;
  std::optional<SimulationOptions> simulation;
};

/// Calls back into Python. Ctrl-C, or any other exception there, stops the run in good order.
class PythonObserver {
 public:
  PythonObserver(nb::handle progress, nb::handle warn) : progress_(progress), warn_(warn) {}

  Observer observer() {
    return {.warn = [this](const std::string& text) { call([&] { warn_(text); }); },
            .progress =
                [this](const Progress& now) {
                  return call([&] { progress_(now.trials_done, now.trials, now.best); });
                },
            .waiting =
                [this](const std::string& notice) {
                  const auto tell = [&] {
                    if (!notice.empty()) PySys_FormatStderr("%s\n", notice.c_str());
                  };
                  if (!call(tell)) throw Interrupted();
                }};
  }

  /// Runs action(observer) while other Python threads may run.
  template <class Action>
  auto watch(Action action) {
    std::optional<decltype(action(observer()))> outcome;
    try {
      const nb::gil_scoped_release others_may_run;
      outcome.emplace(action(observer()));
    } catch (const Interrupted&) {
      if (!failure_) throw;
    }
    if (failure_ || !outcome) std::rethrow_exception(failure_);
    return std::move(*outcome);
  }

 private:
  template <class Action>
  bool call(Action action) {
    const nb::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      action();
    } catch (const nb::python_error&) {
      failure_ = std::current_exception();
    }
    return !failure_;
  }

  nb::handle progress_;
  nb::handle warn_;
  std::exception_ptr failure_;
};

inline nb::dict coordinates_of(const Study& study) {
  nb::dict coordinates;
  for (const Dimension& dimension : network_dimensions(study))
    coordinates[dimension.name.c_str()] = dimension.coordinate;
  return coordinates;
}

void define_networks(nb::module_& module);

}  // namespace spikevote
