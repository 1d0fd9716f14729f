#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <thread>

#include <list>
#include "compile/engines/compiled_engine.hpp"
#include "compile/engines/engines.hpp"
#include "numerics/flush_subnormals.hpp"
#include "support/portable.hpp"
#include "support/threads.hpp"

namespace spikevote::compile {
namespace {

using generated::Word;

/// What one team does of a task: a network, or a vector of them.
class Piece {
 public:
  Piece(Task& task, int rank, int count) : task_(task), launch_(task.launch) {
    const Plan& plan = *task.routine->plan;
    launch_.first += rank;
    launch_.count = count;
    launch_.steps = 0;
    const std::size_t logged = plan.purpose == Purpose::make
                                   ? 2 * plan.program.groups.size()
                                   : 2 * plan.program.results.size() * launch_.trials;
    if (launch_.log != nullptr) launch_.log += rank * logged;
    launch_.troubles = troubles_.data();
    launch_.trouble_count = &trouble_count_;
    launch_.meetings = &meetings_;
    launch_.relax = [] { std::this_thread::yield(); };
    launch_.window.task = &task;
    launch_.window.deliver = [](void* own, generated::Delivery delivery) {
      const Task& watched = *static_cast<Task*>(own);
      watched.deliver(watched.launch.window.start, delivery);
    };
  }

  void call(int block) {
    const numerics::FlushSubnormals flushing;
    static_cast<const HostLibrary*>(task_.binary)->call(&launch_, block);
  }

  /// Hands its steps and troubles to the task. Lost lanes run again, one at a time.
  void finish(std::mutex& mutex) {
    for (int lane = 0; lane < launch_.count; ++lane) {
      if ((launch_.lost >> lane & 1U) == 0) continue;
      std::unique_lock lock(mutex);
      Piece again(task_, static_cast<int>(launch_.first - task_.launch.first) + lane, 1);
      lock.unlock();
      again.call(0);
      again.finish(mutex);
    }
    const std::scoped_lock lock(mutex);
    task_.launch.steps += launch_.steps;
    for (Word k = 0; k < trouble_count_; ++k)
      task_.launch.troubles[(*task_.launch.trouble_count)++] = troubles_.at(k);
  }

 private:
  alignas(128) Word meetings_ = 0;
  alignas(128) Task& task_;
  generated::Launch launch_;
  std::array<generated::Trouble, 2> troubles_{};
  Word trouble_count_ = 0;
};

class Cpu final : public Machine {
 public:
  explicit Cpu(int count) : threads(count) {}

  /// Huge pages make a large network's scattered synapses quicker to find.
  [[nodiscard]] std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    constexpr std::size_t huge_page = 2 << 20;
    const std::size_t unit = bytes >= huge_page ? huge_page : 128;
    const std::size_t size = round_up(bytes + 1, unit);
    std::shared_ptr<std::byte> memory(static_cast<std::byte*>(std::aligned_alloc(unit, size)),
                                      std::free);
    if (!memory) throw std::bad_alloc();
    if (unit == huge_page) madvise(memory.get(), size, MADV_HUGEPAGE);
    std::memset(memory.get(), 0, size);
    return memory;
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  void run(std::span<Task> tasks) const override {
    std::vector<std::pair<Task*, int>> alone;
    std::vector<std::pair<Task*, int>> together;
    for (Task& task : tasks) {
      for (int rank = 0; rank < task.launch.count; rank += networks_at_once(task))
        (task.routine->plan->team.blocks == 1 ? alone : together).emplace_back(&task, rank);
    }
    std::mutex mutex;
    threads.for_each(alone.size(), [&](std::size_t k) {
      const auto [task, rank] = alone[k];
      std::unique_lock lock(mutex);
      Piece piece(*task, rank, std::min(networks_at_once(*task), task->launch.count - rank));
      lock.unlock();
      piece.call(0);
      piece.finish(mutex);
    });
    for (std::span left(together); !left.empty();)
      left = left.subspan(run_side_by_side(left, mutex));
  }

  Threads threads;

 private:
  static int networks_at_once(const Task& task) {
    const Plan& plan = *task.routine->plan;
    return plan.team.is_lane() ? plan.shape.target.width : 1;
  }

  /// A team's threads wait for each other, so only as many begin as can all run. Returns their
  /// number.
  std::size_t run_side_by_side(std::span<const std::pair<Task*, int>> teams,
                               std::mutex& mutex) const {
    std::list<Piece> pieces;
    std::vector<std::pair<Piece*, int>> seats;
    for (const auto& [task, rank] : teams) {
      const int blocks = task->routine->plan->team.blocks;
      if (std::ssize(seats) + blocks > threads.count()) break;
      Piece& piece = pieces.emplace_back(*task, rank, 1);
      for (int block = 0; block < blocks; ++block) seats.emplace_back(&piece, block);
    }
    threads.for_each(seats.size(), [&](std::size_t k) { seats[k].first->call(seats[k].second); });
    for (Piece& piece : pieces) piece.finish(mutex);
    return pieces.size();
  }
};

class CpuEngine final : public CompiledEngine {
 public:
  CpuEngine(const EngineOptions& hardware, const InstructionSet& set, Options options) {
    auto cpu = std::make_unique<Cpu>(hardware.threads);
    description_ = set.name + ", " + cpu->threads.text();
    target_ = {.width = set.width, .cores = cpu->threads.count()};
    machine = std::move(cpu);
    modules =
        std::make_shared<Modules>(target_, Demand{hardware.networks, hardware.runs, hardware.team},
                                  options, [set](const Routine& routine) {
                                    return host_compiler().compile(routine.whole_source(), set);
                                  });
  }

  [[nodiscard]] std::string backend() const override { return "cpu"; }
  [[nodiscard]] std::string description() const override { return description_; }
  [[nodiscard]] std::vector<std::string> warnings() const override {
    return host_compiler().passed_over;
  }
  [[nodiscard]] std::size_t capacity() const override { return host_memory() / 4 * 3; }

  [[nodiscard]] std::size_t full_batch(const Point& point) const override {
    return std::size_t{4} * target_.cores * (team_of(point).is_lane() ? 16 * target_.width : 1);
  }

 private:
  std::string description_;
  Target target_;
};

}  // namespace

std::unique_ptr<language::ModelEngine> make_cpu_engine(const EngineOptions& hardware,
                                                       const InstructionSet& set, Options options) {
  return std::make_unique<CpuEngine>(hardware, set, options);
}

}  // namespace spikevote::compile
