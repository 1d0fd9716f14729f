#include "run/hardware.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kernels/devices.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

/// One worker's kernel fills the device while the other's drains, or its results are stored.
constexpr int workers_per_device = 2;

std::vector<int> chosen_devices(const HardwareOptions& options, const gpu::Devices& found) {
  std::vector<int> usable;
  usable.reserve(found.usable.size());
  for (const gpu::Device& device : found.usable) usable.push_back(device.index);
  for (const int device : options.devices) {
    if (std::ranges::find(usable, device) != usable.end()) continue;
    throw InputError(fmt::format("there is no usable GPU {}; the choices are {}", device,
                                 fmt::join(usable, ", ")));
  }
  return options.devices.empty() ? usable : options.devices;
}

}  // namespace

void choose_numerics(Study& study, const HardwareOptions& options) {
  checked(choice_key("backend", {"auto", "cuda", "cpu", "reference"}, ""), options.backend);
  checked(integer_key("threads", 0, {0, 4096}, ""), options.threads);
  Settings& settings = study.settings;
  if (!options.math.empty()) checked(choice_key("math", {"exact", "fast"}, ""), options.math);
  if (study.keys().known("numerics.method").choices.size() == 1) {
    if (options.math != "fast") return;
    throw InputError(
        "--math fast is only for the built-in model. A model's back ends all give the same bits");
  }
  if (!options.math.empty()) settings.set("numerics.method", options.math);
  if (options.backend == "reference") {
    settings.set("numerics.method", "reference");
  } else if (options.backend != "auto" && settings.text("numerics.method") == "reference") {
    settings.set("numerics.method", "exact");
  }
}

Hardware::Hardware(const Study& study, const HardwareOptions& options)
    : Hardware(study, options, gpu::find_devices) {}

Hardware::Hardware(const Study& study, const HardwareOptions& options,
                   gpu::Devices (*find_devices)()) {
  std::string backend =
      study.settings.text("numerics.method") == "reference" ? "reference" : options.backend;
  if (backend == "cuda" || backend == "auto") {
    const std::string why_not = take_gpus(study, options, find_devices());
    if (!engines_.empty()) return;
    if (backend == "cuda" || !options.devices.empty())
      throw InputError("the cuda back end can't be used: " + why_not);
    backend = "cpu";
  }
  if (const std::string lack = study.family->lacks(backend); !lack.empty()) {
    warnings_.push_back("the cpu back end can't be used, so the slower reference one runs: " +
                        lack);
    backend = "reference";
  }
  engines_.push_back(study.family->engine({.backend = backend,
                                           .threads = options.threads,
                                           .networks = study.networks(),
                                           .runs = static_cast<std::size_t>(study.settings.runs()),
                                           .team = options.team}));
  std::ranges::move(engines_.front()->warnings(), std::back_inserter(warnings_));
  description_ = fmt::format("{} ({})", backend, engines_.front()->description());
}

std::string Hardware::take_gpus(const Study& study, const HardwareOptions& options,
                                gpu::Devices found) {
  const auto warn_of_troubles = [&] {
    for (const std::string& trouble : found.troubles)
      warnings_.push_back((engines_.empty() ? "no GPU is used: " : "a GPU is left out: ") +
                          trouble);
    return found.troubles.empty() ? found.why_none : found.troubles.back();
  };
  if (found.usable.empty()) return warn_of_troubles();
  if (std::string lack = study.family->lacks("cuda"); !lack.empty()) {
    warnings_.push_back("the cuda back end can't be used, so the slower cpu one runs: " + lack);
    return lack;
  }

  const std::vector<int> devices = chosen_devices(options, found);
  std::set<std::string> names;
  std::set<int> failed;
  for (std::size_t worker = 0; worker < workers_per_device * devices.size(); ++worker) {
    const int device = devices[worker % devices.size()];
    if (failed.contains(device)) continue;
    try {
      engines_.push_back(study.family->engine(
          {.backend = "cuda",
           .threads = options.threads,
           .device = device,
           .sharers = workers_per_device * static_cast<int>(std::ranges::count(devices, device)),
           .fast_math = study.settings.text("numerics.method") == "fast",
           .shared_memory_cap = options.shared_memory_cap,
           .networks = study.networks(),
           .runs = static_cast<std::size_t>(study.settings.runs()),
           .team = options.team}));
      names.insert(fmt::format("GPU {}: {}", device, engines_.back()->description()));
    } catch (const std::runtime_error& error) {
      // It may be full, or another user's alone. One that was asked for by number must work.
      if (!options.devices.empty()) throw;
      failed.insert(device);
      found.troubles.push_back(fmt::format("GPU {}: {}", device, error.what()));
    }
  }
  description_ = fmt::format("cuda ({})", fmt::join(names, ", "));
  return warn_of_troubles();
}

void Hardware::check_fits(const Study& study) const {
  for (const auto& [shape, point] : study.survey.shapes) {
    for (const auto& engine : engines_) {
      const Footprint footprint = engine->footprint(*point);
      if (footprint.network + footprint.scratch <= engine->capacity()) continue;
      throw InputError(fmt::format(
          "a network of {} needs {} of "
          "memory, but {} has {} to give",
          point->sizes, bytes_text(static_cast<double>(footprint.network + footprint.scratch)),
          description_, bytes_text(static_cast<double>(engine->capacity()))));
    }
  }
  // Storing a history takes a copy of it, and so does padding it for the results.
  const double needed = 3 * study.survey.record_bytes(study.settings.blocks());
  if (needed <= static_cast<double>(host_memory())) return;
  throw InputError(
      fmt::format("one network's [record] settings need {} of memory, but this process may use {}",
                  bytes_text(needed), bytes_text(static_cast<double>(host_memory()))));
}

std::string describe_devices() {
  const gpu::Devices found = gpu::find_devices();
  std::string text;
  for (const gpu::Device& device : found.usable) {
    text += fmt::format("cuda       GPU {}: {}, sm_{}, {} multiprocessors, {}\n", device.index,
                        device.name, device.architecture, device.multiprocessors,
                        bytes_text(static_cast<double>(device.memory_bytes)));
  }
  if (found.usable.empty()) text += fmt::format("cuda       not available: {}\n", found.why_none);
  for (const char* backend : {"cpu", "reference"}) {
    text += fmt::format("{:<10} {}\n", backend, Study().family->engine({backend})->description());
  }
  return text + fmt::format("auto       takes {}\n", found.usable.empty() ? "cpu" : "cuda");
}

}  // namespace spikevote
