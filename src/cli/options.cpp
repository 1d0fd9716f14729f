#include "cli/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/program_options.hpp>
#include <charconv>
#include <iostream>
#include <regex>

#include "support/csv.hpp"
#include "support/error.hpp"

namespace spikevote::cli {
namespace {

namespace po = boost::program_options;

std::size_t whole_number(std::string_view text, std::string_view flag, std::string_view form) {
  unsigned number = 0;
  const auto* end = std::to_address(text.end());
  const auto [stop, status] = std::from_chars(std::to_address(text.begin()), end, number);
  if (status != std::errc() || stop != end || number > INT32_MAX) {
    throw InputError(fmt::format("--{} takes {}, not \"{}\"", flag, form, text));
  }
  return number;
}

std::size_t positive_number(std::string_view text, std::string_view flag) {
  const std::size_t number = whole_number(text, flag, "a whole number of 1 or more");
  if (number == 0) throw InputError(fmt::format("--{} must be 1 or more", flag));
  return number;
}

Shard read_shard(const std::string& text) {
  constexpr const char* form = "I/N, with I from 1 to N";
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos)
    throw InputError(fmt::format("--shard takes {}, not \"{}\"", form, text));
  return {whole_number(text.substr(0, slash), "shard", form),
          whole_number(text.substr(slash + 1), "shard", form)};
}

/// Such as "500", "500ms" or "0.5 s".
double time_in_ms(const std::string& text, std::string_view flag) {
  std::smatch parts;
  std::regex_match(text, parts, std::regex("(.*?) *(ms|s|)"));
  const auto number = as_number(parts.str(1));
  if (!number || *number < 0)
    throw InputError(
        fmt::format(R"(--{} takes a time such as 500ms or 0.5s, not "{}")", flag, text));
  return *number * (parts[2] == "s" ? 1000 : 1);
}

void read_devices(const std::vector<std::string>& lists, std::vector<int>& devices) {
  for (const std::string& list : lists) {
    std::istringstream items(list + ",");
    for (std::string item; std::getline(items, item, ',');) {
      devices.push_back(static_cast<int>(whole_number(item, "device", "GPU numbers, such as 0,1")));
    }
  }
}

/// Every flag, writing into `options`.
po::options_description all_flags(Options& options) {
  using Texts = std::vector<std::string>;
  const auto text = [](const char* name, auto take) {
    return po::value<std::string>()->value_name(name)->notifier(take);
  };
  po::options_description flags;
  auto add = flags.add_options();
  add("out", text("DIR", [&](const std::string& path) { options.out = path; }),
      "folder for the results (default results/<study name>)");
  add("set", po::value(&options.read.overrides)->value_name("KEY=VALUE"),
      "override a key; may be repeated");
  add("quick", po::bool_switch(&options.read.quick),
      "at most 3 runs, 5 values on each numeric axis, and a hundredth of a search");
  add("backend", po::value(&options.hardware.backend)->value_name("NAME"),
      "auto (default), cuda, cpu or reference");
  add("math", po::value(&options.hardware.math)->value_name("MODE"), "exact (default) or fast");
  add("threads",
      text("N",
           [&](const std::string& count) {
             options.hardware.threads = static_cast<int>(positive_number(count, "threads"));
           }),
      "CPU threads (default all)");
  add("device", po::value<Texts>()->value_name("K,...")->notifier([&](const Texts& lists) {
    read_devices(lists, options.hardware.devices);
  }),
      "GPUs to use (default all)");
  add("shared-memory",
      text("KB",
           [&](const std::string& size) {
             options.hardware.shared_memory_cap =
                 1024 * std::max<std::size_t>(positive_number(size, "shared-memory"), 4);
           }),
      "act as a GPU with this much shared memory a multiprocessor");
  add("team",
      text("WHO",
           [&](const std::string& who) {
             if (who == "auto" || who == "lane") {
               options.hardware.team = who == "lane" ? -1 : 0;
             } else {
               options.hardware.team =
                   static_cast<int>(whole_number(who, "team", "auto, lane or a number"));
             }
           }),
      "who runs each network of a model: auto (default), lane, or so many GPU blocks or CPU "
      "threads");
  add("after", po::value(&options.after)->value_name("PASS"),
      "print the model as it is after this pass of the compiler");
  add("shard", text("I/N", [&](const std::string& shard) { options.shard = read_shard(shard); }),
      "compute only this share of the networks; then merge");
  add("shards",
      text("N",
           [&](const std::string& count) { options.shards = positive_number(count, "shards"); })
          ->required(),
      "tasks in the job array");
  add("by", po::value(&options.by)->value_name("AXIS"),
      "the axis of the conditions (default that of plot.compare_to, or the first named one)");
  add("each", po::value<Texts>()->value_name("AXIS")->notifier([&](const Texts& names) {
    options.each = names;
  }),
      "compare at each value of this axis; may be repeated (default those that set task.* keys, "
      "and \"\" for none)");
  add("runs",
      text("N",
           [&](const std::string& count) {
             options.runs = static_cast<int>(positive_number(count, "runs"));
           }),
      "runs on the fresh seed (default as many as the study has)");
  add("show", po::value(&options.simulation.shown)->value_name("NAME"),
      "keep and draw a variable or a let, such as cells.v; may be repeated");
  add("trials",
      text("N",
           [&](const std::string& count) {
             options.simulation.trials = static_cast<int>(positive_number(count, "trials"));
           }),
      "trials to run (default 1)");
  add("from",
      text("MS", [&](const std::string& time) { options.window_ms[0] = time_in_ms(time, "from"); }),
      "where the figures' time axis starts");
  add("to",
      text("MS", [&](const std::string& time) { options.window_ms[1] = time_in_ms(time, "to"); }),
      "where it ends");
  add("only", po::value(&options.workloads)->value_name("NAME"),
      "time only this workload; may be repeated");
  add("overwrite", po::bool_switch(&options.overwrite), "replace whatever study the folder holds");
  add("dry-run", po::bool_switch(&options.dry_run),
      "print the study's size and cost, and write nothing");
  add("no-plots", po::bool_switch(&options.no_plots), "draw no figures and no report");
  add("source", po::bool_switch(&options.source), "print the code that the back end compiles");
  add("quiet", po::bool_switch(&options.quiet), "print only warnings and errors");
  return flags;
}

}  // namespace

