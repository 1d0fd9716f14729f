#pragma once

// How a team hands the steps of a trial to the host while it runs. Each thread writes its own
// cells' values into a window, so a step needs no barrier for that. A full window goes to the host,
// and the team waits if the host is behind, so nothing is ever dropped.

#include "kernels/model/seat.hpp"

namespace spikevote::numerics {

/// A step's spikes take `SpikeWidth` floats. That, and every offset of cells, is a multiple of 32.
template <int SpikeWidth>
class Watcher {
 public:
  SPIKEVOTE_MATH explicit Watcher(const generated::Window& window)
      : every_(window.every), width_(window.width), until_row_(window.every) {
    empty(window);
  }

  /// The row of values that this step fills, if it fills one.
  [[nodiscard]] SPIKEVOTE_MATH bool has_row() const { return until_row_ == 1; }
  [[nodiscard]] SPIKEVOTE_MATH float* row() const { return values_; }
  [[nodiscard]] SPIKEVOTE_MATH float* spikes() const { return spikes_; }

  /// Keeps the value if the cell is one of those from `First` up to `End`.
  template <int First, int End, class A>
  SPIKEVOTE_MATH void keep(Wide offset, Lanes i, A value) const {
    if (has_row() && !(i < First) && i < End) store(values_ + offset, i + -First, value);
  }

  template <class Team>
  SPIKEVOTE_MATH void end_step(Team& seat, int steps) {
    spikes_ += SpikeWidth;
    --steps_left_;
    if (--until_row_ == 0) {
      until_row_ = every_;
      values_ += width_;
      --rows_left_;
    }
    if (steps_left_ == 0 || rows_left_ == 0) hand_over(seat, steps);
  }

  template <class Team>
  SPIKEVOTE_MATH void hand_over(Team& seat, int steps) {
    const generated::Window& window = seat.launch.window;
    const generated::Delivery delivery{steps, window.steps - steps_left_, window.rows - rows_left_};
#ifdef __CUDACC_RTC__
    volatile int& is_full = window.mailbox->is_full;
    while (seat.leads() && is_full != 0) __nanosleep(500);
    seat.meet();
    auto* on_host = reinterpret_cast<float*>(window.mailbox + 1);
    const Wide values = Wide{SpikeWidth} * window.steps;
    copy(on_host, window.start, Wide{SpikeWidth} * delivery.steps, seat.block(), blocks);
    copy(on_host + values, window.start + values, static_cast<Wide>(width_) * delivery.rows,
         seat.block(), blocks);
    if (seat.leads()) window.mailbox->delivery = delivery;
    __threadfence_system();
    seat.meet();
    if (seat.leads()) {
      __threadfence_system();
      is_full = 1;
    }
#else
    seat.meet();
    if (seat.leads()) window.deliver(window.task, delivery);
    seat.meet();
#endif
    empty(window);
  }

 private:
  SPIKEVOTE_MATH void empty(const generated::Window& window) {
    spikes_ = window.start;
    values_ = window.start + Wide{SpikeWidth} * window.steps;
    steps_left_ = window.steps;
    rows_left_ = window.rows;
  }

  int every_;
  int width_;
  int until_row_;
  float* spikes_ = nullptr;
  float* values_ = nullptr;
  int steps_left_ = 0;
  int rows_left_ = 0;
};

}  // namespace spikevote::numerics
