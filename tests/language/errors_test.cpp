#include <fmt/format.h>
#include <gmock/gmock.h>

#include <ctime>

#include "study/read.hpp"
#include "support/error.hpp"

namespace spikevote::language {
namespace {

using ::testing::HasSubstr;

constexpr const char* groups = R"(shared task:
    parameter gain = 2
    state reward = 0
population cell:
    parameter cells = 3
    parameter tau = 10 ms
    constant k = i
    state u = 0 mV
    trial state spike = 0
population other like cell
synapses feed from other to cell:
    state w = 0 mV
)";

std::string with_step(const std::string& lines) {
  return fmt::format("{}step 1 ms:\n{}\ntrial:\n    run 5 ms\n", groups, lines);
}
std::string in_cell(const std::string& line) { return with_step("    cell:\n        " + line); }
std::string in_trial(const std::string& lines) {
  return fmt::format("{}step 1 ms:\ntrial:\n    {}\n", groups, lines);
}
std::string declaring(const std::string& lines) {
  return fmt::format("{}{}\nstep 1 ms:\ntrial:\n", groups, lines);
}

/// CPU time stands in for the promised second, since the tests share their cores.
std::string refusal(const std::string& model, const std::string& study = "") {
  const std::clock_t start = std::clock();
  try {
    parse_study("model = 'm.model'\n" + study, {.files = {{"m.model", model}}});
  } catch (const InputError& error) {
#ifndef __SANITIZE_ADDRESS__
    EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC);
#endif
    return error.what();
  }
  return fmt::format("accepted in {} s", (std::clock() - start) / CLOCKS_PER_SEC);
}

std::string times(int count, const std::string& form) {
  std::string all;
  for (int k = 0; k < count; ++k) all += fmt::format(fmt::runtime(form), k, k + 1);
  return all;
}

void expect_refusals(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [model, message] : cases) {
    const std::string found = refusal(model);
    EXPECT_THAT(found, HasSubstr(message));
    EXPECT_THAT(found, HasSubstr("m.model:"));
  }
}

TEST(ModelErrors, ShowThePlace) {
  EXPECT_EQ(refusal(in_cell("u += u + tau")),
            "m.model:15:16: can't add mV and ms\n        u += u + tau\n               ^");
}

TEST(ModelErrors, KnowTheHabitsOfPythonAndBrian) {
  expect_refusals({
      {in_cell("u = u^2"), "write ** for a power"},
      {in_cell("u = 10*mV"), "with no star, as in 10 mV"},
      {in_cell("u = 10mV"), "put a space before the unit"},
      {in_cell("u = 10 mv"), R"(Did you mean "mV"?)"},
      {in_cell("du/dt = -u / tau"), "write u' = ..."},
      {in_cell("u' = -u / tau : volt"), "takes its unit from its first value"},
      {in_cell("if spike\n            u = 0"), "needs a colon"},
      {in_cell("if spike = 1:\n            u = 0"), "To compare, write =="},
      {in_cell("spike = True"), "Write 1 for true"},
      {in_cell("spike = rand()"), "Write uniform()"},
      {in_cell("spike = np.exp(1)"), "write exp(...)"},
      {in_cell("spike = k && k"), "write \"and\""},
      {in_cell("spike = 0,5"), "decimal point"},
      {in_cell("spike = (1"), "never closed"},
      {in_cell("spike[0] = 1"), "if i == ...:"},
      {in_cell("for x in cell:"), "all its members by itself"},
      {with_step("    cell\n        u = 0"), "needs a colon"},
      {with_step("    feed:\n        w = u_pre"), "Write pre.u"},
      {with_step("    u = 0"), "only in a block"},
      {declaring("shared s:\n    parameter x = 10*ms"), "without a star"},
      {declaring("shared s:\n    x = 1"), "starts with parameter"},
      {declaring("def f(x):"), "function twice"},
  });
}

