#include "language/check/mistakes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace spikevote::language {

int Usage::declare(Item item) {
  items_.push_back(std::move(item));
  return static_cast<int>(items_.size()) - 1;
}

void Usage::read(int item) {
  if (item == none || item == place.setting) return;
  items_[item].is_read = true;
  if (!place.is_measure || !items_[item].is_of_synapses) items_[item].lost_at.reset();
}

void Usage::set(int item, Offset at, bool in_step) {
  Item& own = items_[item];
  own.is_set = true;
  keeps_anything_ |= own.kind == Kind::state && (own.is_of_synapses || place.is_learning);
  if (!place.is_learning) return;
  if (!own.learns_at) own.learns_at = at;
  if (own.kind != Kind::trial_state || in_step) return;
  own.lost_at = at;
  lost_.insert(item);
}

void Usage::go_on() {
  for (const int item : std::exchange(lost_, {})) items_[item].lost_at.reset();
}

/// A trace in a trial state is usual. It is suspect only if no state learns from it.
std::optional<Offset> Usage::forgotten_at(const Item& item) const {
  if (item.kind != Kind::trial_state || item.lost_at) return item.lost_at;
  return item.is_of_synapses && !keeps_anything_ ? item.learns_at : std::nullopt;
}

std::string Usage::warning_for_let(const Item& let, bool is_read) const {
  for (const Item& other : items_) {
    if (other.kind != Kind::state && other.kind != Kind::trial_state) continue;
    const bool is_near = other.group == let.group
                             ? !suggestion(let.name.text, {std::string(other.name.text)}).empty()
                             : other.name.text == let.name.text;
    if (is_near && (other.is_set ? !is_read && other.group == let.group
                                 : other.starts_from_a_literal && other.is_read))
      return fmt::format(
          R"(this let only names a value, and leaves {0} as it was. To set that, write "{1} = ..." in its group's block)",
          other.full_name, other.name.text);
  }
  return is_read
             ? ""
             : fmt::format(R"(nothing reads the let "{}". Use it, or delete it)", let.name.text);
}

namespace {

std::string warning_for_unread(std::string_view name, bool is_parameter) {
  if (is_parameter)
    return fmt::format(R"(nothing reads the parameter "{}". Use it, or delete it)", name);
  if (name == "spike") return "";
  return fmt::format(R"("{}" is neither read nor recorded. Measure it, record it, or delete it)",
                     name);
}

}  // namespace

/// The copies of one declaration are judged together, so it is enough that one of them is used.
std::vector<Remark> Usage::remarks(const Source& source) const {
  using Mistake = Remark::Mistake;
  std::map<Offset, std::vector<const Item*>> copies;
  for (const Item& item : items_) {
    if (!source.file_at(item.name.at).is_library)
      copies[position_of(item.name.at)].push_back(&item);
  }
  std::vector<Remark> all;
  int warnings_left = 50;
  for (const auto& [position, items] : copies) {
    const Item& first = *items.front();
    const bool is_read = std::ranges::any_of(items, &Item::is_read);
    const std::string_view name = first.name.text;
    std::vector<std::string> names;
    for (const Item* item : items) names.push_back(item->full_name);
    const auto remark = [&, own = position](Mistake mistake, Offset at,
                                            const std::string& warning) {
      const bool warns = !warning.empty() && warnings_left-- > 0;
      all.push_back({own, mistake, warns ? source.cite(at, warning) : "",
                     mistake <= Mistake::unread_variable ? names : std::vector<std::string>()});
    };
    std::string unread;
    if (first.kind == Kind::let) {
      unread = warnings_left > 0 && copies.size() < 5000 ? warning_for_let(first, is_read) : "";
    } else if (!is_read) {
      unread = warning_for_unread(name, first.kind == Kind::parameter);
    }
    const bool is_variable = first.kind != Kind::parameter && first.kind != Kind::let;
    remark(is_variable ? Mistake::unread_variable : Mistake::unread_name, first.name.at, unread);
    if (first.kind != Kind::trial_state) continue;
    const bool is_stuck =
        first.starts_from_a_literal && is_read && std::ranges::none_of(items, &Item::is_set);
    remark(
        Mistake::unset_variable, first.name.at,
        is_stuck
            ? fmt::format(
                  R"("{}" is read but never set, so it keeps this value. Set it, or declare it as a parameter)",
                  name)
            : "");
    const auto forgotten = forgotten_at(first);
    remark(
        Mistake::lost_learning, forgotten.value_or(0),
        forgotten
            ? fmt::format(
                  R"("{}" is a trial state, so the next trial resets what is learned here. Declare it as a state)",
                  name)
            : "");
  }
  return all;
}

}  // namespace spikevote::language