std::optional<Options> parse_options(const Command& command, std::span<const std::string> words) {
  Options options;
  const po::options_description known = all_flags(options);
  po::options_description flags(100);
  for (const auto& flag : known.options()) {
    if (std::ranges::find(command.flags, flag->long_name()) != command.flags.end()) flags.add(flag);
  }
  flags.add_options()("help,h", "show this help");

  // For submit, everything after "--" and any other --option is sbatch's.
  const bool passes_on = command.name == "submit";
  const auto divider = passes_on ? std::ranges::find(words, "--") : words.end();
  std::vector<std::string> operands;
  try {
    po::command_line_parser parser(std::vector(words.begin(), divider));
    parser.options(flags).style(po::command_line_style::default_style ^
                                po::command_line_style::allow_guessing);
    const po::parsed_options parsed = passes_on ? parser.allow_unregistered().run() : parser.run();
    po::variables_map values;
    po::store(parsed, values);
    if (values.contains("help")) {
      std::cout << "Usage: spikevote " << command.name << ' ' << command.operand << " [options]\n\n"
                << command.purpose << ".\n\n"
                << flags;
      return std::nullopt;
    }
    po::notify(values);
    for (const std::string& word :
         po::collect_unrecognized(parsed.options, po::include_positional)) {
      const bool ours = !passes_on || (operands.empty() && !word.starts_with('-'));
      (ours ? operands : options.for_sbatch).push_back(word);
    }
  } catch (const po::error& error) {
    throw InputError(fmt::format("{}. See spikevote {} --help", error.what(), command.name));
  }
  if (divider != words.end())
    options.for_sbatch.insert(options.for_sbatch.end(), divider + 1, words.end());

  const bool left_out = command.operand.starts_with('[') && operands.empty();
  if (!left_out && operands.size() != (command.operand.empty() ? 0 : 1)) {
    throw InputError(
        fmt::format("spikevote {} takes {}, but got {}", command.name,
                    command.operand.empty() ? "no operand" : fmt::format("one {}", command.operand),
                    operands.empty() ? "none" : fmt::format("{}", fmt::join(operands, " and "))));
  }
  if (!operands.empty()) options.operand = operands.front();
  return options;
}

}  // namespace spikevote::cli