TEST(ModelErrors, CheckNamesAndPlaces) {
  expect_refusals({
      {in_cell("u = spkie"), R"(Did you mean "spike"?)"},
      {in_cell("spike = reward"), "Did you mean task.reward?"},
      {in_cell("spike = other.spike"), "Reduce it"},
      {in_cell("k = 1"), "can't be changed"},
      {in_cell("task.reward = 1"), "only its own group"},
      {in_cell("let k = 1"), "would hide"},
      {in_cell("let x = 1\n        spike = sum(x for other)"), "only a shared block's lets"},
      {with_step("    task:\n        let k = 1\n        reward = sum(k for cell)"),
       "both a let and a name"},
      {with_step("    other:\n        u = sum(w for feed)"), "for outgoing feed"},
      {with_step("    feed:\n        w = sum(w for feed)"), "can't reduce synapses"},
      {with_step("    cel:\n        u = 0"), R"(Did you mean "cell"?)"},
      {with_step("    run 1 ms"), "only in the trial"},
      {in_trial("cell:\n        u' = 0"), "only in the step"},
      {in_trial("run 1 ms until every(1 ms)"), "only in the step"},
      {in_trial("if learning:\n        measure x = 1"), "can't stand under"},
      {declaring("shared plot"), "can't be called"},
      {declaring("shared s:\n    state t = 0"), "has a meaning in every model"},
      {declaring("shared s:\n    state run = 0"), "word of the grammar"},
      {declaring("shared s:\n    state x = y\n    state y = 0"), "declared above it"},
      {declaring("shared s:\n    constant x = task.reward"), "a constant can't read a variable"},
      {declaring("    where pre.spike"), "decided once"},

      {declaring("population p"), "needs its size"},
      {declaring("function f(x) = g(x)\nfunction g(x) = f(x)"), "can't be recursive"},
      {declaring("function f(x) = x * uniform()"), "isn't random"},
      {declaring("shared s:\n    table x = \"nowhere.csv\""), "can't read nowhere.csv"},
      {"step 1 ms:\n", "needs \"trial:\""},
  });
}

TEST(ModelErrors, CheckTimesAndChances) {
  expect_refusals({
      {in_cell("spike = other.spike[t / 2 ms]"), "Write t // D"},
      {in_cell("spike = other.spike[t * 1 kHz]"), "Write t // D"},
      {in_cell("spike = other.spike[t % tau / 2 ms]"), "Write t // D"},
      {in_cell("let x = k + t / dt / 2\n        spike = other.spike[x]"), "Write t // D"},
      {in_cell("spike = chance(2 kHz * dt)"), "poisson"},
      {in_cell("spike = chance(-task.gain)"), "from 0 to 1"},
      {in_cell("spike = poisson(-task.gain)"), "can't be under 0"},
      {declaring("    integrator heun"), "euler, exponential_euler, rk4"},
      {declaring("    precise constant x = 0"), R"("state" after "precise")"},
      {in_cell("abandon if spike"), "can't stand in a block"},
      {with_step("    abandon if t > 0"), "only in the trial"},
  });
  for (const std::string& model :
       {in_cell("spike = other.spike[t // 2 ms] + other.spike[(t - tau) / dt] + "
                "other.spike[round(t / tau)]"),
        in_cell("spike = chance(task.gain) if task.gain < 1 else poisson(task.gain)"),
        in_cell("if task.gain < 1:\n            spike = chance(task.gain)"),
        in_cell("spike = chance(k)")})
    EXPECT_THAT(refusal(model), ::testing::StartsWith("accepted"));
}

TEST(ModelErrors, NewWordsStayLegalAsNames) {
  EXPECT_THAT(refusal(R"(function poisson(x) = 2 * x
shared assert:
    parameter integrator = 1
    state precise = 0
    state abandon = 0
    state assert = 0
step 1 ms:
    assert:
        assert += poisson(integrator)
        abandon = precise
trial:
    run 1 ms
)"),
              ::testing::StartsWith("accepted"));
}

