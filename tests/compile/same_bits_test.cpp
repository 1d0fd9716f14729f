// The compiled back ends against the interpreter. SPIKEVOTE_RANDOM_MODELS=FIRST,COUNT tries more
// random models than the usual few.

#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <regex>
#include <sstream>

#include "compile/engines/module.hpp"
#include "compile/family.hpp"
#include "kernels/devices.hpp"
#include "language/family.hpp"
#include "study/model.hpp"
#include "study/read.hpp"
#include "support/files.hpp"
#include "support/threads.hpp"
#include "tests/support/random_model.hpp"

namespace spikevote::compile {
namespace {

using language::ModelEngine;

using Size = testing::RandomModel::Size;

Size size_for(unsigned seed) {
  if (seed % 5 == 3) return Size::tiny;
  return seed % 20 == 16 ? Size::large : Size::usual;
}

Study random_study(unsigned seed) {
  const testing::RandomModel model(seed, size_for(seed));
  // The second phase makes the constants again, and from another value if no wiring needs it.
  const std::string change = model.wires_by_constants ? "" : "task.p = 0.7";
  return parse_study(fmt::format("model = 'm.model'\ntrial.integrator = '{}'\n[[phase]]\nblocks = "
                                 "1\n[[phase]]\nblocks = 1\n{}",
                                 model.integrator, change),
                     {.files = model.files()});
}

/// Four models of the gallery, made short, and the worked cases.
std::map<std::string, Study> known_studies() {
  std::map<std::string, Study> studies;
  const std::filesystem::path data = SPIKEVOTE_TEST_DATA;
  for (const auto& [name, setting] :
       std::map<std::string, std::string>{{"vote", "task.duration=40"},
                                          {"xor", "task.duration=60"},
                                          {"critic", "task.limit=0.55"},
                                          {"distal", "cortex.cells=130"}})
    studies.emplace(name,
                    read_study(data / "language" / (name + ".toml"), {.overrides = {setting}}));
  for (const std::string name : {"equations", "expressions", "order", "protocol", "synapses"})
    studies.emplace(name, read_study(data / "language" / (name + ".model")));
  for (const std::string name : {"clock", "linear", "nonlinear"})
    studies.emplace(name, read_study(data / "language/right" / (name + ".model")));
  return studies;
}

std::string line_for(const std::string& name, std::vector<float> values) {
  for (float& value : values) value = std::isnan(value) ? NAN : value + 0.0F;
  const bool finite = std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
  return fmt::format(
      "{} {}{}\n", name,
      digest({reinterpret_cast<const char*>(values.data()), 4 * values.size()}).substr(0, 8),
      finite ? "" : " non-finite");
}

std::string lines_of(const Program& program, const language::Job& job, std::size_t network,
                     language::Simulation& simulation) {
  const language::Outcome outcome =
      job.troubles.contains(network) ? job.troubles.at(network) : language::Outcome{job.trials};
  const language::Fault fault = outcome.fault.value_or(language::Fault());
  const float* log =
      job.log.data() + 2 * program.results.size() * job.trials * (network - job.network);
  std::string lines = line_for(
      fmt::format("log {} {} {} {}", job.steps, outcome.non_finite, fault.check, fault.code),
      {log, log + 2 * program.results.size() * outcome.finished});
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    const Variable& own = program.variables[variable];
    if (own.role != Variable::Role::helper &&
        own.kind <= (job.discards ? Variable::Kind::state : Variable::Kind::trial_state))
      lines += line_for(program.name_of(variable), simulation.read(variable));
  }
  return lines;
}

Module module_for(const Study& study, Target target, int team = 1) {
  const auto point = study.point(0);
  const language::ModelPoint& own = language::as_model(*point);
  return {own, Shape(own, target, {.team = team}, {})};
}

constexpr Target small_gpu{true, 32, 64'000, 40};

/// A line for each log and each variable, as two networks learn, are tested and change phase.
/// With `open_switches` it runs the variant in which parameters have settled as little as they can.
std::string fingerprint(ModelEngine& engine, const Study& study, int trials = 2,
                        bool open_switches = false) {
  const auto own_point = dynamic_cast<const language::ModelFamily&>(*study.family)
                             .plain_point(study.phases(0), study.files, open_switches);
  own_point->is_driven = false;
  const language::ModelPoint& point = *own_point;
  const std::size_t count = std::min(trials, 2);
  std::vector<language::Blueprint> blueprints;
  for (std::uint32_t k = 0; k < count; ++k)
    blueprints.push_back({&point, point.settings.data(), 3 + k});
  const auto networks = engine.make(blueprints);

  std::string lines;
  for (const int turn : {0, 1, 2}) {
    language::Job job{.setting = turn == 0 ? point.settings.data() : &point.settings.back(),
                      .learning = turn != 1,
                      .discards = turn == 1,
                      .first_trial = 0xffffffffULL * turn,
                      .first_number = 2U * turn,
                      .trials = trials,
                      .checks_state = true};
    // The pinned checksums have each network's own steps.
    std::vector<language::Job> jobs(trials > 2 ? 1 : count, job);
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      jobs[k].network = k;
      jobs[k].count = count / jobs.size();
    }
    networks->run(jobs);
    for (std::size_t k = 0; k < count; ++k)
      lines += lines_of(*point.program, jobs[k % jobs.size()], k, (*networks)[k]);
  }
  return lines;
}

/// The same for every variable, as it is watched at each second step and probed after each trial.
std::string probed_fingerprint(ModelEngine& engine, const Study& study, bool watches_learning) {
  const auto point = dynamic_cast<const language::ModelFamily&>(*study.family)
                         .plain_point(study.phases(0), study.files);
  language::Watched& watched = point->watched;
  for (const Recordable& what : point->recordables()) {
    if (what.kind == Recordable::Kind::measure || what.kind == Recordable::Kind::ends ||
        point->program->variables[what.source].role != Variable::Role::declared)
      continue;
    point->trial_probes.push_back({what.source, Track{what}.picks()});
    if (what.kind == Recordable::Kind::spikes) watched.spikes.push_back(what.source);
  }
  watched.values = point->test_probes = point->trial_probes;
  watched.every = 2;
  point->recording.steps_are_learning = watches_learning;
  const language::Setting* setting = point->settings.data();
  const auto networks = engine.make(std::array{language::Blueprint{point.get(), setting, 1}});

  std::vector<std::vector<float>> seen(watched.values.size() + watched.spikes.size());
  const auto watch = [&](const language::Steps& steps) {
    auto next = seen.begin();
    for (const auto& values : steps.values) std::ranges::copy(values, std::back_inserter(*next++));
    for (const auto& spikes : steps.spikes) {
      for (const auto& [step, cell, count] : spikes)
        next->insert(next->end(), {static_cast<float>(step), static_cast<float>(cell), count});
      ++next;
    }
  };
  std::vector<language::Job> jobs{{.learning = watches_learning,
                                   .discards = !watches_learning,
                                   .trials = 1,
                                   .watched = &watched,
                                   .watch = watch},
                                  {.discards = true, .trials = 2, .probes = point->test_probes},
                                  {.learning = true, .trials = 2, .probes = point->trial_probes}};
  std::string lines;
  for (language::Job& job : jobs) {
    job.setting = setting;
    networks->run({&job, 1});
    for (std::size_t k = 0; k < job.probed.size(); ++k)
      lines += line_for(point->program->name_of(job.probes[k].variable), job.probed[k]);
  }
  for (std::size_t k = 0; k < seen.size(); ++k)
    lines += line_for(fmt::format("watched {}", k), seen[k]);
  return lines;
}

/// Equal bits aren't promised after that. A log may hold NaN for a measure that doesn't count.
bool has_non_finite_variable(const std::string& lines) {
  return std::regex_search(lines, std::regex(R"(\.\S+ \w+ non-finite)"));
}

/// A changed checksum needs a new language::numerics_version.
void expect_pinned(const std::function<std::unique_ptr<ModelEngine>()>& make,
                   const std::vector<std::string>& only = {}) {
  const std::string pinned = read_file(SPIKEVOTE_TEST_DATA "/language/checksums.txt", 10'000);
  EXPECT_THAT(pinned,
              ::testing::StartsWith(fmt::format("numerics {}\n", language::numerics_version)));
  for (const auto& [name, study] : known_studies()) {
    if (!only.empty() && std::ranges::count(only, name) == 0) continue;
    const std::string line =
        name + " " + digest(fingerprint(*make(), study, name == "critic" ? 1 : 2)) + "\n";
    EXPECT_NE(pinned.find(line), std::string::npos) << "now: " << line;
  }
}

std::string first_differences(const std::string& found, const std::string& expected) {
  std::istringstream ours(found);
  std::istringstream theirs(expected);
  std::string text;
  std::string own;
  std::string other;
  for (int line = 1; text.size() < 150 && std::getline(ours, own) && std::getline(theirs, other);
       ++line)
    text += own == other ? "" : fmt::format("line {}: {}; ", line, own);
  return text;
}

/// make(seed) gives the engine for that model.
void expect_random_models_agree(unsigned first, unsigned count,
                                const std::function<std::unique_ptr<ModelEngine>(unsigned)>& make) {
  if (const auto seeds = testing::seeds_in("SPIKEVOTE_RANDOM_MODELS"))
    std::tie(first, count) = *seeds;
  std::atomic<unsigned> compared = 0;
  Threads(0).for_each(count, [&](std::size_t k) {
    const auto seed = static_cast<unsigned>(first + k);
    try {
      const Study study = random_study(seed);
      const auto lines_from = [&](ModelEngine& engine, bool open_switches) {
        return fingerprint(engine, study, 3, open_switches) +
               (seed % 4 == 1 ? probed_fingerprint(engine, study, seed % 8 == 1) : "");
      };
      const std::string expected = lines_from(*language::make_interpreter_engine(1), false);
      if (has_non_finite_variable(expected)) return;
      ++compared;
      const std::string found = lines_from(*make(seed), seed % 4 == 2);
      EXPECT_TRUE(found == expected)
          << "seed " << seed << " differs at " << first_differences(found, expected) << "\n"
          << testing::RandomModel(seed, size_for(seed)).text;
    } catch (const std::exception& error) {
      ADD_FAILURE() << "seed " << seed << ": " << error.what() << "\n"
                    << testing::RandomModel(seed, size_for(seed)).text;
    }
  });
  EXPECT_GE(compared, count * 0.9);
  fmt::print("{} random models compared\n", compared.load());
}

/// Few of its rows are touched in a trial, and its weights start outside the bounds of any clip.
Study episodic_study(const std::string& in_step, const std::string& in_trial) {
  const std::string text = R"(
population input:
  parameter cells = 37
  trial state trace = 0
population output:
  parameter cells = 64
  trial state u = 0
synapses feed from input to output:
  state w = 3 * normal()
  trial state tag = 0
  trial state start = 2
step 1 ms:
  input:
    trace = 0.9 * trace + chance(0.004)
  output:
    u = uniform()
  if t > 0:
    feed:
      tag += pre.trace * post.u
)" + in_step + "\ntrial:\n  run 45 ms\n" +
                           in_trial + "\n  measure all = sum(w + tag + start for feed)\n";
  return parse_study("model = 'm.model'", {.files = {{"m.model", text}}});
}

/// For each of these rules, whether the trial's change of the weights can leave out untouched rows.
void expect_episodic_rules_agree(const std::function<std::unique_ptr<ModelEngine>()>& make) {
  const std::vector<std::tuple<std::string, std::string, bool>> rules{
      {"",
       "  if learning:\n    feed:\n      let change = 0.1 * tag\n      w = clip(w + change, -1, 1)",
       true},
      {"", "  if trial_number > 0:\n    feed:\n      w += tag", true},
      {"", "  if trial_number > 0:\n    feed:\n      w = clip(w + tag, -1, 1)", false},
      {"      w += pre.trace", "  feed:\n    w = clip(w + tag, -1, 1)\n  run 9 ms", false},
      {"", "  feed:\n    start = min(start + tag, 1)", false},
      {"", "  feed:\n    w = 0.9 * w + tag", false},
      {"", "  feed:\n    tag += 1\n    w += tag", false}};
  for (const auto& [in_step, in_trial, spares] : rules) {
    SCOPED_TRACE(in_trial);
    const Study study = episodic_study(in_step, in_trial);
    EXPECT_EQ(fingerprint(*make(), study, 5),
              fingerprint(*language::make_interpreter_engine(1), study, 5));
    const Module module = module_for(study, {});
    bool is_narrowed = false;
    for_each_statement(module[Purpose::learn].plan->program.trial, [&](const Statement& statement) {
      is_narrowed =
          is_narrowed || (statement.kind == Statement::Kind::assign && statement.condition != none);
    });
    EXPECT_EQ(is_narrowed, spares);
  }
}

/// All optimisations for most seeds, and each switched off in turn for the others.
Options options_for(unsigned seed) {
  Options options;
  const std::array switches{&options.drop_dead, &options.hoist,         &options.follow_events,
                            &options.defer,     &options.skip,          &options.fuse,
                            &options.mask,      &options.read_in_place, &options.send_ahead};
  if (seed % 3 == 0) *switches.at(seed / 3 % switches.size()) = false;
  return options;
}

/// Tiny models ask for a lane, and the others for one block or several.
int team_for(unsigned seed, int few, int many) {
  if (size_for(seed) == Size::tiny) return Demand::one_lane;
  return std::array{1, few, 1, many, 1, few, 1}.at(seed % 7);
}

TEST(ModelBits, OnTheInterpreter) {
  expect_pinned([] { return language::make_interpreter_engine(2); });
}

TEST(ModelBits, OnEveryInstructionSetAndAnyThreads) {
  int threads = 0;
  for (const InstructionSet& set : instruction_sets()) {
    SCOPED_TRACE(set.name);
    expect_pinned([&, own = ++threads] { return make_cpu_engine({.threads = own}, set); });
  }
}

TEST(ModelBits, OnATeamOfThreads) {
  expect_pinned(
      [] { return make_cpu_engine({.threads = 2, .team = 2}, instruction_sets().front()); },
      {"distal", "xor", "synapses"});
}

/// Deferral records a delayed spike in the loop that then puts the new one in its place.
TEST(ModelBits, WhereARingIsReadAndWrittenInOneLoop) {
  const std::string text = R"(
population cells:
  parameter cells = 40
  state spike = 0
synapses links from cells to cells:
  delay 1 ms
  state w = 0
step 1 ms:
  cells:
    spike = chance(0.3)
  links:
    w = 0.9 * w + pre.spike
trial:
  run 9 ms
  measure all = sum(w for links)
)";
  const Study study = parse_study("model = 'm.model'", {.files = {{"m.model", text}}});
  EXPECT_EQ(fingerprint(*make_cpu_engine({.threads = 1}, instruction_sets().front()), study),
            fingerprint(*language::make_interpreter_engine(1), study));
}

