#include "results/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "results/ranking.hpp"
#include "run/simulate.hpp"
#include "search/candidates.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

class Searcher {
 public:
  /// Computes what the store lacks of some candidates. It is told the share of the search that was
  /// done before them and that will be after, and the best so far.
  using Compute =
      std::function<void(const Study&, double before, double after, const std::string& best)>;

  Searcher(Study study, std::shared_ptr<Store> store, Compute compute)
      : study_(std::move(study)),
        search_(study_.as_written().search.value()),  // NOLINT(*-optional-access)
        store_(std::move(store)),
        compute_(std::move(compute)),
        budget_(search_.budget),
        finalists_(std::min(budget_, std::clamp<std::size_t>(budget_ / 4, 2, 5))),
        tried_(study_.as_written().points()),
        ranks_(tried_.size()) {}

  Results run() {
    std::optional<Verdict> verdict;
    if (explore()) verdict = confirm();
    std::vector<Candidate> all;
    for (std::vector<Candidate>& own : tried_) std::ranges::move(own, std::back_inserter(all));
    search::set_candidates(study_, std::move(all));
    Results results(std::move(study_), store_);
    results.verdict = std::move(verdict);
    return results;
  }

 private:
  /// Returns whether the whole budget has its scores.
  bool explore() {
    std::vector<std::unique_ptr<search::Proposer>> proposers;
    for (std::size_t point = 0; point < tried_.size(); ++point)
      proposers.push_back(search::make_proposer(
          search_, study_.as_written().phases(point).front().parameters.integer("seed")));
    while (done_ < budget_) {
      const std::size_t each = std::min(search_.generation(), budget_ - done_);
      std::vector<Candidate> generation;
      for (const auto& proposer : proposers) {
        std::vector<search::Proposal> proposals = proposer->propose();
        for (std::size_t k = 0; k < each; ++k) generation.push_back({std::move(proposals[k])});
      }
      const Results results = evaluate(std::move(generation));
      for (std::size_t k = 0; k < results.points(); ++k) keep(results, k, k / each);
      if (!is_whole(results)) return false;
      for (std::size_t point = 0; point < tried_.size() && done_ < budget_; ++point)
        proposers[point]->learn(std::span(ranks_[point]).last(each));
    }
    return true;
  }

  void keep(const Results& results, std::size_t candidate, std::size_t point) {
    tried_[point].emplace_back(study_.candidates[candidate]).point.reset();
    const search::Rank rank = ranks_[point].emplace_back(results.rank(candidate));
    if (rank.runs_without_score == results.runs() || (best_ && *best_ <= rank)) return;
    best_ = rank;
    best_text_ = fmt::format("best {} {:.4g}", study_.survey.score, merit(study_, -rank.loss));
  }

  /// The best of many is partly luck, and so is the best of the few that run again. Only the last
  /// seed has had no part in the choice.
  std::optional<Verdict> confirm() {
    const std::int64_t first = study_.unused_seed_after(study_.parameters.integer("seed"));
    Verdict verdict{.seeds = {first, study_.unused_seed_after(first)}};
    std::vector<std::size_t> numbers;
    std::vector<Candidate> again;
    for (std::size_t point = 0; point < tried_.size(); ++point) {
      for (const std::size_t k : finalists_of(point)) {
        numbers.push_back(k);
        again.push_back({tried_[point][k].values, verdict.seeds[0]});
      }
    }
    const Results second = evaluate(again);
    if (!is_whole(second)) return std::nullopt;
    std::vector<Candidate> chosen;
    for (std::size_t point = 0; point < tried_.size(); ++point) {
      std::size_t best = point * finalists_;
      for (std::size_t k = best; k < (point + 1) * finalists_; ++k)
        best = second.rank(k) < second.rank(best) ? k : best;
      verdict.winners.push_back({point * budget_ + numbers[best], second.rank(best),
                                 Statistics(second.scores(best)).mean});
      chosen.push_back({again[best].values, verdict.seeds[1]});
    }
    verdict.best = std::make_shared<Results>(evaluate(std::move(chosen)));
    return is_whole(*verdict.best) ? std::optional(verdict) : std::nullopt;
  }