TEST(ModelErrors, CheckUnits) {
  expect_refusals({
      {in_cell("spike = u > 1"), "Give the number its unit"},
      {in_cell("spike = u"), "unit of its first value"},
      {in_cell("spike = exp(u)"), "must be a plain number"},
      {in_cell("u = u**k"), "written as a number"},
      {in_cell("u' = -u"), "Divide it by a time constant"},
      {in_trial("run 5"), "must be a time"},
      {in_trial("measure x = t"), "add \"in ms\""},
      {in_trial("measure x = t in mV"), "can't give ms in mV"},
      {in_cell("u = f(u)") + "function f(x) = x + 1", "in this call"},
  });
}

TEST(ModelErrors, EachLimitIsRefusedQuickly) {
  expect_refusals({
      {std::string(1'000'001, '#'), "1 MB"},
      {in_cell("spike = " + std::string(65, '(') + "1" + std::string(65, ')')), "64 levels"},
      {in_cell("spike = " + std::string(400'000, '(') + "1" + std::string(400'000, ')')),
       "64 levels"},
      {in_cell("spike = " + std::string(900'000, '-') + "1"), "64 levels"},
      {in_cell("spike = " + times(100'000, "2**") + "1"), "64 levels"},
      {in_cell(times(100'000, "if k:") + "u = 0"), "64 levels"},
      {in_cell("spike = " + times(400'000, "k+") + "1"), "100000 terms"},
      {in_cell("spike = f40(k)") + "function f0(x) = x\n" +
           times(40, "function f{1}(x) = f{0}(x) + f{0}(x + 1)\n"),
       "100000 terms"},
      {declaring(times(20'000, "function f{0}(x) = f{1}(x)\n") + "function f20000(x) = x"),
       "64 levels"},
      {declaring(times(253, "shared s{0}\n")), "256 groups"},
      {declaring("population p:\n    parameter cells = 1048577"), "1048576"},
      {declaring("    delay 10001 ms"), "10000 steps"},
      {declaring("    delay -0.1 ms"), "negative"},
      {in_trial("run 10001 s"), "10 million"},
      {in_trial("repeat 4000:\n        run 4 s"), "10 million"},
      {in_trial("run -1 ms"), "negative"},
  });
}

TEST(ModelErrors, LargeModelsWithinTheLimitsAreAccepted) {
  for (const std::string& model :
       {in_cell("spike = " + std::string(64, '(') + "1" + std::string(64, ')')),
        in_cell("spike = " + times(90'000, "k+") + "1"),
        in_cell("if k: u = 0\n" + times(5000, "        elif k == {0}: u = 0\n")),
        with_step("    if t: task: reward = 0\n" +
                  times(5000, "    elif task.reward == {0}: task: reward = 0\n")),
        declaring(times(252, "shared s{0}\n"))})
    EXPECT_THAT(refusal(model), ::testing::StartsWith("accepted"));
}

TEST(ModelErrors, AStudyNamesWhatItCannotDo) {
  const std::string model = declaring("    where task.gain > pre.k");
  for (const auto& [study, message] : std::vector<std::pair<std::string, std::string>>{
           {"neuron.tau_ms = 1", R"(study:2: "neuron.tau_ms" is a key of the built-in model only)"},
           {"record.weights = 'final'", "built-in model only"},
           {"cell.tua = 1", R"(Did you mean "cell.tau"?)"},
           {"cell.cells = 0", "at least 1"},
           {"sweep.model = ['a.model']", "can't be swept"},
           {"[[phase]]\nblocks = 1\n[[phase]]\nblocks = 1\ntask.gain = 1",
            "study:6: a phase can't change"}})
    EXPECT_THAT(refusal(model, study), HasSubstr(message));
  EXPECT_THAT(refusal(in_trial("run cell.tau"), "cell.tau = -1"),
              HasSubstr("study:2: with cell.tau = -1:\nm.model:15:5"));
}

}  // namespace
}  // namespace spikevote::language