TEST(ModelBits, InSimdLanes) {
  expect_pinned(
      [] { return make_cpu_engine({.team = Demand::one_lane}, instruction_sets().front()); },
      {"equations", "expressions", "order", "clock", "linear"});
}

TEST(ModelBits, WithEachOptimisationOff) {
  for (unsigned seed = 0; seed < 24; seed += 3)
    expect_pinned(
        [&] {
          return make_cpu_engine({.threads = 2}, instruction_sets().front(), options_for(seed));
        },
        {seed % 2 == 0 ? "vote" : "xor"});
}

TEST(ModelBits, WhereATrialTouchesFewRows) {
  expect_episodic_rules_agree(
      [] { return make_cpu_engine({.threads = 1}, instruction_sets().front()); });
}

TEST(ModelBits, OfRandomModelsOnTheCpu) {
  const auto sets = instruction_sets();
  expect_random_models_agree(0, 18, [&](unsigned seed) {
    const int team = team_for(seed, 2, 3);
    return make_cpu_engine({.threads = std::max(team, 1), .team = team},
                           sets[seed % 5 % sets.size()], options_for(seed));
  });
}

std::string gpu_code(const std::string& source, int architecture) {
  std::string code;
  compile_for_gpu(source, architecture, [&](const std::string& compiled) { code = compiled; });
  return code;
}

