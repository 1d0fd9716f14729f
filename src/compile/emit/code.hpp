#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace spikevote::compile {

/// Indented lines.
class Code {
 public:
  template <class... Parts>
  void line(fmt::format_string<Parts...> form, Parts&&... parts) {
    lines_.emplace_back(depth_, fmt::format(form, std::forward<Parts>(parts)...));
  }
  /// A line that ends in an opening brace.
  template <class... Parts>
  void open(fmt::format_string<Parts...> form, Parts&&... parts) {
    line(form, std::forward<Parts>(parts)...);
    lines_.back().second += lines_.back().second.empty() ? "{" : " {";
    ++depth_;
  }
  void close(std::string_view after = "") {
    --depth_;
    line("}}{}", after);
  }
  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [depth, text] : lines_)
      all += std::string(text.empty() ? 0 : 2 * depth, ' ') + text + '\n';
    return all;
  }

 private:
  std::vector<std::pair<int, std::string>> lines_;
  int depth_ = 0;
};

}  // namespace spikevote::compile
