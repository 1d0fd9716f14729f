#include <fmt/format.h>
#include <fmt/ranges.h>

#include "store/identity.hpp"
#include "study/range.hpp"
#include "study/read.hpp"
#include "study/write.hpp"
#include "support/error.hpp"
#include "tests/support/property.hpp"

namespace spikevote::testing {
namespace {

int any_integer(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); }

double any_number() {
  return any_integer(1, 1'000'000) / 7.0 * std::pow(10.0, any_integer(-20, 10));
}

std::string any_name() {
  const std::vector<std::string> pieces{"a", " ", "\"", "'", "\\", "`",
                                        "é", "#", "=",  ",", "[",  "."};
  return fmt::format(
      "n{}",
      fmt::join(*rc::gen::container<std::vector<std::string>>(8, rc::gen::elementOf(pieces)), ""));
}

std::string any_study() {
  return fmt::format(R"(seed = {}
learning.baseline = {:e}
[plot]
title = {}
[[phase]]
blocks = {}
lesion.fraction = 0.{}
[sweep]
reward.width_rad = {{ from = {:e}, to = 1e20, count = {}, scale = "log" }}
{} = [{{ name = {}, learning.rate = {:e} }}, {{ name = "other", "neuron.resets" = false }}]
)",
                     *rc::gen::nonNegative<std::int64_t>(), -any_number(), toml_string(any_name()),
                     any_integer(0, 9), any_integer(0, 99), any_number(), any_integer(2, 5),
                     toml_string(any_name()), toml_string(any_name()), any_number());
}

TEST(StudyProperty, TheStoredStudyIsTheSameStudy) {
  expect_property([] {
    const Study study = parse_study(any_study());
    const Study again = parse_study(to_toml(study));
    RC_ASSERT(to_toml(again) == to_toml(study));
    RC_ASSERT(point_identities(again) == point_identities(study));
    RC_ASSERT(again.parameters.real("learning.baseline") ==
              study.parameters.real("learning.baseline"));
  });
}

TEST(StudyProperty, LineEndsAndAByteOrderMarkChangeNothing) {
  expect_property([] {
    const std::string text = any_study();
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    RC_ASSERT(to_toml(parse_study(saved)) == to_toml(parse_study(text)));
  });
}

TEST(StudyProperty, ADamagedStudyIsValidOrRefusedWithItsPlace) {
  expect_property([] {
    std::string text = any_study();
    for (int edits = any_integer(1, 4); edits > 0; --edits) {
      text.replace(any_integer(0, static_cast<int>(text.size())), any_integer(0, 3), 1,
                   *rc::gen::elementOf(std::string("\"'[]{}=.,-0e\n\xff")));
    }
    try {
      RC_ASSERT(parse_study(text).points() > 0U);
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).starts_with("study:"));
    }
  });
}

TEST(StudyProperty, ARangeOfDecimalsHitsEachOneExactly) {
  expect_property([] {
    const int from = any_integer(-500, 500);
    const int step = *rc::gen::nonZero<std::int8_t>();
    const int count = any_integer(2, 40);
    const double to = (from + (count - 1) * step) / 1000.0;
    std::vector<double> meant(count);
    for (int k = 0; k < count; ++k) meant[k] = (from + k * step) / 1000.0;
    RC_ASSERT(expand({.from = from / 1000.0, .to = to, .step = step / 1000.0}) == meant);
    RC_ASSERT(expand({.from = from / 1000.0, .to = to, .count = count}) == meant);
  });
}

}  // namespace
}  // namespace spikevote::testing