TEST(ModelCode, IsPtxForACardThatIsNewerThanNvrtc) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  const Study study = read_study(SPIKEVOTE_TEST_DATA "/language/xor.toml");
  const Module module = module_for(study, small_gpu);
  EXPECT_THAT(gpu_code(module[Purpose::learn].whole_source(), 990),
              ::testing::HasSubstr(".entry spikevote_launch"));
}

TEST(ModelCode, CompilesForTheOldestGpuWithoutOne) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  for (const auto& [name, study] : known_studies()) {
    const Module module = module_for(study, small_gpu);
    for (const Purpose purpose : {Purpose::make, Purpose::learn})
      EXPECT_THAT(gpu_code(module[purpose].whole_source(), 75), ::testing::HasSubstr("ELF"));
  }
}

TEST(ModelCode, OfEachTeamCompilesForTheOldestGpu) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  for (const auto& [name, team] : {std::pair("jordan", Demand::one_lane), std::pair("cuba", 8)}) {
    const Module module =
        module_for(read_study(fmt::format(SPIKEVOTE_TEST_DATA "/../../bench/{}.model", name)),
                   small_gpu, team);
    for (const Purpose purpose : {Purpose::make, Purpose::test})
      EXPECT_THAT(gpu_code(module[purpose].whole_source(), 75), ::testing::HasSubstr("ELF"));
  }
}

