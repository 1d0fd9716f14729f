#include "run/simulate.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>

#include "run/protocol.hpp"
#include "run/trial_timer.hpp"
#include "store/pages.hpp"

namespace spikevote {
namespace {

/// Learns how much work for each network an engine does in about half a second. That is long enough
/// to hide the cost of a call, and short enough to stop or save on time.
class Pace {
 public:
  [[nodiscard]] double work() const { return work_; }

  void update(double work_done, double seconds) {
    const double fitting = work_done * 0.5 / seconds;
    // A call that was quick only for lack of trials is no reason to ask for less.
    work_ = seconds > 0.5 ? fitting : std::max(work_, std::min(fitting, 256 * work_done));
  }

 private:
  double work_ = 0;
};

/// Feeds one engine, on one thread.
class Worker {
 public:
  Worker(const Study& study, PendingNetworks& pending, Store& store, Engine& engine,
         const std::atomic<bool>& stop)
      : study_(study),
        pending_(pending),
        store_(store),
        engine_(engine),
        stop_(stop),
        keeps_state_(store.on_disk() ? keeps_final_state(study) : study.survey.records_state),
        end_(study.end()),
        checkpoint_s_(study.settings.real("store.checkpoint_s")) {}

  void run(std::size_t workers) {
    while (!stop_) {
      taken_ = pending_.take(engine_, workers);
      if (taken_.ids.empty()) break;
      run_batch();
      if (since_commit_.seconds() > checkpoint_s_ / 10) commit_finished();
    }
    commit_finished();
  }

 private:
  void run_batch() {
    for (std::size_t i = 0; i < taken_.ids.size(); ++i) {
      taken_.networks[i].history.backend = engine_.backend();
      // Pages go with the finished networks, which are committed before any checkpoint is.
      taken_.networks[i].take_pages = [this, i](const std::string& name, Array& series, bool all) {
        write_pages(finished_part(), taken_.ids[i], name, series, all);
      };
    }
    batch_ = engine_.load(taken_.networks);
    cohorts_.clear();
    for (std::size_t first = 0; first < taken_.ids.size(); first += batch_->cohort_size(first))
      cohorts_.push_back(first);
    paces_ = {};
    Stopwatch since_checkpoint;
    while (advance()) {
      if (!stop_ && (since_checkpoint.seconds() < checkpoint_s_ || !is_under_way())) continue;
      checkpoint();
      since_checkpoint = {};
      if (stop_) break;
    }
    batch_.reset();
  }

  /// Gives every unfinished network some trials. Returns whether any is still unfinished.
  bool advance() {
    std::vector<Order> orders;
    for (const std::size_t i : cohorts_) {
      if (finished(i)) continue;
      const std::int64_t left = trials_left(taken_.networks[i]);
      const double affordable = std::max(paces_.at(kind_of(i)).work() / trial_work(i), 1.0);
      orders.push_back(
          {i, left, static_cast<std::int64_t>(std::min(affordable, static_cast<double>(left)))});
    }
    const Stopwatch call;
    try {
      batch_->advance(orders);
    } catch (const NetworkError& error) {
      throw std::runtime_error(study_.in_network(taken_.points[error.network],
                                                 taken_.ids[error.network].run, error.what()));
    }
    const double seconds = call.seconds();

    double trials = 0;
    double work = 0;
    std::array<double, 2> longest{};
    bool unfinished = false;
    for (const Order& order : orders) {
      const std::size_t i = order.network;
      if (taken_.networks[i].history.position.step != Position::Step::tracing) {
        const double own_work = static_cast<double>(order.trials) * trial_work(i);
        longest.at(kind_of(i)) = std::max(longest.at(kind_of(i)), own_work);
        const auto size = static_cast<double>(batch_->cohort_size(i));
        trials += size * static_cast<double>(order.trials);
        work += size * own_work;
      }
      move_past(taken_.networks[i], order);
      if (finished(i)) {
        save_cohort(i, finished_part(), keeps_state_);
      } else {
        unfinished = true;
      }
    }
    for (std::size_t kind = 0; kind < 2; ++kind) {
      if (longest.at(kind) > 0) paces_.at(kind).update(longest.at(kind), seconds);
    }
    pending_.count_done(trials, work);
    return unfinished;
  }

