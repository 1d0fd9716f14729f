#include "support/process.hpp"

#include <fcntl.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/version.hpp>
#include <iterator>
#include <system_error>

#if BOOST_VERSION >= 108600
#define BOOST_PROCESS_VERSION 1
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/search_path.hpp>
#include <boost/process/v1/start_dir.hpp>
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>
#endif

namespace spikevote {

std::optional<ProcessResult> run_process(std::vector<std::string> words,
                                         const std::filesystem::path& folder) {
  namespace process = boost::process;
  const std::string program =
      words[0].find('/') == std::string::npos ? process::search_path(words[0]).string() : words[0];
  if (!std::filesystem::is_regular_file(program)) return std::nullopt;
  words.erase(words.begin());

  // Boost's own pipes stay open in the programs that other threads start.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "can't run " + program);
  process::ipstream output(process::pipe(ends[0], ends[1]));
  process::child child(
      process::exe = std::filesystem::absolute(program).string(), process::args = words,
      process::start_dir = folder.string(),
      process::std_in<process::null, (process::std_out & process::std_err)> output);
  std::string text(std::istreambuf_iterator<char>(output), {});
  child.wait();
  return ProcessResult{child.exit_code() == 0, std::move(text)};
}

std::string shell_line(const std::vector<std::string>& words) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/";
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const bool safe = !word.empty() && word.find_first_not_of(plain) == std::string::npos;
    line += safe ? word : "'" + boost::algorithm::replace_all_copy(word, "'", R"('\'')") + "'";
  }
  return line;
}

}  // namespace spikevote