TEST(ModelCode, ThatRecordsCompilesForTheOldestGpuToo) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  const std::string kept = R"(["cortex.v", "plastic.tag", "task.dopamine"])";
  const Study study =
      read_study(SPIKEVOTE_TEST_DATA "/language/distal.toml",
                 {.overrides = {"record.by_step=" + kept, "record.by_trial=" + kept}});
  const Module module = module_for(study, small_gpu);
  for (const Purpose purpose : {Purpose::learn, Purpose::watch_learning})
    EXPECT_THAT(gpu_code(module[purpose].whole_source(), 75), ::testing::HasSubstr("ELF"));
}

TEST(ModelCode, ThatPrefetchesCompilesForHopper) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  const Study study = read_study(SPIKEVOTE_TEST_DATA "/language/vote.toml");
  const Module module = module_for(study, {true, 32, 200'000, 132, 16});
  EXPECT_THAT(module[Purpose::learn].source, ::testing::HasSubstr("prefetch(feed_w"));
  EXPECT_THAT(gpu_code(module[Purpose::learn].whole_source(), 90), ::testing::HasSubstr("ELF"));
}

/// Its trials take different ways through six runs.
Study branching_study() {
  const std::string text = R"(
shared task:
  state turns = 0
population cells:
  parameter cells = 70
  state v = 0
  state spike = 0
synapses links from cells to cells:
  state w = normal()
step 1 ms:
  cells:
    v = 0.9 * v + 0.1 * sum(w for links if pre.spike)
    spike = chance(0.1)
  links:
    w = 0.99 * w + 0.01 * pre.spike * post.v
trial:
  if chance(0.7):
    run 3 ms
    task:
      turns += sum(v for cells)
    if chance(0.5):
      run 9 ms until sum(spike for cells) > 9
    elif chance(0.5):
      repeat 2:
        run 2 ms
        if chance(0.5):
          run 1 ms
    cells:
      v = 0.5 * v + task.turns
  else:
    run 5 ms
  if chance(0.5):
    run 2 ms
  measure all = sum(w for links) + t / dt
)";
  return parse_study("model = 'm.model'", {.files = {{"m.model", text}}});
}

