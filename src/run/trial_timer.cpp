#include "run/trial_timer.hpp"

#include <algorithm>

#include "run/protocol.hpp"

namespace spikevote {

TrialTimer::TrialTimer(Engine& engine, const std::shared_ptr<const Point>& point,
                       std::size_t networks) {
  const auto discard = [](const std::string& /*name*/, Array& series, bool /*all*/) {
    series.values.clear();
  };
  const std::size_t fitting =
      std::max<std::size_t>(engine.capacity() / (1 + engine.footprint(*point).network), 1);
  for (std::uint32_t run = 0; run < std::min(networks, fitting); ++run)
    networks_.push_back({point, run, {}, discard});
  const Stopwatch clock;
  engine.prepare(*point);
  compiling_s = clock.seconds();
  batch_ = engine.load(networks_);
  making_s = clock.seconds() - compiling_s;
  for (std::size_t first = 0; first < networks_.size(); first += batch_->cohort_size(first))
    cohorts_.push_back(first);
}

TrialTimer::Outcome TrialTimer::time(Position::Step kind, std::int64_t trials) {
  for (const std::size_t first : cohorts_) networks_[first].history.position = {0, kind, 0};
  Outcome outcome;
  const Stopwatch clock;
  std::vector<Order> orders;
  for (bool more = true; more;) {
    orders.clear();
    for (const std::size_t k : cohorts_) {
      // With one trial always to come, no block ever ends.
      if (const std::int64_t left = trials - networks_[k].history.position.done; left > 0)
        orders.push_back({k, left + 1, left});
    }
    batch_->advance(orders);
    more = false;
    for (const Order& order : orders) {
      move_past(networks_[order.network], order);
      outcome.trials += static_cast<double>(order.trials * batch_->cohort_size(order.network));
      outcome.steps += static_cast<double>(order.steps);
      more = more || order.trials + 1 < order.left;
    }
  }
  outcome.seconds = clock.seconds();
  return outcome;
}

}  // namespace spikevote