  /// Whether any network has trials both behind and before it. If not, a checkpoint would spare no
  /// work, and it can take longer than the trials do.
  [[nodiscard]] bool is_under_way() const {
    return std::ranges::any_of(cohorts_, [&](std::size_t i) {
      const Point& point = *taken_.networks[i].point;
      const double done = point.effort_before(position(i)).first;
      return done > 0 && done < point.effort_before(end_).first;
    });
  }

  [[nodiscard]] Position position(std::size_t network) const {
    return taken_.networks[network].history.position;
  }
  [[nodiscard]] bool finished(std::size_t network) const { return position(network) >= end_; }
  [[nodiscard]] std::size_t kind_of(std::size_t network) const {
    return position(network).step == Position::Step::learning ? 1 : 0;
  }
  [[nodiscard]] double trial_work(std::size_t network) const {
    return taken_.networks[network].point->outline_at(position(network).block).trial_work;
  }

  PartWriter& finished_part() {
    if (!finished_) finished_ = store_.new_part();
    return *finished_;
  }

  void save_cohort(std::size_t first, PartWriter& part, bool with_state) {
    batch_->settle(first);
    for (std::size_t k = first, end = first + batch_->cohort_size(first); k < end; ++k)
      save(k, part, with_state);
  }

  void save(std::size_t network, PartWriter& part, bool with_state) {
    History& history = taken_.networks[network].history;
    if (with_state) history.state = batch_->state(network);
    part.add(taken_.ids[network], history, finished(network));
    history.state = {};
  }

  void checkpoint() {
    commit_finished();
    if (!store_.on_disk()) return;
    const auto part = store_.new_part();
    for (const std::size_t i : cohorts_) {
      if (!finished(i)) save_cohort(i, *part, true);
    }
    store_.commit(*part);
  }

  void commit_finished() {
    if (const auto part = std::move(finished_); part && !part->index().empty())
      store_.commit(*part);
    since_commit_ = {};
  }

  const Study& study_;
  PendingNetworks& pending_;
  Store& store_;
  Engine& engine_;
  const std::atomic<bool>& stop_;
  bool keeps_state_;
  Position end_;
  double checkpoint_s_;

  PendingNetworks::Taken taken_;
  std::unique_ptr<Batch> batch_;
  std::vector<std::size_t> cohorts_;  ///< Their first networks.
  std::array<Pace, 2> paces_;         ///< For tests, which can run side by side, and for learning.
  std::unique_ptr<PartWriter> finished_;
  Stopwatch since_commit_;
};

}  // namespace

bool keeps_final_state(const Study& study) {
  const double bytes = study.survey.state_bytes * study.settings.runs();
  return study.survey.records_state || bytes <= 1e6 * study.settings.real("store.state_limit_mb");
}

Progress simulate(const Study& study, PendingNetworks& pending, Store& store,
                  const Hardware& hardware, const Observer& observer) {
  observer.simulating(true);
  const Stopwatch clock;
  const auto progress = [&] {
    Progress now = pending.progress();
    now.seconds = clock.seconds();
    return now;
  };
  std::atomic<bool> stop = false;
  const auto stop_all_on_failure = [&](auto action) {
    try {
      action();
    } catch (...) {
      stop = true;
      throw;
    }
  };

  std::vector<std::future<void>> workers;
  stop_all_on_failure([&] {
    for (const auto& owner : hardware.engines()) {
      workers.push_back(
          std::async(std::launch::async, stop_all_on_failure, [&, engine = owner.get()] {
            Worker(study, pending, store, *engine, stop).run(hardware.engines().size());
          }));
    }
    for (auto& worker : workers) {
      while (worker.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
        if (!stop && !observer.progress(progress())) stop = true;
      }
      worker.get();
    }
  });
  const Progress end = progress();
  if (stop || !observer.progress(end)) throw Interrupted();
  observer.simulating(false);
  return end;
}

}  // namespace spikevote
