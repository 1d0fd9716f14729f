#include "run/start.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "store/note.hpp"
#include "support/csv.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace spikevote {

template <class Archive, MaybeConst<Origin> T>
void fields(Archive& archive, T& origin) {
  archive(origin.digest, origin.scope, origin.axes, origin.labels, origin.sizes);
}

namespace {

/// Results are a function of these, so they name the weights too.
std::string digest_of(const Scope& scope) {
  return digest(fmt::format("{} {}", scope.blocks, fmt::join(scope.points, " ")));
}

Origin origin_of(const Study& source) {
  Origin origin{.scope = Scope::of(source)};
  origin.digest = digest_of(origin.scope);
  for (const Axis& axis : source.axes) {
    origin.axes.push_back(axis.name);
    auto& labels = origin.labels.emplace_back();
    for (const Condition& condition : axis.conditions) labels.push_back(to_text(condition.label));
  }
  for (std::size_t point = 0; point < source.points(); ++point)
    origin.sizes.push_back(source.point(point)->state_sizes());
  return origin;
}

/// The same study when it had fewer blocks, if it then had this digest.
std::optional<Origin> before_it_grew(Origin origin, const std::string& digest) {
  const int fewest = std::max(origin.scope.blocks - 1000, 0);
  while (--origin.scope.blocks >= fewest) {
    origin.digest = digest_of(origin.scope);
    if (origin.digest == digest) return origin;
  }
  return std::nullopt;
}

/// The label that a point of the study has on one of the origin's axes.
std::string label_on(const std::string& axis, const std::vector<std::string>& labels,
                     const Study& study, std::size_t point) {
  for (const std::string& stated : study.settings.names("start.point")) {
    const std::size_t equals = stated.find('=', axis.size());
    if (equals != std::string::npos && bare(stated.substr(0, equals)) == axis)
      return stated.substr(equals + 1);
  }
  if (const Axis* own = study.find_axis(axis))
    return to_text(own->conditions[study.indices(point)[own - study.axes.data()]].label);
  if (labels.size() == 1) return labels.front();
  if (study.keys().network.find(axis) != nullptr)
    return to_text(study.phases(point).front().parameters[axis]);
  throw InputError(fmt::format(
      R"(they sweep "{}", so this study needs an axis of that name, or "start.point")", axis));
}

std::size_t matching_point(const Origin& origin, const Study& study, std::size_t point) {
  std::size_t match = 0;
  for (std::size_t a = 0; a < origin.axes.size(); ++a) {
    const auto& labels = origin.labels[a];
    const std::string label = label_on(origin.axes[a], labels, study, point);
    auto found = std::ranges::find(labels, label);
    if (found == labels.end()) found = std::ranges::find(labels, bare(label));
    if (const auto number = as_number(bare(label)); number && found == labels.end())
      found = std::ranges::find(labels, number, as_number);
    if (found == labels.end())
      throw InputError(fmt::format("they have no point with {} = {}", origin.axes[a], label));
    match = match * labels.size() + (found - labels.begin());
  }
  if (const std::string misfit = study.point(point)->misfit(origin.sizes[match]); !misfit.empty())
    throw InputError(fmt::format("their network {}, at {}", misfit, study.describe(point)));
  return match;
}

/// The networks' first values come from the origin, so an axis over them must choose among its
/// points.
void check_axes_have_effect(const Origin& origin, const Study& study) {
  const auto is_chosen = [&](const std::string& name) {
    return std::ranges::count(origin.axes, name) > 0 &&
           std::ranges::none_of(
               study.settings.names("start.point"), [&](const std::string& stated) {
                 return bare(stated.substr(0, stated.find('=', name.size()))) == name;
               });
  };
  const auto point = study.point(0);
  for (const Axis& axis : study.axes) {
    if (axis.conditions.size() < 2 || is_chosen(axis.name)) continue;
    for (const Condition& condition : axis.conditions) {
      for (const Assignment& change : condition.assignments) {
        const std::string key(split_phase(change.key).second);
        if (point->effect_of(key) != Effect::first_values || is_chosen(key)) continue;
        throw InputError(fmt::format(
            "\"{}\" only gives first values, which the start replaces, so sweeping it would give "
            "equal points. Sweep it in the study that this one starts from",
            key));
      }
    }
  }
}

/// The `start.digest` of the study in the folder, if there is one.
std::string stored_digest(const std::filesystem::path& folder) {
  if (folder.empty()) return "";
  try {
    return Folder(folder).study().settings.text("start.digest");
  } catch (const InputError&) {
    return "";  // The folder's own check reports that.
  }
}

}  // namespace

