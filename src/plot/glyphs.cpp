#include "plot/glyphs.hpp"

#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>
#include <map>

#include "support/process.hpp"

namespace spikevote::plot {

std::string with_known_glyphs(const std::string& text) {
  std::u32string letters = boost::locale::conv::utf_to_utf<char32_t>(text);
  std::map<char32_t, bool> known;
  for (char32_t& letter : letters) {
    if (letter < 0x7f) continue;
    if (!known.contains(letter)) {
      const auto fonts = run_process(
          {"fc-list", "--quiet", fmt::format(":charset={:x}", static_cast<unsigned>(letter))});
      known[letter] = !fonts || fonts->succeeded;
    }
    if (!known[letter]) letter = U'?';
  }
  return boost::locale::conv::utf_to_utf<char>(letters);
}

}  // namespace spikevote::plot
