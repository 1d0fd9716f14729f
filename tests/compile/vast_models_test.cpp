// Networks whose offsets leave 32 bits. The interpreter would take hours over one, so it runs the
// same random model with a sink of three cells, and all that the two share must agree.
// SPIKEVOTE_VAST_MODELS=FIRST,COUNT tries those seeds at full size, where most take 15 to 80 GB.

#include <gmock/gmock.h>

#include <cmath>

#include "compile/engines/engines.hpp"
#include "kernels/devices.hpp"
#include "language/family.hpp"
#include "study/model.hpp"
#include "study/read.hpp"
#include "tests/support/random_model.hpp"

namespace spikevote::compile {
namespace {

constexpr int narrow_sink = 3;
constexpr int vast_sink = 33'000;  ///< With 66,000 inputs each, which is over 2^31 in all.

using Values = std::map<std::string, std::vector<float>>;

/// After a learning trial, a test and another learning trial. Empty if the network doesn't fit.
Values values_of(language::ModelEngine& engine, const testing::RandomModel& model, int sink) {
  const Study study =
      parse_study(fmt::format("model = 'm.model'\ntrial.integrator = '{}'\nsink.cells = {}",
                              model.integrator, sink),
                  {.files = model.files()});
  const auto point = study.point(0);
  if (engine.footprint(*point).network > engine.capacity()) return {};
  const language::ModelPoint& own = language::as_model(*point);
  const auto networks = engine.make(std::array{language::Blueprint{&own, own.settings.data(), 1}});
  for (const unsigned turn : {0, 1, 2}) {
    language::Job job{.setting = own.settings.data(),
                      .learning = turn != 1,
                      .discards = turn == 1,
                      .first_trial = turn,
                      .first_number = turn,
                      .trials = 1};
    networks->run({&job, 1});
  }

  Values values;
  const Program& program = *own.program;
  for (int k = 0; k < std::ssize(program.variables); ++k) {
    const Variable& variable = program.variables[k];
    const std::string& group = program.group_of(k).name;
    if (variable.role != Variable::Role::declared || variable.kind > Variable::Kind::trial_state ||
        group == "vast")
      continue;
    std::vector<float>& some = values[program.name_of(k)] = (*networks)[0].read(k);
    if (group == "sink") some.resize(narrow_sink);
  }
  return values;
}

bool are_finite(const Values& values) {
  return std::ranges::all_of(values, [](const auto& variable) {
    return std::ranges::all_of(variable.second, [](float value) { return std::isfinite(value); });
  });
}

/// make(seed) gives the engine for that model.
void expect_first_cells_agree(
    int sink, unsigned count,
    const std::function<std::unique_ptr<language::ModelEngine>(unsigned)>& make) {
  unsigned first = 0;
  if (const auto seeds = testing::seeds_in("SPIKEVOTE_VAST_MODELS")) {
    std::tie(first, count) = *seeds;
    sink = vast_sink;
  }
  unsigned compared = 0;
  unsigned too_large = 0;
  for (unsigned seed = first; seed < first + count; ++seed) {
    const testing::RandomModel model(seed, testing::RandomModel::Size::vast);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, model.text));
    const Values expected = values_of(*language::make_interpreter_engine(1), model, narrow_sink);
    if (!are_finite(expected)) continue;
    const Values found = values_of(*make(seed), model, sink);
    for (const auto& [name, values] : found) EXPECT_TRUE(values == expected.at(name)) << name;
    ++(found.empty() ? too_large : compared);
  }
  EXPECT_GE(compared, (count - too_large) * 0.6);
  EXPECT_GT(compared, 0U) << "none fits in memory and stays finite";
  fmt::print("{} of {} random models compared\n", compared, count);
}

TEST(VastModels, AgreeWithTheirFirstCellsOnTheCpu) {
  expect_first_cells_agree(40, 2, [](unsigned seed) {
    const int team = seed % 8 == 1 ? 1 : 8;
    return make_cpu_engine({.threads = team, .team = team}, instruction_sets().front());
  });
}

class VastModelsOnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    const gpu::Devices devices = gpu::find_devices();
    if (devices.usable.empty()) GTEST_SKIP() << "no GPU: " << devices.why_none;
    if (devices.usable.front().memory_bytes < 30'000'000'000)
      GTEST_SKIP() << "the GPU has too little memory";
  }
};

TEST_F(VastModelsOnGpu, AgreeWithTheirFirstCells) {
  if (gpu::find_devices().usable.front().memory_bytes < 70'000'000'000)
    GTEST_SKIP() << "the GPU has too little memory";
  expect_first_cells_agree(vast_sink, 3, [](unsigned seed) {
    // A block, a cluster where the card has them, and a cooperative grid.
    return make_gpu_engine({.team = std::array{128, 16, 128, 128, 1, 128, 16}.at(seed % 7)});
  });
}

TEST_F(VastModelsOnGpu, ReachTheirLastCell) {
  const std::string text = R"(
population cells:
  parameter cells = 47000
  trial state input = 0
synapses links from cells to cells:
  state w = pre.i % 7 + post.i % 5
step 1 ms:
  links:
    if pre.i == 46999:
      w += 1
  cells:
    input += sum(w for links if pre.i >= 46998)
trial:
  run 2 ms
  measure last = cells.input[46999]
)";
  const auto point = parse_study("model = 'm.model'", {.files = {{"m.model", text}}}).point(0);
  const language::ModelPoint& own = language::as_model(*point);
  for (const int team : {1, 32}) {
    const auto engine = make_gpu_engine({.team = team});
    language::Job job{.setting = own.settings.data(), .learning = true, .trials = 1};
    engine->make(std::array{language::Blueprint{&own, own.settings.data(), 0}})->run({&job, 1});
    EXPECT_EQ(job.log.at(0), (4 + 6) + (4 + 7));
  }
}

}  // namespace
}  // namespace spikevote::compile