Start::Start(Study& study, const InitialWeights& weights, const std::filesystem::path& folder)
    : runs_(study.settings.runs()) {
  const std::string source = study.settings.text("start.results");
  const std::string stated = study.settings.text("start.digest");
  const std::string stored = source.empty() && stated.empty() ? "" : stored_digest(folder);
  context_ = source.empty()
                 ? "can't start from the initial weights"
                 : fmt::format("{}: \"start.results\": can't start from the results in {}",
                               study.origins["start.results"], source);
  if (!weights.values_mv.empty()) {
    if (!source.empty())
      throw InputError("give either initial weights or \"start.results\", not both");
    take_weights(study, weights);
  }
  try {
    if (weights.values_mv.empty())
      open_source(study, stated.empty() ? stored : stated, Folder(folder));
    if (origin_.scope.runs > 0 && std::cmp_greater(runs_, origin_.scope.runs))
      throw InputError("they have only " + counted(origin_.scope.runs, "run"));
    if (!origin_.scope.points.empty()) {
      if (study.settings.names("start.point").size() > origin_.axes.size())
        throw InputError("\"start.point\" names more axes than they have");
      if (!study.is_stored) check_axes_have_effect(origin_, study);
      for (std::size_t point = matches_.size(); point < study.points(); ++point)
        matches_.push_back(matching_point(origin_, study, point));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", context_, error.what()));
  }
  // What is stored can be read and go on without its start.
  if (!stated.empty() && stated == stored && origin_.digest != stated &&
      weights.values_mv.empty()) {
    origin_ = {stated};
    matches_.clear();
  }
  if (!stated.empty() && stated != origin_.digest) {
    throw InputError(
        study.origins["start.digest"] +
        ": \"start.digest\" shows that this study started from other weights than it is now given");
  }
  begun_ = origin_.digest == stored;
  study.settings.set("start.digest", origin_.digest);
}

void Start::take_weights(const Study& study, const InitialWeights& weights) {
  const auto& [action_cells, input_cells, values] = weights;
  const std::size_t size = action_cells * input_cells;
  const std::size_t matrices = size == 0 ? 0 : values.size() / size;
  if (matrices * size != values.size() ||
      (matrices != 1 && matrices != runs_ && matrices != study.networks())) {
    throw InputError(
        "give one matrix of initial weights, or one for each run, or one for each network");
  }
  const bool by_point = matrices > runs_;
  const std::size_t runs = std::min<std::size_t>(matrices, runs_);
  origin_ = by_point ? origin_of(study)
                     : Origin{.scope = {.points = {""}}, .sizes = {study.point(0)->state_sizes()}};
  origin_.digest =
      digest({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  origin_.scope.runs = matrices == 1 ? 0 : static_cast<int>(runs);
  origin_.scope.blocks = 0;

  Store& store = *stores_.emplace_back(std::make_unique<Store>());
  const auto part = store.new_part();
  for (std::size_t index = 0; index < study.points(); ++index) {
    const auto point = study.point(index);
    const std::size_t match = matches_.emplace_back(by_point ? index : 0);
    origin_.scope.points[match] = std::to_string(match);
    for (std::uint32_t run = 0; run < runs; ++run) {
      const auto matrix = std::span(values).subspan((match * runs + run) * size, size);
      // Every point checks the weights, even if it shares them.
      State state =
          point->state_with({{action_cells, input_cells}, {matrix.begin(), matrix.end()}});
      if (match != index) continue;
      part->add({origin_.scope.points[match], run},
                {.position = Position::after_test(0), .state = std::move(state)}, true);
    }
  }
  store.commit(*part);
}

bool Start::open_copy(const Folder& folder, const std::string& digest) {
  if (folder.path().empty() || digest.empty()) return false;
  const auto origin = read_note<Origin>(folder.start(digest) / origin_note);
  if (!origin) return false;
  origin_ = *origin;
  stores_.push_back(std::make_unique<Store>(folder.start(digest), Store::Access::read));
  return true;
}

void Start::open_source(Study& study, const std::string& begun_with, const Folder& folder) {
  const bool stated = !study.settings.is_default("start.digest");
  const bool copied =
      open_copy(folder, begun_with) || (stated && open_copy(Folder(study.folder), begun_with));
  const Folder source(study.settings.text("start.results"));
  if (source.path().empty() || ((copied || stated) && !source.has_study())) return;

  Origin now = origin_of(source.study());
  const auto earlier =
      copied || begun_with.empty() ? std::nullopt : before_it_grew(now, begun_with);
  if (earlier) origin_ = *earlier;
  const bool grown =
      (copied || earlier) && now.scope.contains({0, origin_.scope.blocks, origin_.scope.points});
  if (grown) {
    origin_.scope.runs = std::max(origin_.scope.runs, now.scope.runs);
    if (now.scope.blocks != origin_.scope.blocks) {
      study.warnings.push_back(fmt::format(
          "{} has more blocks now, but this study keeps its start at block {}. To start from the "
          "new end, choose another folder",
          source.path().string(), origin_.scope.blocks));
    }
  } else if (!stated || !copied) {
    origin_ = std::move(now);
    stores_.clear();
  }
  stores_.push_back(
      std::make_unique<Store>(source.parts(), Store::Access::read, origin_.scope.blocks));
}

NetworkId Start::source_of(std::size_t point, std::uint32_t run) const {
  if (matches_.empty()) return {};
  return {origin_.scope.points[matches_[point]], origin_.scope.runs == 0 ? 0 : run};
}

Store* Start::holder_of(const NetworkId& network) const {
  for (const auto& store : stores_) {
    const auto entry = store->find(network);
    if (entry && entry->has_state && entry->position == Position::after_test(origin_.scope.blocks))
      return store.get();
  }
  return nullptr;
}

void Start::check_complete() const {
  for (std::size_t point = 0; point < matches_.size() && !begun_; ++point) {
    for (std::uint32_t run = 0; run < runs_; ++run) {
      if (holder_of(source_of(point, run)) != nullptr) continue;
      const auto entry = stores_.back()->find(source_of(point, run));
      throw InputError(
          context_ +
          (entry && entry->position == Position::after_test(origin_.scope.blocks)
               ? ": its states were not kept; run it with a larger store.state_limit_mb, or for "
                 "the built-in model with record.weights = \"final\""
               : ": that study is not finished"));
    }
  }
}

void Start::keep_in(const Folder& folder) const {
  if (matches_.empty()) return;
  const Lock lock = folder.lock_outputs();
  const std::filesystem::path path = folder.start(origin_.digest);
  std::filesystem::create_directory(path);
  Store copy(path, Store::Access::write);
  const auto part = copy.new_part();
  std::set<std::size_t> seen;
  for (std::size_t point = 0; point < matches_.size(); ++point) {
    if (!seen.insert(matches_[point]).second) continue;
    for (std::uint32_t run = 0; run < (origin_.scope.runs == 0 ? 1 : runs_); ++run) {
      const NetworkId network = source_of(point, run);
      if (copy.find(network) || holder_of(network) == nullptr) continue;
      History end = history(point, run);
      end.position = Position::after_test(origin_.scope.blocks);
      part->add(network, end, true);
    }
  }
  if (!part->index().empty()) copy.commit(*part);
  write_note(path / origin_note, origin_);
}

History Start::history(std::size_t point, std::uint32_t run) const {
  if (!has_weights()) return {};
  Store* store = holder_of(source_of(point, run));
  auto end = store != nullptr ? store->read(source_of(point, run)) : std::nullopt;
  if (!end)
    throw std::runtime_error(context_ + ": what this study started from is no longer there");
  return {.test_trial = end->test_trial,
          .learning_trial = end->learning_trial,
          .failed_block = end->has_failed() ? 0 : -1,
          .failure = end->failure,
          .state = std::move(end->state)};
}

std::vector<std::string> Start::names(std::size_t point) const {
  std::vector<std::string> all(origin_.axes.size());
  for (std::size_t a = all.size(), rest = all.empty() ? 0 : matches_[point]; a-- > 0;) {
    const auto& labels = origin_.labels[a];
    all[a] = origin_.axes[a] + "=" + labels[rest % labels.size()];
    rest /= labels.size();
  }
  return all;
}

}  // namespace spikevote
