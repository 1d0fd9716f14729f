#include "run/slurm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <regex>

#include "run/estimate.hpp"
#include "run/slurm_request.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

fs::path write_job_script(const Folder& folder, const std::string& name,
                          const std::string& command) {
  const Lock lock = folder.lock_outputs();
  Ledger ledger = folder.ledger();
  const std::string script = ledger.free_stem("slurm/" + name, {".sh"}) + ".sh";
  ledger.write(script, fmt::format("#!/bin/sh\n{}\nexec {}\n", signature, command));
  return folder.path() / script;
}

/// What the user gave for sbatch.
struct UserOptions {
  explicit UserOptions(const std::vector<std::string>& given) {
    for (auto word = given.begin(); word != given.end(); ++word) {
      // With --quiet, sbatch wouldn't print the job's number.
      if (*word == "--quiet" || *word == "-Q") continue;
      if (*word != "--array" && !word->starts_with("--array=") && !word->starts_with("-a")) {
        words.push_back(*word);
        continue;
      }
      if ((*word == "--array" || *word == "-a") && word + 1 != given.end()) ++word;
      task_limit = word->substr(std::min(word->find('%'), word->size()));
    }
  }

  std::vector<std::string> words;  ///< For every job.
  std::string task_limit;  ///< Such as "%4". The rest of their --array follows from --shards.
};

/// The highest index that this cluster allows in a job array.
std::size_t highest_array_index() {
  const std::string settings =
      run_process({"scontrol", "show", "config"}).value_or(ProcessResult()).output;
  const auto setting = [&](const char* pattern, std::size_t fallback) {
    std::smatch match;
    return std::regex_search(settings, match, std::regex(pattern)) ? std::stoul(match[1])
                                                                   : fallback;
  };
  const std::size_t size = setting(R"(MaxArraySize\s*=\s*(\d+))", 1001);
  if (size < 2)
    throw std::runtime_error("this cluster allows no job arrays. Use run --shard I/N and merge");
  return std::clamp<std::size_t>(setting(R"(max_array_tasks=(\d+))", size), 1, size - 1);
}

/// Ascending numbers less an offset, such as "1-3,7".
std::string ranges_text(const std::vector<std::size_t>& numbers, std::size_t offset) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(std::to_string(numbers[first] - offset));
    if (last > first) ranges.back() += fmt::format("-{}", numbers[last] - offset);
  }
  return fmt::format("{}", fmt::join(ranges, ","));
}

/// Submits a script of the folder with its argument, and returns the job's number.
std::string submit_job(const fs::path& script, const std::string& name, const UserOptions& user,
                       const std::vector<std::string>& own, const std::string& argument = "") {
  // The user's options come after the defaults that they may replace, and before those they may
  // not.
  std::vector<std::string> words{"sbatch", "--job-name=spikevote-" + name,
                                 "--chdir=" + script.parent_path().parent_path().string(),
                                 "--output=slurm/" + name + "-%j.out"};
  words.insert(words.end(), user.words.begin(), user.words.end());
  words.insert(words.end(), own.begin(), own.end());
  words.insert(words.end(), {"--parsable", script.string()});
  if (!argument.empty()) words.push_back(argument);

  const auto result = run_process(words);
  if (!result)
    throw std::runtime_error("sbatch is not on PATH. Without Slurm, use run --shard I/N and merge");
  std::smatch match;
  if (!result->succeeded ||
      !std::regex_search(result->output, match, std::regex(R"((?:^|\n)(\d+)(?:;|\n|$))"))) {
    throw std::runtime_error("sbatch failed: " + result->output);
  }
  return match[1];
}

/// Submits as many arrays as the cluster's limit makes necessary, and returns their numbers. The
/// script's argument is what it must add to a task's index.
std::vector<std::string> submit_arrays(const fs::path& script,
                                       const std::vector<std::size_t>& shards, std::size_t count,
                                       const UserOptions& user,
                                       const std::vector<std::string>& needs,
                                       const Observer& observer) {
  const std::size_t highest = highest_array_index();
  std::map<std::size_t, std::vector<std::size_t>> by_offset;
  for (const std::size_t shard : shards)
    by_offset[(shard - 1) / highest * highest].push_back(shard);

  std::vector<std::string> jobs;
  for (const auto& [offset, own] : by_offset) {
    std::vector<std::string> words = needs;
    words.push_back("--array=" + ranges_text(own, offset) + user.task_limit);
    // A limit counts the tasks of one array, so under a limit the arrays take turns.
    if (!user.task_limit.empty() && !jobs.empty())
      words.push_back("--dependency=afterany:" + jobs.back());
    jobs.push_back(submit_job(script, "shard", user, words, std::to_string(offset)));
    observer.note(
        fmt::format("submitted job {}: shards {} of {}", jobs.back(), ranges_text(own, 0), count));
  }
  return jobs;
}

