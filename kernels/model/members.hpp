#pragma once

// What generated code calls on every back end. gpu_lanes.hpp, cpu_lanes.hpp or one_lane.hpp comes
// before it.

#include "kernels/model/launch.hpp"
#include "numerics/indices.hpp"
#include "numerics/philox.hpp"

namespace spikevote::numerics {

// One member, named by an int.

SPIKEVOTE_MATH Word word_of(int i) { return static_cast<Word>(i); }
SPIKEVOTE_MATH int index_of(float whole) { return static_cast<int>(whole); }
SPIKEVOTE_MATH bool below(int i, int end) { return i < end; }
SPIKEVOTE_MATH Real zero_for(int /*i*/) { return Real{}; }
SPIKEVOTE_MATH void set(float& variable, float value) { variable = value; }
template <class T>
SPIKEVOTE_MATH T at(const T* array, int i) {
  return array[i];
}
template <class A>
SPIKEVOTE_MATH void store(Real* array, int i, A value) {
  set(array[i], value);
}
/// An index that can't be negative takes a GPU fewer instructions.
SPIKEVOTE_MATH float at(const float* array, Word i) { return array[i]; }
SPIKEVOTE_MATH void store(float* array, Word i, float value) { array[i] = value; }
/// A shared value that is the same in every lane.
SPIKEVOTE_MATH float only(float value) { return value; }
SPIKEVOTE_MATH int event(const int* list, int k) { return list[generated::first_event + k]; }

template <class M>
SPIKEVOTE_MATH auto number(M truth) {
  return select(truth, 1.0F, 0.0F);
}

template <class V>
SPIKEVOTE_MATH auto is_within(V whole, int size) {
  return both(whole >= 0.0F, whole < static_cast<float>(size));
}

/// The item at a rounded index, or NaN.
template <class V>
SPIKEVOTE_MATH auto element(const Real* array, int size, V index) {
  const V whole = nearest(index);
  const auto inside = is_within(whole, size);
  return select(inside, at(array, index_of(select(inside, whole, 0.0F))), not_a_number());
}

template <class A, class B>
SPIKEVOTE_MATH auto entry(const generated::TableView& table, A row, B column) {
  const auto inside =
      both(is_within(nearest(row), table.rows), is_within(nearest(column), table.columns));
  const auto index = index_of(select(inside, nearest(row), 0.0F)) * table.columns +
                     index_of(select(inside, nearest(column), 0.0F));
  return select(inside, at(table.values, index), not_a_number());
}

template <class A, class B, class C>
SPIKEVOTE_MATH auto entry(const generated::TableView& table, A row, B column, C layer) {
  const auto inside =
      both(both(is_within(nearest(row), table.rows), is_within(nearest(column), table.columns)),
           is_within(nearest(layer), table.depth));
  const auto place = [&](auto index) { return index_of(select(inside, nearest(index), 0.0F)); };
  return select(
      inside,
      at(table.values, (place(row) * table.columns + place(column)) * table.depth + place(layer)),
      not_a_number());
}

template <class S>
SPIKEVOTE_MATH auto busy_step(const generated::TableView& table, S sample, int step) {
  return lane_by_lane([&](float own) { return EventIndex{table.index}.busy_step(own, step); },
                      sample);
}

template <class S, class V>
SPIKEVOTE_MATH auto events(const generated::TableView& table, S sample, S busy, V cell) {
  const EventIndex index{table.index};
  if constexpr (sizeof(S) == sizeof(float)) {
    return index.spikes(sample, busy, cell, least_lane(cell));
  } else {
    return lane_by_lane([&](float own_sample, float own_busy,
                            float own) { return index.spikes(own_sample, own_busy, own, own); },
                        sample, busy, cell);
  }
}

struct Sum {
  SPIKEVOTE_MATH static float identity() { return 0; }
  template <class A, class B>
  SPIKEVOTE_MATH static auto pair(A a, B b) {
    return a + b;
  }
};

struct Min {
  SPIKEVOTE_MATH static float identity() { return infinity(); }
  template <class A, class B>
  SPIKEVOTE_MATH static auto pair(A a, B b) {
    return lesser(a, b);
  }
};

struct Max {
  SPIKEVOTE_MATH static float identity() { return -infinity(); }
  template <class A, class B>
  SPIKEVOTE_MATH static auto pair(A a, B b) {
    return greater(a, b);
  }
};

template <class Fold>
SPIKEVOTE_MATH Real total(const Real* array, int cells) {
  return fold<Fold>(cells, [&](Lanes i) { return at(array, i); });
}

/// The values that a probe takes at one time.
SPIKEVOTE_MATH Wide width_of(const Word* picks) { return picks[picks[0] - 1] - picks[0]; }

SPIKEVOTE_MATH float at(float shared_value, Word /*i*/) { return shared_value; }

template <class Values>
SPIKEVOTE_MATH void pick(const Word* picks, float* line, int which, Values values) {
  for (Word k = picks[which] + thread(); k < picks[which + 1]; k += threads)
    line[k - picks[0]] = at(values, picks[k]);
}

/// Where a variable's members lie in a network's memory. If `marks_stride` isn't 0, only the marked
/// ones exist.
struct Rectangle {
  Wide offset;
  int rows;
  int stride;
  int columns;
  Wide marks = 0;
  int marks_stride = 0;
};

/// For one network of a team of one lane.
SPIKEVOTE_RARE bool has_non_finite_alone(const float* memory, Rectangle all) {
  for (int k = 0; k < all.rows * all.columns; ++k) {
    const bool exists = all.marks_stride == 0 || memory[all.marks + k] != 0;
    if (exists && !(magnitude(memory[all.offset + k]) < infinity())) return true;
  }
  return false;
}

}  // namespace spikevote::numerics
