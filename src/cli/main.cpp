#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "cli/commands.hpp"
#include "results/dataset.hpp"
#include "support/error.hpp"

namespace spikevote::cli {
namespace {

std::string usage() {
  std::string text = "Usage: spikevote COMMAND [options]\n\n";
  for (const Command& command : commands()) {
    text += fmt::format("  {:<15} {}\n", fmt::format("{} {}", command.name, command.operand),
                        command.purpose);
  }
  return text + "\n`spikevote COMMAND --help` lists a command's options.";
}

void dispatch(std::span<const std::string> words) {
  if (words.empty()) throw InputError("no command given\n" + usage());
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") return fmt::print("{}\n", usage());
  if (name == "--version") return fmt::print("spikevote {}\n", version());
  const auto command = std::ranges::find(commands(), name, &Command::name);
  if (command == commands().end())
    throw InputError(fmt::format("unknown command \"{}\"\n{}", name, usage()));
  if (const auto options = parse_options(*command, words.subspan(1))) command->run(*options);
}

}  // namespace
}  // namespace spikevote::cli

int main(int argc, char** argv) {
  // A file size limit then makes a write fail, with a message, and doesn't kill the program.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    spikevote::cli::dispatch(std::vector<std::string>(argv + 1, argv + argc));
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "can't write the output");
    return 0;
  } catch (const spikevote::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return 1;
}