TEST(ModelCode, InlinesTheStepOnceForATrialAndOnceForARepeat) {
  const std::string source = module_for(branching_study(), small_gpu)[Purpose::learn].source;
  EXPECT_THAT(source, ::testing::HasSubstr("SPIKEVOTE_MATH void step()"));
  EXPECT_THAT(source, ::testing::ContainsRegex(R"((  step\(\);.*){2})"));
  EXPECT_THAT(source, ::testing::Not(::testing::ContainsRegex(R"((  step\(\);.*){3})")));
}

TEST(ModelCode, DependsOnSizesAlone) {
  const auto source = [](const std::string& setting) {
    const Study study = read_study(SPIKEVOTE_TEST_DATA "/../../experiments/gallery/distal.model",
                                   {.overrides = {setting}});
    return module_for(study, small_gpu)[Purpose::learn].whole_source();
  };
  EXPECT_EQ(source("task.window=3"), source("trial.dt_ms=0.5"));
  EXPECT_NE(source("task.window=3"), source("cortex.cells=500"));
}

class ModelBitsOnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const gpu::Devices devices = gpu::find_devices(); devices.usable.empty())
      GTEST_SKIP() << "no GPU: " << devices.why_none;
  }
};

TEST_F(ModelBitsOnGpu, OfKnownModels) {
  expect_pinned([] { return make_gpu_engine({}); });
}

TEST_F(ModelBitsOnGpu, WithAMultiprocessorForEachNetwork) {
  expect_pinned([] { return make_gpu_engine({.networks = 2}); });
}

class ModelTeamsOnGpu : public ModelBitsOnGpu, public ::testing::WithParamInterface<int> {};

TEST_P(ModelTeamsOnGpu, GiveTheKnownBits) {
  expect_pinned([] { return make_gpu_engine({.team = GetParam()}); },
                {"distal", "xor", "synapses", "expressions", "protocol"});
}

