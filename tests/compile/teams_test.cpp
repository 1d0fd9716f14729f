// Which team runs a network, and how its step is scheduled.

#include <gmock/gmock.h>

#include "compile/engines/module.hpp"
#include "study/read.hpp"

namespace spikevote::compile {
namespace {

constexpr Target hopper{true, 32, 227'000, 132, 16};
constexpr Target older_card{true, 32, 64'000, 40};
constexpr Target four_cores{.width = 8, .cores = 4};

Shape shape_of(const std::string& model, Target target, Demand demand,
               std::vector<std::string> settings = {}) {
  const Study study = read_study(SPIKEVOTE_TEST_DATA "/../../" + model + ".model",
                                 {.overrides = std::move(settings)});
  return {language::as_model(*study.point(0)), target, demand, {}};
}

TEST(Teams, ATinyNetworkGetsALane) {
  EXPECT_TRUE(shape_of("bench/goal", hopper, {}).team.is_lane());
  EXPECT_TRUE(shape_of("bench/goal", four_cores, {}).team.is_lane());
}

TEST(Teams, SimdLanesNeedSeveralNetworksWithTheSameParameters) {
  EXPECT_FALSE(shape_of("bench/jordan", four_cores, {.runs = 1}).team.is_lane());
}

TEST(Teams, AWishThatCannotBeMetSaysWhy) {
  const Shape shape = shape_of("bench/goal", hopper, {.team = Demand::one_lane},
                               {"record.by_trial=['cell.drive']"});
  EXPECT_EQ(explain_team(shape),
            "1 block of 32 threads for each network, because a lane can't record trials or steps");
  EXPECT_EQ(shape_of("bench/cuba", four_cores, {.team = 9}).team.blocks, 4);
}

TEST(Teams, ALargeNetworkTakesTheCoresThatOthersLeave) {
  EXPECT_EQ(shape_of("bench/rules", four_cores, {.networks = 1}).team.blocks, 4);
  EXPECT_EQ(shape_of("bench/rules", four_cores, {.networks = 2}).team.blocks, 2);
  EXPECT_EQ(shape_of("bench/rules", four_cores, {.networks = 8}).team.blocks, 1);
  EXPECT_EQ(shape_of("bench/rules", hopper, {.networks = 1}).team.blocks, 16);
  EXPECT_EQ(shape_of("bench/rules", hopper, {.networks = 264}).team.blocks, 1);
}

TEST(Teams, NeverHaveMoreBlocksThanTheCardCanRunAtOnce) {
  EXPECT_EQ(
      shape_of("bench/cuba", older_card, {.networks = 1}, {"cortex.cells=400000"}).team.blocks, 40);
}

TEST(Teams, OnlyAWhereThatKeepsMostPairsBecomesAMask) {
  EXPECT_EQ(shape_of("bench/readout", hopper, {}).masked.size(), 1);
  EXPECT_TRUE(shape_of("bench/cuba", hopper, {}).masked.empty());
}

/// The kinds of loop in the step, such as "cells barrier list".
std::string step_of(const std::string& model, Demand demand) {
  const Study study = read_study(SPIKEVOTE_TEST_DATA "/../../" + model + ".model");
  const auto point = study.point(0);
  const Module module(language::as_model(*point), {language::as_model(*point), hopper, demand, {}});
  std::string text;
  for (const Loop& loop : module[Purpose::learn].plan->schedule.step) {
    constexpr std::array kinds{"shared ", "cells ",    "list ",    "post ",    "synapses ",
                               "gather ", "catch_up ", "connect ", "control ", "barrier "};
    text += loop.scope == Scope::team ? "meeting " : kinds.at(static_cast<int>(loop.kind));
  }
  return text;
}

TEST(Schedule, TheEventsOfAStepShareTheirBarriers) {
  EXPECT_EQ(step_of("bench/cuba", {.team = 1}),
            "cells barrier list list barrier synapses synapses barrier cells ");
  EXPECT_EQ(step_of("bench/cuba", {.team = 8}),
            "cells meeting list list barrier synapses synapses barrier cells ");
}

TEST(Schedule, ListsOfDelayedSpikesWaitForTheOthers) {
  EXPECT_THAT(step_of("bench/rules", {}),
              ::testing::StartsWith("cells cells cells barrier list list list list list barrier "));
}

/// Where a GPU's block keeps each of these variables of a population of 4,096 cells.
std::vector<Home> homes_of(const std::string& step, const std::vector<std::string>& names) {
  std::string text = "population cells:\n  parameter cells = 4096\n  state spike = 0\n";
  for (const std::string& name : names) text += "  state " + name + " = 0\n";
  text += "step 1 ms:\n  cells:\n    spike = chance(0.01)\n" + step +
          "trial:\n  run 9 ms\n  measure all = sum(spike for cells)\n";
  const auto point = parse_study("model = 'm.model'", {.files = {{"m.model", text}}}).point(0);
  const Module module(language::as_model(*point), {language::as_model(*point), hopper, {}, {}});
  std::vector<Home> homes;
  for (const std::string& name : names) {
    const auto& variables = module.model.variables;
    const auto variable = std::ranges::find(variables, name, &Variable::name) - variables.begin();
    homes.push_back(module[Purpose::learn].placement->of({static_cast<int>(variable)}).home);
  }
  return homes;
}

TEST(Placement, LeavesACountInMemoryUnlessTheStepReadsIt) {
  EXPECT_THAT(homes_of("    a += spike\n    if spike:\n      b += 2\n    c += spike\n    d += c\n",
                       {"a", "b", "c", "d"}),
              ::testing::ElementsAre(Home::memory, Home::memory, Home::registers, Home::registers));
}

TEST(Placement, GivesRegistersFirstToWhatEveryStepUses) {
  std::string step = "    if t > 5 ms:\n      a = 0.5 * a + spike\n";
  for (const char* name : {"b", "c", "d", "e", "f"})
    step += fmt::format("    {0} = 0.5 * {0} + spike\n", name);
  const std::vector<Home> homes = homes_of(step, {"a", "b", "c", "d", "e", "f"});
  EXPECT_EQ(homes.front(), Home::chip);
  EXPECT_EQ(std::ranges::count(homes, Home::registers), 5);
}

}  // namespace
}  // namespace spikevote::compile
