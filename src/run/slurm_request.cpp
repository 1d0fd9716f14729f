#include "run/slurm_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "support/csv.hpp"
#include "support/process.hpp"

namespace spikevote {

SlurmRequest::SlurmRequest(std::vector<std::string> given) : given_(std::move(given)) {
  const auto partition = value_of("--partition", "-p", "SBATCH_PARTITION");
  std::vector<std::string> words{"sinfo", "--noheader", "--exact", "--format=%P %l %m"};
  if (partition) words.push_back("--partition=" + *partition);
  const std::string lines = run_process(words).value_or(ProcessResult()).output;
  // Such as "main* 2-00:00:00 64000", where the star marks the default partition.
  const std::regex line(R"((\*?) (?:(?:(\d+)-)?(?:(\d+):)?(\d+):\d+|infinite) (\d+))");
  for (auto match = std::sregex_iterator(lines.begin(), lines.end(), line);
       match != std::sregex_iterator(); ++match) {
    if (!partition && match->length(1) == 0) continue;
    const auto number = [&](int part) { return as_number(match->str(part)).value_or(0); };
    most_minutes_ = std::max(most_minutes_, (24 * number(2) + number(3)) * 60 + number(4));
    most_megabytes_ = std::max(most_megabytes_, number(5));
  }
}

std::optional<std::string> SlurmRequest::value_of(const std::string& name,
                                                  const std::string& letter,
                                                  const char* variable) const {
  for (auto word = given_.begin(); word != given_.end(); ++word) {
    if (*word == name || *word == letter) return word + 1 == given_.end() ? "" : word[1];
    if (word->starts_with(name + "=")) return word->substr(name.size() + 1);
    if (!letter.empty() && word->starts_with(letter)) return word->substr(letter.size());
  }
  const char* value = std::getenv(variable);
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

int SlurmRequest::cores() const {
  const auto cores =
      as_number(value_of("--cpus-per-task", "-c", "SBATCH_CPUS_PER_TASK").value_or(""));
  return static_cast<int>(std::clamp(cores.value_or(1), 1.0, 4096.0));
}

std::vector<std::string> SlurmRequest::options_for(double seconds, double bytes) const {
  std::vector<std::string> options;
  if (!value_of("--time", "-t", "SBATCH_TIMELIMIT")) {
    const double minutes = std::ceil(3 * seconds / 60) + 5;
    options.push_back(fmt::format("--time={:.0f}",
                                  most_minutes_ > 0 ? std::min(minutes, most_minutes_) : minutes));
  }
  // A compiler needs some too. Nodes that declare 1 MB don't count their memory.
  const double megabytes = std::ceil(1.5 * bytes / 0x1p20) + 500;
  if (!value_of("--mem", "", "SBATCH_MEM_PER_NODE") &&
      !value_of("--mem-per-cpu", "", "SBATCH_MEM_PER_CPU") &&
      !value_of("--mem-per-gpu", "", "SBATCH_MEM_PER_GPU") && most_megabytes_ != 1)
    options.push_back(fmt::format(
        "--mem={:.0f}M", most_megabytes_ > 0 ? std::min(megabytes, most_megabytes_) : megabytes));
  return options;
}

}  // namespace spikevote