TEST_P(ModelTeamsOnGpu, AgreeWithTheInterpreterOnRunsInBranches) {
  EXPECT_EQ(fingerprint(*make_gpu_engine({.team = GetParam()}), branching_study(), 40),
            fingerprint(*language::make_interpreter_engine(1), branching_study(), 40));
}

/// The network is as large as a block's registers and shared memory can hold, and has delays.
TEST_P(ModelTeamsOnGpu, AgreeWithTheCpuOnALargeNetwork) {
  std::string text = read_file(SPIKEVOTE_TEST_DATA "/../../bench/rules.model", 10'000);
  text.replace(text.find("run 1 s"), 7, "run 30 ms");
  const Study study = parse_study("model = 'm.model'", {.files = {{"m.model", text}}});
  EXPECT_EQ(fingerprint(*make_gpu_engine({.team = GetParam()}), study, 1),
            fingerprint(*make_cpu_engine({.threads = 2, .team = 2}, instruction_sets().front()),
                        study, 1));
}

/// The rare chance comes true only where a word's first 24 bits leave it open.
TEST_P(ModelTeamsOnGpu, AgreeWithTheCpuOnFixedChancesAndTheirCounts) {
  const std::string text = R"(
population cells:
  parameter cells = 20000
  parameter never = 0
  parameter rare = 5e-8
  parameter often = 0.3
  parameter always = 1
  state nevers = 0
  state rares = 0
  trial state oftens = 0
  trial state alwayses = 0
step 1 ms:
  cells:
    if chance(never):
      nevers += 1
    if chance(rare):
      rares += 1
    if chance(often):
      oftens += 0.1 * i
    if chance(always):
      alwayses += 1
trial:
  run 1001 ms
  run 4002 ms
  assert sum(nevers for cells) == 0 and min(alwayses for cells) == 5003
  measure all = sum(rares for cells)
)";
  const Study study = parse_study("model = 'm.model'", {.files = {{"m.model", text}}});
  const std::string expected =
      fingerprint(*make_cpu_engine({.threads = 1}, instruction_sets().front()), study, 1);
  EXPECT_EQ(fingerprint(*make_gpu_engine({.team = GetParam()}), study, 1), expected);
}

// A lane, a block, a cluster where the card has them, and a cooperative grid.
INSTANTIATE_TEST_SUITE_P(Each, ModelTeamsOnGpu, ::testing::Values(Demand::one_lane, 1, 4, 19));

/// The dividends have every size, and some quotients leave the floats at either end.
TEST_F(ModelBitsOnGpu, OfDivisionsByLiterals) {
  const std::string text = R"(
population cells:
  parameter cells = 100000
  constant x = (1 + uniform()) * 2**(i % 254 - 126) * (1 if chance(0.5) else -1)
  state near = 0
  state small = 0
  state large = 0
  state beyond = 0
step 1 ms:
  cells:
    near = x / 1.3
    small = x / -200
    large = clip(x / 0.007, -3e38, 3e38)
    beyond = clip(x * x * x / 3, -3e38, 3e38)
trial:
  run 1 ms
  measure any = cells.near[126]
)";
  const Study study = parse_study("model = 'm.model'", {.files = {{"m.model", text}}});
  const std::string expected = fingerprint(*language::make_interpreter_engine(1), study);
  ASSERT_FALSE(has_non_finite_variable(expected));
  EXPECT_EQ(fingerprint(*make_gpu_engine({}), study), expected);
}

TEST_F(ModelBitsOnGpu, WithLittleSharedMemory) {
  expect_pinned([] { return make_gpu_engine({.shared_memory_cap = 4096}); });
}

TEST_F(ModelBitsOnGpu, WhereATrialTouchesFewRows) {
  expect_episodic_rules_agree([] { return make_gpu_engine({}); });
}

TEST_F(ModelBitsOnGpu, OfRandomModels) {
  expect_random_models_agree(10'000, 36, [](unsigned seed) {
    return make_gpu_engine({.shared_memory_cap = seed % 11 == 0 ? 4096U : 0,
                            .networks = seed % 4 == 0 ? 2 : SIZE_MAX,
                            .team = team_for(seed, 4, 19)},
                           options_for(seed));
  });
}

}  // namespace
}  // namespace spikevote::compile
