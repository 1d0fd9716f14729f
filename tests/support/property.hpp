#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

namespace spikevote::testing {

/// Checks a RapidCheck property on the same cases every time.
template <class Property>
void expect_property(Property property) {
  rc::detail::TestParams cases;
  cases.seed = 2011;
  cases.maxSuccess = 300;
  rc::detail::TestListenerAdapter silent;
  const auto result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), cases, silent);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace spikevote::testing