  /// The best first. Values that were tried twice count once, while there are others.
  [[nodiscard]] std::vector<std::size_t> finalists_of(std::size_t point) const {
    std::vector<std::size_t> order(budget_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t k) { return ranks_[point][k]; });
    std::set<std::string_view> seen;
    std::vector<std::size_t> best;
    for (const std::size_t k : order) {
      if (best.size() < finalists_ && seen.insert(tried_[point][k].identity).second)
        best.push_back(k);
    }
    best.resize(finalists_, best.front());
    return best;
  }

  Results evaluate(std::vector<Candidate> candidates) {
    const auto share = [&] {
      return static_cast<double>(done_) / static_cast<double>(budget_ + finalists_ + 1);
    };
    const double before = share();
    done_ += candidates.size() / tried_.size();
    search::set_candidates(study_, std::move(candidates));
    if (compute_) compute_(study_, before, share(), best_text_);
    return {study_, store_};
  }

  static bool is_whole(const Results& results) {
    return results.finished_networks() == results.study().networks();
  }

  Study study_;  ///< With the candidates that are running.
  Search search_;
  std::shared_ptr<Store> store_;
  Compute compute_;
  std::size_t budget_;
  std::size_t finalists_;
  std::size_t done_ = 0;                       ///< Candidates, at each point.
  std::vector<std::vector<Candidate>> tried_;  ///< By point.
  std::vector<std::vector<search::Rank>> ranks_;
  std::optional<search::Rank> best_;
  std::string best_text_;
};

}  // namespace

Results run_search(const Study& study, Folder& folder, const RunOptions& options,
                   const Observer& observer) {
  if (!options.initial_weights.values_mv.empty())
    throw InputError("a search can't start from given weights");
  // The hardware is chosen for the size of a generation.
  Study written = study;
  choose_numerics(written, options.hardware);
  const Search& search = study.search.value();  // NOLINT(*-optional-access)
  Study sized = search::with_candidate_axis(written);
  sized.candidates.clear();
  sized.axes.back().conditions.resize(std::min<std::size_t>(search.generation(), search.budget),
                                      {std::int64_t{0}});
  const PreparedStudy prepared(std::move(sized), options);
  const Workshop workshop(prepared, folder, std::nullopt, options, observer);
  observer.note(fmt::format("{}: a search of {} for {}, with {} each, on {}", study.name,
                            counted(search.budget, "candidate"), counted(study.points(), "point"),
                            counted(study.settings.runs(), "run"),
                            workshop.hardware.description()));

  const auto began = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  };
  Progress total;
  const auto compute = [&](const Study& own, double before, double after, const std::string& best) {
    PendingNetworks pending(own, *workshop.store, prepared.start, {}, true);
    if (pending.size() == 0) return;
    Observer whole = observer;
    whole.progress = [&](const Progress& now) {
      const double fraction = std::lerp(before, after, now.fraction);
      const double done = total.trials_done + now.trials_done;
      return observer.progress(
          {done, done + now.trials * (1 - fraction) / (after - before), fraction, seconds(), best});
    };
    // The last few networks are quicker with a larger team each. In a long search that repays
    // compiling again.
    std::optional<Hardware> for_a_few;
    if (total.seconds > 20 && own.networks() * 8 < prepared.study.networks())
      for_a_few.emplace(own, options.hardware);
    const Progress end =
        simulate(own, pending, *workshop.store, for_a_few ? *for_a_few : workshop.hardware, whole);
    total.trials_done += end.trials_done;
    total.seconds += end.seconds;
  };
  Results results = Searcher(prepared.study, workshop.store, compute).run();
  observer.note(
      total.trials_done == 0
          ? study.name + ": nothing to compute, every network is already stored"
          : fmt::format("simulated {:.0f} trials in {}, which is {:.0f}% of the search's time",
                        total.trials_done, duration_text(total.seconds),
                        100 * total.seconds / seconds()));
  return results;
}

Results stored_results(Study study, std::shared_ptr<Store> store) {
  if (!study.search) return {std::move(study), std::move(store)};
  return Searcher(search::with_candidate_axis(study), std::move(store), {}).run();
}

}  // namespace spikevote
