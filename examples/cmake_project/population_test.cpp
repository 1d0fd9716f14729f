#include <gtest/gtest.h>

#include "run/run.hpp"
#include "study/read.hpp"

TEST(SmallPopulation, LearnsToPointAtTheTarget) {
  const spikevote::Results results = spikevote::run(spikevote::parse_study(R"(
    runs = 4
    neuron.cells = 32
    input.cells = 64
    lateral.strength = 0
    learning = { rate = 0.02, baseline = 0.5 }
    protocol.blocks = 2
  )"));
  EXPECT_NEAR(results.statistics("reward", /*point=*/0, /*block=*/0).mean, 0.598, 0.06);
  EXPECT_GT(results.statistics("reward", /*point=*/0, /*block=*/2).mean, 0.8);
}
