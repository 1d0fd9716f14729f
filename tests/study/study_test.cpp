#include <fmt/format.h>
#include <gmock/gmock.h>

#include "study/read.hpp"
#include "study/write.hpp"
#include "support/error.hpp"

namespace spikevote {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string refusal(const std::string& text, const ReadOptions& options = {}) {
  try {
    parse_study(text, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::vector<std::string> swept(const std::string& key, const std::string& values) {
  std::vector<std::string> labels;
  const Study study = parse_study(fmt::format("[sweep]\n\"{}\" = {}", key, values));
  for (const Condition& condition : study.axes.at(0).conditions)
    labels.push_back(to_text(condition.label));
  return labels;
}

TEST(Study, EmptyAndParamsBothGiveTheDefaults) {
  const Study empty = parse_study("");
  EXPECT_EQ(empty.networks(), 16);
  EXPECT_EQ(empty.survey.trials, 10 * 512 + 11 * 128);
  const Study spelled_out = parse_study(describe_keys());
  EXPECT_EQ(to_toml(spelled_out), to_toml(empty));
  EXPECT_THAT(spelled_out.warnings, ElementsAre());
}

TEST(Study, RefusalsNameThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\n[learning]\nrte = 1",
       R"(study:3: unknown key "learning.rte". Did you mean "learning.rate"?)"},
      {"[Learning]\nRate = 1", R"(Did you mean "learning.rate"? Keys are in lower case)"},
      {"tau_ms = 1", R"(Did you mean "neuron.tau_ms"?)"},
      {"[neuron]\nruns = 2", R"(Did you mean "runs"?)"},
      {"[=]", "study:1: "},
      {"[lateal]", R"(study:1: unknown key "lateal")"},
      {"[neuron.a.b]\nc = 1", R"(study:2: unknown key "neuron.a.b.c")"},
      {"runs = 1.5", R"(study:1: "runs" must be an integer, not 1.5)"},
      {"seed = 1e17", "written out in full"},
      {"numerics.version = 7", "study:1: this version of Spikevote has only numerics 1"},
      {"reward.shape = “box”", "curly quotes"},
      {std::string("\xFF\xFEr\0u\0", 6), "UTF-16"},
      {std::string("r\0u\0", 4), "UTF-16"},
      {"task.kind = 'maze'\nmaze.platform_dx_cm = 35", "between the wall and the platform"},
      {"task.kind = 'maze'\nmaze.platform_dy_cm = -60", "in the arena"},
      {"neuron.resets = 1", "must be true or false"},
      {"learning.rate = nan", "must be finite"},
      {"learning.rate = -inf", "must be finite"},
      {"learning.rate = 0,005", "decimal point"},
      {"learning.rate = \"0,005\"", "decimal point"},
      {"learning.rate = [1, 2]", "[sweep]"},
      {"seed = -1", "at least 0"},
      {"neuron.cells = 16385", "at most 16384"},
      {"neuron.tau_ms = 0", "must be positive"},
      {"reward.shape = \"Box\"", R"(must be "gaussian" or "box")"},
      {"trial.duration_ms = 10.5", "study:1: a trial must be a whole number of steps"},
      {"trial.duration_ms = 1", "2 to 100000 steps"},
      {"input.rate_hz = 1001", "at most once a step"},
      {"learning.weight_initial_mv = 2", "within the bounds"},
      {"[sweep]\n\"neuron.tau_ms\" = [\n5,\n1]", "study:4: the time step must be below"},
      {"[sweep]\nruns = [1, 2]", "can't be swept"},
      {"[sweep]\n\"protocol.blocks\" = [1, 2]", "can't be swept"},
      {"[sweep]\nseed = []", "needs 1 to"},
      {"[sweep]\nseed = 3", "a list or a range"},
      {"[sweep]\n\"learning.rate\" = [1, 1.0]", "duplicate value 1"},
      {"[sweep]\nnet = [{name = \"a\"}, {name = \"a\"}]", "duplicate value a"},
      {"[sweep]\nnet = [{seed = 1}]", "needs a name"},
      {"[sweep]\nnet = [{name = \"a\", sed = 1}]", R"(Did you mean "seed"?)"},
      {"[sweep]\nseed = [1]\nnet = [{name = \"a\", seed = 2}]", "set by two axes"},
      {"[sweep]\nseed = {from = 1, to = 5, step = 0}", "never end"},
      {"[sweep]\nseed = {from = 1, to = 5, step = -1}", "empty"},
      {"[sweep]\nseed = {from = 1, to = 5, count = 0}", "empty"},
      {"[sweep]\nseed = {from = 1, to = 5, cnt = 2}", R"(unknown key "cnt")"},
      {"[sweep]\nseed = {from = 1, to = 2, count = 3}", "must be an integer, not 1.5"},
      {"[sweep]\nseed = {from = 0, to = 5, count = 2, scale = \"log\"}", "zero"},
      {"[sweep]\nseed = {from = 0, to = 1e18, step = 1}", "limit"},
      {"\"learning.rate\" = 1\nlearning.rate = 2", "also set at"},
      {"[[phase]]\nblocks = 1\n[[phase]]\nblocks = 1\nneuron.cells = 8",
       "study:5: a phase can't change"},
      {"[[phase]]\nseed = 1", "needs its number of"},
      {"protocol.blocks = 3\n[[phase]]\nblocks = 1", "add up to 1"},
      {"[sweep]\n\"phase.2.lesion.fraction\" = [0.5]", "no phase 2"},
      {"task.kind = \"maze\"\ninput.cells = 99", "square grid"},
      {"task.kind = \"table\"", "table.file"},
      {"plot.compare_to = \"nobody\"", "exactly one condition"},
      {"format = 2", "formats up to 1"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
}

TEST(Study, DeepAndLongKeysAreRefused) {
  for (const std::string part : {"a.", "1.", "\"a,\".", "'='."}) {
    std::string key;
    for (int k = 0; k < 50'000; ++k) key += part;
    EXPECT_THAT(refusal(key + "b = 1"), HasSubstr("limit of 32 parts"));
    EXPECT_THAT(refusal("[" + key + "b]"), HasSubstr("limit of 32 parts"));
  }
  EXPECT_THAT(refusal(std::string(100'000, 'a') + " = 1"), HasSubstr("limit of 200 bytes"));
  EXPECT_THAT(refusal("a = " + std::string(100'000, '[')), HasSubstr("depth"));
  EXPECT_EQ(refusal("# " + std::string(99, '.') + "\nplot.title = '" + std::string(99, '.') + "'"),
            "accepted");
}

TEST(Study, RangesGiveTheValuesThatAPersonMeans) {
  EXPECT_THAT(swept("learning.baseline", "{from = 0.1, to = 0.4, step = 0.1}"),
              ElementsAre("0.1", "0.2", "0.3", "0.4"));
  EXPECT_THAT(swept("learning.baseline", "{from = 0.3, to = -0.15, step = -0.1}"),
              ElementsAre("0.3", "0.2", "0.1", "0", "-0.1"));
  EXPECT_THAT(swept("learning.rate", "{from = 0.00125, to = 0.02, count = 5, scale = \"log\"}"),
              ElementsAre("0.00125", "0.0025", "0.005", "0.01", "0.02"));
  EXPECT_THAT(swept("neuron.cells", "{from = 64, to = 8, step = 0.5, scale = \"log\"}"),
              ElementsAre("64", "32", "16", "8"));
  EXPECT_THAT(swept("neuron.cells", "{from = 10, to = 100, count = 3, scale = \"log\"}"),
              ElementsAre("10", "32", "100"));
}

TEST(Study, TheFirstAxisIsSlowestWhateverItsName) {
  const Study study = parse_study(
      "[sweep]\nseed = [1, 2]\nlearning.rate = [3, 4]\nnet = [{name = 'x'}]\nlearning.baseline = "
      "[5]");
  EXPECT_EQ(study.describe(1), "seed = 1, learning.rate = 4, net = x, learning.baseline = 5");
}

TEST(Study, OverridesTakeBareWordsAndDropAxes) {
  const std::string text =
      "[sweep]\nseed = [1, 2]\nnet = [{name = 'a', lateral.strength = 0}, {name = 'b', "
      "lateral.strength = 1}]";
  const Study study =
      parse_study(text, {.overrides = {"seed=9", "reward.shape=box", "net=b", "plot.title=12"}});
  EXPECT_EQ(study.points(), 1);
  EXPECT_EQ(study.parameters.integer("seed"), 9);
  EXPECT_EQ(study.parameters.text("reward.shape"), "box");
  EXPECT_EQ(study.parameters.real("lateral.strength"), 1);
  EXPECT_EQ(study.settings.text("plot.title"), "12");
  EXPECT_EQ(parse_study(text, {.overrides = {"sweep.seed=[1,2,3]"}}).points(), 6);
  EXPECT_THAT(refusal("", {.overrides = {"learning.rate=0,005"}}),
              HasSubstr("--set: \"learning.rate\" must be a number"));
  EXPECT_THAT(refusal("", {.overrides = {"runs"}}), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(refusal("", {.overrides = {"runs=1\nseed=2"}}), HasSubstr("must be an integer"));
}

TEST(Study, OverridesMatchByMeaning) {
  const Study study =
      parse_study("sweep.net = [{name = 'a'}, {name = 'b \"', lateral.strength = 1}]",
                  {.overrides = {R"(net="b \"")", R"(sweep."learning.rate"=[1, 2])", "runs=1e1",
                                 "'neuron'.cells=10.0", "record.traced_trials=[1.0, 2]"}});
  EXPECT_EQ(study.describe(1), "learning.rate = 2");
  EXPECT_EQ(study.parameters.real("lateral.strength"), 1);
  EXPECT_EQ(study.settings.runs(), 10);
  EXPECT_EQ(study.parameters.integer("neuron.cells"), 10);
  EXPECT_THAT(study.settings.traced_trials(), ElementsAre(1, 2));
}

TEST(Study, TheBaselineIsFoundByMeaningAndSurvivesQuick) {
  const auto baseline = [](const std::string& name, bool quick) {
    const Study study = parse_study("sweep.learning.rate = { from = 0, to = 0.02, step = 0.001 }",
                                    {.overrides = {"plot.compare_to=" + name}, .quick = quick});
    return study.describe(study.baseline().value_or(std::pair(0, 99)).second);
  };
  for (const bool quick : {false, true}) {
    EXPECT_EQ(baseline("learning.rate=2e-3", quick), "learning.rate = 0.002");
    EXPECT_EQ(baseline("learning.rate = 0.0190", quick), "learning.rate = 0.019");
    EXPECT_EQ(baseline("0.0", quick), "learning.rate = 0");
  }
}

TEST(Study, WarnsOfWhatRoundsAwayAndOfANameThatNetcdfForbids) {
  EXPECT_THROW(parse_study("neuron.refractory_ms = 0.5"), InputError);
  EXPECT_THAT(parse_study("lesion.fraction = 0.001").warnings,
              ElementsAre(HasSubstr("study:1: lesion.fraction")));
  EXPECT_THAT(parse_study("sweep.'-a ' = [{name = 'x'}]").warnings,
              ElementsAre(HasSubstr("calls that axis \"_-a_\"")));
}

TEST(Study, EachPhaseChangesTheStudysOwnValues) {
  const Study study = parse_study(
      "[[phase]]\nblocks = 2\nlearning.rate = 1\n[[phase]]\nblocks = "
      "3\n[sweep]\n\"phase.2.lesion.fraction\" = [0, 0.5]");
  const auto phases = study.phases(1);
  EXPECT_EQ(study.settings.blocks(), 5);
  EXPECT_EQ(phase_of(phases, 1).parameters.real("learning.rate"), 1);
  EXPECT_EQ(phase_of(phases, 1).parameters.real("lesion.fraction"), 0);
  EXPECT_EQ(phase_of(phases, 2).parameters.real("learning.rate"), 0.005);
  EXPECT_EQ(phase_of(phases, 5).parameters.real("lesion.fraction"), 0.5);
}

TEST(Study, WarnsOfAKeyThatNoPointUses) {
  const std::string key = "learning.stdp_depression = 2\n";
  EXPECT_THAT(parse_study(key).warnings,
              ElementsAre(HasSubstr("study:1: \"learning.stdp_depression\" has no effect")));
  EXPECT_THAT(parse_study(key + "[sweep]\nlearning.rule = ['policy-gradient', 'r-stdp']").warnings,
              ElementsAre());
}

TEST(Study, ADurationNeedsOnlyBeNearlyWhole) {
  EXPECT_EQ(parse_study("trial.duration_ms = 0.3\ntrial.dt_ms = 0.1\nrecord.traces = 'first'")
                .survey.extent("step"),
            3);
}

}  // namespace
}  // namespace spikevote
