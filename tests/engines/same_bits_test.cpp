// Every exact engine must give the checksums in tests/data/checksums.txt, so a machine without a
// GPU pins what the GPU gives. Changing them needs a new numerics_version. The test prints the new
// file.

#include <fmt/format.h>
#include <hwy/targets.h>

#include "support/files.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/engines.hpp"

namespace spikevote::testing {
namespace {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Learns across the 2^32nd trial, then tests with everything logged. Returns a line for each case.
std::string checksums_of_batch(TrialEngine& engine, const std::map<std::string, Parameters>& cases,
                               int copies = 1) {
  std::vector<Model> models;
  std::vector<const Parameters*> parameters;
  for (int copy = 0; copy < copies; ++copy) {
    for (const auto& [name, own] : cases) {
      models.emplace_back(own, 3 + copy);
      parameters.push_back(&own);
    }
  }
  const auto batch = engine.load(models, std::vector<NetworkState>(models.size()));
  std::vector<std::string> logs(models.size());
  std::vector<std::vector<double>> moments(models.size());
  const auto advance = [&](TrialId first, int trials, LogOptions logged) {
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < models.size(); ++i) {
      Job& job = jobs.emplace_back(
          i, *parameters[i],
          TrialSeries(models[i], first, trials, i < cases.size() ? logged : LogOptions()));
      if (job.series.logged.moments)
        job.moments = moments[i] = std::vector<double>(2 * models[i].synapses());
    }
    batch->advance(jobs);
    for (const Job& job : jobs)
      logs[job.network] += bytes_of(job.log) + std::to_string(job.clamped);
  };
  advance({false, (std::uint64_t{1} << 32U) - 3}, 6, {.results = true, .counts = true});
  advance({true, (std::uint64_t{1} << 32U) - 1}, 3, {.results = true, .counts = true});
  advance({true, 0}, 2, everything);
  advance({true, 2}, 2, {.results = true, .moments = true});

  std::string lines;
  std::size_t i = 0;
  for (const auto& [name, own] : cases) {
    lines += fmt::format(
        "{} spikes {} weights {}\n", name, digest(logs[i]).substr(0, 16),
        digest(bytes_of(batch->state(i).weights_mv) + bytes_of(moments[i])).substr(0, 16));
    ++i;
  }
  return lines;
}

std::string checksums_alone(TrialEngine& engine) {
  std::string lines;
  for (const auto& one : all_cases()) lines += checksums_of_batch(engine, {one});
  return lines;
}

void expect_pinned(const std::string& lines) {
  const std::string found = fmt::format("numerics {}\n{}", numerics_version, lines);
  EXPECT_TRUE(found == read_file(SPIKEVOTE_TEST_DATA "/checksums.txt", 1'000'000))
      << "The checksums are now:\n"
      << found;
}

TEST(SameBits, OnEverySimdTarget) {
  const auto targets = hwy::SupportedAndGeneratedTargets();
  ASSERT_FALSE(targets.empty());
  for (const auto target : targets) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    const auto engine = cpu::make_engine();
    EXPECT_TRUE(engine->description().starts_with(hwy::TargetName(target)))
        << engine->description();
    expect_pinned(checksums_of_batch(*engine, all_cases()));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(SameBits, AloneAndInABatchAtAnyThreadCount) {
  for (const int threads : {1, 2, 5}) {
    expect_pinned(checksums_alone(*cpu::make_engine(threads)));
    expect_pinned(checksums_of_batch(*cpu::make_engine(threads), all_cases(), 2));
  }
}

using SameBitsOnGpu = OnEngine;

TEST_P(SameBitsOnGpu, Alone) { expect_pinned(checksums_alone(engine())); }

TEST_P(SameBitsOnGpu, InABatchOfManyShapes) {
  expect_pinned(checksums_of_batch(engine(), all_cases()));
}

// This is the test to run under racecheck, which is misled by a barrier for half of a block.
TEST_P(SameBitsOnGpu, WithoutLateralConnections) {
  auto cases = all_cases();
  for (auto& [name, parameters] : cases) parameters.set("lateral.strength", 0.0);
  EXPECT_EQ(checksums_of_batch(engine(), cases), checksums_of_batch(*cpu::make_engine(), cases));
}

TEST_P(SameBitsOnGpu, InAFullBatch) {
  expect_pinned(checksums_of_batch(engine(), all_cases(), 40));
}

TEST_P(SameBitsOnGpu, WithLittleSharedMemory) {
  for (const std::size_t kilobytes : {100, 64, 4}) {
    SCOPED_TRACE(kilobytes);
    expect_pinned(checksums_of_batch(*gpu::make_engine({.shared_memory_cap = 1024 * kilobytes}),
                                     all_cases()));
  }
}

TEST_P(SameBitsOnGpu, AtTheLargestSizes) {
  const std::map<std::string, Parameters> cases{
      {"cells", parameters_with(sizes(3, most_cells, 11))},
      {"inputs", parameters_with(sizes(most_cells, 3, 11))},
      {"steps", parameters_with(sizes(3, 3, most_steps))},
      {"synapses", parameters_with(sizes(most_cells, 2048, 2))}};
  EXPECT_EQ(checksums_of_batch(engine(), cases), checksums_of_batch(*cpu::make_engine(), cases));
}

INSTANTIATE_TEST_SUITE_P(, SameBitsOnGpu, ::testing::Values("cuda"), engine_name);

}  // namespace
}  // namespace spikevote::testing