std::string job_command(const fs::path& program, std::vector<std::string> words,
                        const std::vector<std::string>& more) {
  words.insert(words.begin(), program.string());
  words.insert(words.end(), more.begin(), more.end());
  return shell_line(words);
}

/// The needs of one shard. Without a GPU on this machine, its CPU gives a bound.
Estimate estimate_shard(const PreparedStudy& prepared, RunOptions options, Shard shard, int cores) {
  HardwareOptions& hardware = options.hardware;
  hardware.threads = std::min(hardware.threads > 0 ? hardware.threads : cores, host_threads());
  if (hardware.backend == "cuda") hardware.backend = "auto";
  hardware.devices.clear();
  options.overwrite = false;
  return {prepared, options, shard};
}

}  // namespace

void submit(Study study, const RunOptions& run_options, const SubmitOptions& options,
            const Observer& observer) {
  if (options.shards < 1 || options.shards > study.networks()) {
    throw InputError(fmt::format("--shards must be from 1 to the study's {}",
                                 counted(study.networks(), "network")));
  }
  const PreparedStudy prepared(std::move(study), run_options);
  for (const std::string& warning : prepared.study.warnings) observer.warn(warning);
  const fs::path folder = fs::absolute(run_options.folder);
  {
    Folder claimed(folder, observer.waiting);  // Only until the shards want it.
    for (const std::string& warning :
         claimed.claim(prepared.study, run_options.overwrite, Shard{0, options.shards}))
      observer.warn(warning);
    prepared.start.keep_in(claimed);
  }

  Store store(Folder(folder).parts(), Store::Access::read, prepared.study.settings.blocks());
  const auto shards = unfinished_shards(prepared.study, store, options.shards);
  const UserOptions user(options.sbatch_arguments);
  const SlurmRequest request(options.sbatch_arguments);
  std::vector<std::string> for_shards;
  std::vector<std::string> for_merge;
  try {
    const Estimate needs =
        estimate_shard(prepared, run_options, {shards.empty() ? 1 : shards.back(), options.shards},
                       request.cores());
    for_shards = request.options_for(needs.most_seconds, needs.host_bytes);
    // The merge of a search runs its best candidates again.
    for_merge = request.options_for(
        needs.output_seconds + (prepared.study.search ? needs.most_seconds : 0), needs.host_bytes);
    if (!shards.empty()) {
      observer.note(fmt::format("a shard's time: {}\na shard's memory: {}", needs.time_text(),
                                needs.memory_text()));
      if (!for_shards.empty())
        observer.note(fmt::format("asking Slurm for {}", fmt::join(for_shards, " ")));
    }
  } catch (const InputError& error) {
    observer.warn(fmt::format(
        "this machine can't estimate the jobs' time and memory, so none is asked for: {}",
        error.what()));
  }
  if (!shards.empty()) {
    const std::string command =
        job_command(options.program,
                    {"run", Folder(folder).study_file().string(), "--out", folder.string()},
                    options.run_arguments) +
        fmt::format(" --shard \"$((SLURM_ARRAY_TASK_ID + ${{1:-0}}))\"/{}", options.shards);
    const auto jobs = submit_arrays(write_job_script(Folder(folder), "shard", command), shards,
                                    options.shards, user, for_shards, observer);
    // Whatever becomes of the shards, the merge runs, and its log names any that are missing.
    for_merge.push_back(fmt::format("--dependency=afterany:{}", fmt::join(jobs, ":")));
  }
  const fs::path merge = write_job_script(
      Folder(folder), "merge",
      job_command(options.program, {"merge", folder.string()}, options.merge_arguments));
  observer.note(
      fmt::format("submitted job {}: the merge", submit_job(merge, "merge", user, for_merge)));
}

}  // namespace spikevote
