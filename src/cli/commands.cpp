#include "cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/console.hpp"
#include "language/parts/library.hpp"
#include "plot/plot.hpp"
#include "results/analysis.hpp"
#include "results/compare.hpp"
#include "results/expectations.hpp"
#include "results/spikes.hpp"
#include "run/benchmark.hpp"
#include "run/check.hpp"
#include "run/estimate.hpp"
#include "run/slurm.hpp"
#include "search/candidates.hpp"
#include "study/expectations.hpp"
#include "study/write.hpp"
#include "support/csv.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace spikevote::cli {
namespace {

namespace fs = std::filesystem;

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

/// The operand, or each study in that folder.
std::vector<fs::path> study_files(const fs::path& operand) {
  if (!fs::is_directory(operand)) return {operand};
  std::vector<fs::path> files(fs::directory_iterator(operand), {});
  std::erase_if(files, [](const fs::path& file) {
    return file.extension() != ".toml" || file.filename().string().starts_with('.');
  });
  std::ranges::sort(files);
  if (files.empty()) throw InputError(operand.string() + " holds no .toml study files");
  return files;
}

/// Those studies, each with where its results go.
std::vector<std::pair<Study, RunOptions>> read_studies(const Options& options) {
  const bool many = fs::is_directory(options.operand);
  const std::vector<fs::path> files = study_files(options.operand);
  const fs::path name = many ? fs::canonical(options.operand).filename() : options.operand.stem();
  const fs::path out =
      options.out.empty() ? "results" / name += options.read.quick ? "-quick" : "" : options.out;

  std::vector<std::pair<Study, RunOptions>> studies;
  studies.reserve(files.size());
  for (const fs::path& file : files) {
    studies.emplace_back(read_study(file, options.read), RunOptions{options.hardware,
                                                                    many ? out / file.stem() : out,
                                                                    options.overwrite,
                                                                    {},
                                                                    !options.no_plots});
  }
  for (const auto& [study, run_options] : studies) {
    // One that starts from stored weights may be waiting for an earlier study of the folder.
    if (many && study.settings.is_default("start.results")) PreparedStudy(study, run_options);
  }
  return studies;
}

void present(const Results& results, const fs::path& folder, const Options& options,
             Console& console) {
  console.show_points(results, folder);
  console.note("results: " + folder.string());
  if (!options.no_plots && !plot::draw(results, folder, console.observer()))
    console.warn(plot::how_to_draw_later(folder));
}

void run_command(const Options& options) {
  Console console(options.quiet);
  for (auto& [study, run_options] : read_studies(options)) {
    if (const std::string hint = simulation_hint(study, options.operand);
        !hint.empty() && !fs::is_directory(options.operand))
      console.note(hint);
    if (options.dry_run) {
      for (const std::string& warning : study.warnings) console.warn(warning);
      fmt::print("{}", describe_cost(search::planned(std::move(study)), run_options));
    } else if (options.shard) {
      run_shard(std::move(study), *options.shard, run_options, console.observer());
      console.note("When every shard is done, run: " +
                   shell_line({"spikevote", "merge", run_options.folder.string()}));
    } else {
      present(run(std::move(study), run_options, console.observer()), run_options.folder, options,
              console);
    }
  }
}

/// A model is simulated again after each edit, so by default each version gets a folder of its own.
fs::path folder_for_simulation(const Study& study, const Options& options) {
  for (int number = 1; options.out.empty(); ++number) {
    const fs::path folder =
        fs::path("results") /
        fmt::format("{}-simulation{}", study.name, number == 1 ? "" : fmt::format("-{}", number));
    if (options.overwrite || !fs::exists(folder) || Folder(folder).has_held(study)) return folder;
  }
  return options.out;
}

void simulate_command(const Options& options) {
  ReadOptions read = options.read;
  const auto [from_ms, to_ms] = options.window_ms;
  if (from_ms >= to_ms) throw InputError("--from must be earlier than --to");
  if (!std::isnan(from_ms) || !std::isnan(to_ms))
    read.overrides.push_back(fmt::format("plot.limits.time_ms=[{}, {}]", from_ms, to_ms));
  Study study = as_simulation(read_study(options.operand, read), options.simulation);
  const fs::path folder = folder_for_simulation(study, options);
  Console console(options.quiet);
  const Results results = run(std::move(study),
                              {.hardware = options.hardware,
                               .folder = folder,
                               .overwrite = options.overwrite,
                               .draws_next = !options.no_plots,
                               .writes_spikes_csv = true},
                              console.observer());
  console.show_table(rate_table(results));
  present(results, folder, options, console);
}

/// Throws InputError for a study of the built-in model.
Study read_model_study(const Options& options) {
  Study study = read_study(options.operand, options.read);
  if (study.model.empty())
    throw InputError(options.operand.string() +
                     " has no model. For a study's cost, use run --dry-run");
  return study;
}

void check_command(const Options& options) {
  Study study = read_model_study(options);
  choose_numerics(study, options.hardware);
  const Hardware hardware(study, options.hardware);
  Console console(false);
  for (const std::string& warning : study.warnings) console.warn(warning);
  for (const std::string& warning : hardware.warnings()) console.warn(warning);
  hardware.check_fits(study);
  if (!options.after.empty()) return fmt::print("{}", model_after(study, hardware, options.after));
  fmt::print("{}",
             options.source ? model_source(study, hardware) : describe_model(study, hardware));
}

void check_only_sets(const std::vector<std::string>& tables,
                     const std::vector<std::string>& overrides) {
  for (const std::string& setting : overrides) {
    if (std::ranges::none_of(tables, [&](const auto& table) { return setting.starts_with(table); }))
      throw InputError(fmt::format("--set can only change {}* keys here, not {}",
                                   fmt::join(tables, "* and "), setting));
  }
}

void plot_command(const Options& options) {
  Console console(options.quiet);
  check_only_sets({"plot."}, options.read.overrides);
  Results results = open_results(options.operand, options.read.overrides);
  const std::size_t networks = results.study().networks();
  if (results.backends().empty())
    throw std::runtime_error(options.operand.string() + " has no results yet in parts/");
  if (results.finished_networks() < networks) {
    console.warn(fmt::format("only {} of {} networks are finished{}", results.finished_networks(),
                             networks,
                             results.damaged() > 0 ? ", and some stored parts are damaged" : ""));
  }
  if (!plot::draw(results, options.operand, console.observer()))
    throw std::runtime_error(plot::how_to_draw_later(options.operand));
}

void merge_command(const Options& options) {
  Console console(options.quiet);
  const Results results = merge(options.operand, !options.no_plots, console.observer());
  for (const std::string& caution : cautions(results)) console.warn(caution);
  present(results, options.operand, options, console);
}

void compare_command(const Options& options) {
  Console console(options.quiet);
  const CompareOptions how{options.hardware, options.by, options.runs, options.each};
  fs::path folder = options.operand;
  std::vector<std::string> overrides = options.read.overrides;
  if (fs::is_directory(folder)) {
    check_only_sets({"plot.", "analysis."}, overrides);
  } else {
    auto [study, run_options] = std::move(read_studies(options).front());
    check_comparable(study, how);
    folder = run_options.folder;
    overrides.clear();
    present(run(std::move(study), run_options, console.observer()), folder, options, console);
  }
  fmt::print("{}",
             compare(open_results(folder, overrides), folder, how, console.observer()).text());
}

/// Every study is read and checked before the first one runs.
void test_command(const Options& options) {
  Console console(options.quiet);
  std::vector<Study> studies;
  for (const fs::path& file : study_files(options.operand)) {
    Study study = read_study(file, options.read);
    for (const Expectation& expectation : study.expectations) points_of(study, expectation);
    if (study.expectations.empty()) {
      console.note(file.string() + " has no [[expect]] table, so it is left out");
    } else {
      studies.push_back(std::move(study));
    }
  }
  if (studies.empty())
    throw InputError(options.operand.string() + " has no [[expect]] table to test");
  std::size_t count = 0;
  std::size_t missed = 0;
  for (Study& study : studies) {
    for (const Finding& finding :
         check_expectations(run(std::move(study), {options.hardware}, console.observer()))) {
      ++count;
      missed += finding.is_met ? 0 : 1;
      if (!finding.is_met || !options.quiet)
        fmt::print("{} {}\n", finding.is_met ? "met:   " : "MISSED:", finding.text);
    }
    static_cast<void>(std::fflush(stdout));
  }
  if (missed > 0)
    throw std::runtime_error(fmt::format("missed {} of {}", missed, counted(count, "expectation")));
  console.note("met " + counted(count, "expectation"));
}

void submit_command(const Options& options) {
  const HardwareOptions& hardware = options.hardware;
  SubmitOptions job{
      options.shards, this_program(), {"--backend", hardware.backend}, {}, options.for_sbatch};
  if (hardware.threads > 0)
    job.run_arguments.push_back(fmt::format("--threads={}", hardware.threads));
  for (const int device : hardware.devices)
    job.run_arguments.push_back(fmt::format("--device={}", device));
  if (options.no_plots) job.merge_arguments.emplace_back("--no-plots");
  Console console(options.quiet);
  for (auto& [study, run_options] : read_studies(options))
    submit(in_shards(std::move(study), hardware), run_options, job, console.observer());
}

void bench_model(const Options& options) {
  const Timing timing = time_model(read_model_study(options), options.hardware);
  fmt::print(
      "model,steps_per_second,seconds,networks,learning_trials,hardware\n{},{:.0f},{:.4f},{},{},{}"
      "\n",
      csv_text(options.operand.stem().string()), timing.steps / timing.seconds, timing.seconds,
      timing.networks, timing.learning_trials, csv_text(timing.hardware));
}

void bench_command(const Options& options) {
  if (!options.operand.empty()) return bench_model(options);
  std::vector<std::string> names;
  for (const Workload& workload : standard_workloads()) names.push_back(workload.name);
  for (const std::string& name : options.workloads) checked(choice_key("--only", names, ""), name);
  std::string header =
      "workload,trials_per_second,seconds,networks,learning_trials,settings,hardware\n";
  for (const Workload& workload : standard_workloads()) {
    if (!options.workloads.empty() && std::ranges::count(options.workloads, workload.name) == 0)
      continue;
    const Timing timing = time_workload(workload, options.read.overrides, options.hardware);
    fmt::print(
        "{}{},{:.0f},{:.3f},{},{},{},{}\n", std::exchange(header, ""), workload.name,
        timing.trials / timing.seconds, timing.seconds, timing.networks, timing.learning_trials,
        csv_text(fmt::format("{}", fmt::join(workload.settings, " "))), csv_text(timing.hardware));
    static_cast<void>(std::fflush(stdout));
  }
}

void examples_command(const Options& options) {
  // The program is in an installation's bin/ or a checkout's build/.
  const fs::path root = this_program().parent_path().parent_path();
  const fs::path source = fs::exists(root / "experiments") ? root : root / "share" / "spikevote";
  fs::create_directories(options.operand);
  for (const char* name : {"params", "experiments"}) {
    if (!fs::equivalent(source, options.operand))
      fs::copy(source / name, options.operand / name,
               fs::copy_options::recursive | fs::copy_options::skip_existing);
    fmt::print("{}\n", (options.operand / name).string());
  }
}

}  // namespace

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      {"run",
       "STUDY",
       "Run a study or a model, or every study in a folder, or go on with one",
       {"out", "set", "quick", "backend", "math", "threads", "team", "device", "shard", "overwrite",
        "dry-run", "no-plots", "quiet"},
       run_command},
      {"simulate",
       "MODEL",
       "Run one network for one trial, and keep every spike, with a raster and rates",
       {"show", "from", "to", "trials", "out", "set", "backend", "threads", "team", "device",
        "overwrite", "no-plots", "quiet"},
       simulate_command},
      {"plot",
       "DIR",
       "Draw the figures and the report again from stored results",
       {"set", "quiet"},
       plot_command},
      {"compare",
       "STUDY",
       "Run each condition's best point on a fresh seed, and test the differences. It takes a "
       "results folder too",
       {"by", "each", "runs", "out", "set", "quick", "backend", "math", "threads", "team", "device",
        "overwrite", "no-plots", "quiet"},
       compare_command},
      {"test",
       "STUDY",
       "Run a study, or every study in a folder, and check its [[expect]] tables. It writes "
       "nothing",
       {"set", "quick", "backend", "math", "threads", "team", "device", "quiet"},
       test_command},
      {"status",
       "DIR",
       "Show how far a study is",
       {},
       [](const Options& options) { fmt::print("{}", describe_status(options.operand)); }},
      {"merge",
       "DIR",
       "Write the results of a study that ran in shards",
       {"no-plots", "quiet"},
       merge_command},
      {"submit",
       "STUDY",
       "Submit a study's missing shards and a merge to Slurm. Options after -- go to sbatch",
       {"out", "set", "quick", "backend", "math", "threads", "team", "device", "shards",
        "overwrite", "no-plots", "quiet"},
       submit_command},
      {"check",
       "MODEL",
       "Check a model, or a study of one, and show its sizes, its memory and how it will run",
       {"set", "backend", "threads", "team", "source", "after"},
       check_command},
      {"params",
       "[MODEL]",
       "Print every key with its default, unit and meaning, as a study file",
       {},
       [](const Options& options) { fmt::print("{}", describe_keys(options.operand)); }},
      {"parts",
       "[NAME]",
       "List the library's cells, rules, tasks and statistics, or print one",
       {},
       [](const Options& options) { fmt::print("{}", language::describe_parts(options.operand)); }},
      {"examples", "DIR", "Copy the presets and experiments into a folder", {}, examples_command},
      {"devices",
       "",
       "List the back ends that this machine offers",
       {},
       [](const Options& /*options*/) { fmt::print("{}", describe_devices()); }},
      {"bench",
       "[MODEL]",
       "Print a model's speed, or the built-in model's on the standard workloads, as CSV",
       {"backend", "math", "threads", "team", "device", "shared-memory", "only", "set"},
       bench_command},
  };
  return all;
}

}  // namespace spikevote::cli
