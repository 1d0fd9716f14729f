#include "store/folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "store/note.hpp"
#include "store/part.hpp"
#include "study/read.hpp"
#include "support/atomic_file.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

constexpr std::array table_names{"results.nc", "summary.csv", "runs.csv", "comparisons.csv"};

/// The scope of the first study since the last overwrite. Every later one contains it.
constexpr const char* first_scope = "first.note";
constexpr const char* ledger_name = "written.txt";

InputError folder_refusal(const fs::path& folder, const std::string& why, bool replaceable) {
  return InputError{fmt::format("{} {}\nChoose another folder with --out{}.", folder.string(), why,
                                replaceable ? ", or replace it with --overwrite" : "")};
}

bool held_first(const fs::path& parts, const Scope& wanted) {
  const auto first = read_note<Scope>(parts / first_scope);
  return first && wanted.contains(*first);
}

/// Moves the parts and their first scope. With no destination they are deleted.
void move_parts(const fs::path& from, const fs::path& to) {
  for (const fs::path& file : files_in(from)) {
    if (!Part::has_own_name(file) && file.filename() != first_scope &&
        file.filename() != origin_note)
      continue;
    to.empty() ? static_cast<void>(fs::remove(file)) : fs::rename(file, to / file.filename());
  }
}

/// Deletes a folder of parts, unless something else is in it.
void remove_parts(const fs::path& folder) {
  move_parts(folder, {});
  std::error_code not_empty;
  if (fs::is_directory(folder)) fs::remove(folder, not_empty);
}

}  // namespace

InputError earlier_numerics(const Study& stored, const fs::path& folder) {
  return InputError{fmt::format(
      "{0} was computed under numerics {1}, and this version computes numerics {2}. Old and new "
      "numbers never mix in one folder. It can still be read and plotted. To compute:\n"
      "  run the study into another folder, with --out;\n"
      "  or go on from its networks there, with start.results = {3};\n"
      "  or replace it, with --overwrite.",
      folder.string(), stored.settings.integer("numerics.version"),
      to_text(stored.keys().known("numerics.version").fallback), toml_string(folder.string()))};
}

bool is_drawing(const std::string& name) {
  return name.starts_with("figures/") || name.starts_with("report");
}

fs::path Folder::start(const std::string& digest) const {
  return parts() / ("start-" + spikevote::digest(digest));
}

bool Folder::has_study() const {
  return is_signed(study_file()) || (fs::exists(study_file()) && fs::is_directory(parts()));
}

bool Folder::has_held(const Study& wanted) const { return held_first(parts(), Scope::of(wanted)); }

void Folder::check_has_study() const {
  if (!has_study()) throw InputError(fmt::format("{} holds no Spikevote results", path_.string()));
}

Study Folder::study(const std::vector<std::string>& overrides) const {
  check_has_study();
  Study stored = read_study(study_file(), {.overrides = overrides, .is_stored = true});
  std::getline(std::ifstream(parts() / "name.txt"), stored.name);
  return stored;
}

Ledger Folder::ledger() const {
  const bool stored = is_signed(study_file());
  Ledger ledger(path_, parts() / ledger_name, stored ? file_digest(study_file()) : "none");
  if (stored && !fs::exists(parts() / ledger_name)) adopt_documented_outputs(ledger);
  return ledger;
}

/// A folder of format 1 has no ledger.
void Folder::adopt_documented_outputs(Ledger& ledger) const {
  for (const char* name : table_names) ledger.adopt(name);
  ledger.adopt("report.html");
  for (const fs::path& script : files_in(figures())) {
    if (script.extension() != ".gp" || !is_signed(script)) continue;
    // A user's copy names the script that it was copied from.
    const std::string start =
        fmt::format("{} Run `gnuplot {}`", signature, script.filename().string());
    if (!read_file(script, SIZE_MAX).starts_with(start)) continue;
    for (const char* extension : {".png", ".pdf", ".gp"})
      ledger.adopt("figures/" + script.stem().string() + extension);
  }
  for (const char* script : {"slurm/shard.sh", "slurm/merge.sh"}) {
    if (fs::is_regular_file(path_ / script) &&
        read_file(path_ / script, SIZE_MAX).starts_with(fmt::format("#!/bin/sh\n{}", signature)))
      ledger.adopt(script);
  }
  // Where someone works in the folder, inputs/ may hold their originals.
  const bool worked_in =
      fs::equivalent(path_, ".") || std::ranges::any_of(files_in(path_), [&](const fs::path& file) {
        return file.extension() == ".toml" && file != study_file();
      });
  std::ifstream inputs(parts() / "inputs.txt");
  for (std::string name; !worked_in && std::getline(inputs, name);)
    ledger.adopt(usual_input_path(fs::path(name).filename()));
}

InputPaths Folder::input_paths(const Study& study) const {
  InputPaths paths;
  if (study.files.empty()) return paths;
  const Ledger written = ledger();
  for (const auto& [name, contents] : study.files) {
    // Aside of a user's file of that name, a copy stays where it first went.
    const std::string end = "/" + name;
    const std::string aside =
        written.free_stem("inputs/copy-" + digest(contents).substr(0, 8), {end}) + end;
    const std::string usual = usual_input_path(name);
    paths[name] = !written.lists(aside) && written.is_free(usual) ? usual : aside;
  }
  return paths;
}

void Folder::check_no_clash(const Study& wanted) const {
  const Ledger written = ledger();
  std::vector<std::string> names(table_names.begin(),
                                 table_names.end() - (wanted.baseline() ? 0 : 1));
  if (!fs::exists(parts() / "use.lock") && !fs::exists(study_file())) {
    for (const char* name : {"name.txt", "shards.txt", first_scope, ledger_name})
      names.push_back(fmt::format("parts/{}", name));
  }
  if (!is_signed(study_file())) names.emplace_back("study.toml");
  for (const std::string& name : names) {
    if (written.lists(name) || written.is_free(name)) continue;
    throw folder_refusal(path_, fmt::format("has a {} that Spikevote didn't write.", name), false);
  }
}

/// Besides growing, a study can go back to its first size, or shrink before it has any results.
bool Folder::admits(const Scope& wanted, const Scope& stored) const {
  return wanted.contains(stored) || held_first(parts(), wanted) || held_first(replaced(), wanted) ||
         (stored.contains(wanted) && stored.blocks == wanted.blocks &&
          !fs::exists(path_ / "results.nc"));
}

void Folder::check_free_for(const Study& wanted, bool overwrite) const {
  if (fs::exists(path_) && !fs::is_directory(path_))
    throw folder_refusal(path_, "is not a folder.", false);
  check_no_clash(wanted);
  if (overwrite || !fs::exists(study_file())) return;

  std::optional<Study> stored;
  try {
    stored = study();
  } catch (const InputError& error) {
    throw folder_refusal(path_, fmt::format("holds a study that can't be read: {}", error.what()),
                         true);
  }
  if (admits(Scope::of(wanted), Scope::of(*stored))) return;
  if (stored->has_earlier_numerics()) throw earlier_numerics(*stored, path_);
  throw folder_refusal(path_,
                       fmt::format("holds a different study:\n  {}",
                                   fmt::join(differences(*stored, wanted), "\n  ")),
                       true);
}

std::vector<std::string> Folder::claim(const Study& wanted, bool overwrite,
                                       std::optional<Shard> shard) {
  if (!fs::exists(parts() / "use.lock")) check_free_for(wanted, overwrite);
  std::error_code failure;
  if (fs::create_directories(parts(), failure); failure) {
    throw std::system_error(failure, "can't write to " + path_.string());
  }
  const bool alone = !shard || overwrite;
  locks_.emplace_back(parts() / "use.lock", alone ? Lock::sole : Lock::shared);
  if (shard)
    locks_.emplace_back(parts() / fmt::format("{}-of-{}.lock", shard->index, shard->count),
                        Lock::sole);

  const Lock outputs = lock_outputs();
  check_free_for(wanted, overwrite);
  ledger().save();
  for (const fs::path& folder : {path_, parts(), figures()}) {
    for (const fs::path& file : files_in(folder)) {
      if (alone && AtomicFile::is_draft(file)) fs::remove_all(file);
    }
  }
  auto warnings = arrange_parts(Scope::of(wanted), overwrite);
  if (!outputs.holds()) {
    warnings.push_back(
        fmt::format("the file system of {} has no flock, so nothing keeps another study out of it "
                    "while this one runs",
                    path_.string()));
  }
  if (overwrite) set_confirmation_aside();
  if (shard) write_file(parts() / "shards.txt", fmt::format("{}\n", shard->count));
  store_study(wanted);
  return warnings;
}

std::vector<std::string> Folder::arrange_parts(const Scope& wanted, bool overwrite) const {
  std::optional<Scope> stored;
  try {
    if (fs::exists(study_file())) stored = Scope::of(study());
  } catch (const InputError&) {
    if (!overwrite) throw;
  }
  if (stored && !read_note<Scope>(parts() / first_scope))
    write_note(parts() / first_scope, *stored);

  const bool grows = stored && wanted.contains(*stored);
  // An overwrite that was stopped goes on. A second one keeps what the first set aside.
  if (overwrite && !(grows && fs::exists(replaced()))) {
    const bool first = fs::create_directory(replaced());
    move_parts(parts(), first ? replaced() : fs::path());
    fs::remove(parts() / "shards.txt");
  } else if (!overwrite && !grows && held_first(replaced(), wanted)) {
    move_parts(replaced(), parts());
    remove_parts(replaced());
  }
  if (!held_first(parts(), wanted)) write_note(parts() / first_scope, wanted);
  if (overwrite || !stored || grows || !ledger().is_current("results.nc")) return {};
  return {fmt::format("{} held a larger study. That stays stored, and running it brings it back",
                      path_.string())};
}

void Folder::store_study(const Study& wanted) const {
  const InputPaths inputs = input_paths(wanted);
  Ledger written = ledger();
  for (const auto& [name, contents] : wanted.files) {
    const fs::path copy = path_ / inputs.at(name);
    if (!fs::exists(copy) || file_digest(copy) != digest(contents))
      written.write(inputs.at(name), contents);
  }
  const std::string text =
      fmt::format("{} Every value is resolved: running this gives the same results.\n{}", signature,
                  to_toml(wanted, inputs));
  if (fs::exists(study_file()) && file_digest(study_file()) == digest(text)) return;
  write_file(parts() / "name.txt", wanted.name);
  write_file(study_file(), text);
}

std::vector<std::string> Folder::place_tables(const fs::path& drafts) const {
  Ledger written = ledger();
  std::vector<std::string> warnings;
  for (const fs::path& draft : files_in(drafts)) {
    const std::string name = draft.filename().string();
    if (written.is_free(name)) continue;
    const std::string end = draft.extension().string();
    const std::string kept = written.free_stem(draft.stem().string() + "-changed", {end}) + end;
    fs::rename(path_ / name, path_ / kept);
    warnings.push_back(fmt::format("{} was not as Spikevote wrote it, and is kept as {}",
                                   (path_ / name).string(), kept));
  }
  const auto placed = written.place(drafts);
  written.remove_if([&](const std::string& name) {
    const bool is_optional =
        name == "spikes.csv" || name == "candidates.csv" || name.starts_with("best.");
    return (name == "comparisons.csv" || (is_optional && !written.is_current(name))) &&
           std::ranges::count(placed, name) == 0;
  });
  return warnings;
}

std::vector<std::string> Folder::complete(const Study& study, const fs::path& drafts) const {
  auto warnings = place_tables(drafts);
  const InputPaths inputs = input_paths(study);
  Ledger written = ledger();
  written.remove_if([&](const std::string& name) {
    return name.starts_with("inputs/") &&
           std::ranges::count(inputs, name, &InputPaths::value_type::second) == 0;
  });
  remove_parts(replaced());
  for (const fs::path& folder : files_in(parts())) {
    if (folder.filename().string().starts_with("start-") &&
        folder != start(study.settings.text("start.digest")))
      remove_parts(folder);
  }
  return warnings;
}

void Folder::set_confirmation_aside() const {
  const fs::path latest = path_ / "confirmation.csv";
  if (!fs::exists(latest) || !ledger().is_free("confirmation.csv")) return;
  int number = 1;
  const auto aside = [&] { return path_ / fmt::format("confirmation-earlier-{}.csv", number); };
  while (fs::exists(fs::symlink_status(aside()))) ++number;
  fs::rename(latest, aside());
}

fs::path Folder::store_confirmation(std::string_view table) const {
  const Lock lock = lock_outputs();
  const fs::path latest = path_ / "confirmation.csv";
  if (fs::is_regular_file(latest) && file_digest(latest) != digest(table)) set_confirmation_aside();
  // Beside a user's own file of that name, each table takes a new one.
  std::string name = "confirmation.csv";
  for (int number = 2; fs::exists(path_ / name) && file_digest(path_ / name) != digest(table);
       ++number)
    name = fmt::format("confirmation-{}.csv", number);
  ledger().write(name, table);
  return path_ / name;
}

void Folder::remove_stale_figures() const {
  Ledger written = ledger();
  written.remove_if(
      [&](const std::string& name) { return is_drawing(name) && !written.is_current(name); });
}

void Folder::join() {
  check_has_study();
  fs::create_directory(parts());
  locks_.emplace_back(parts() / "use.lock", Lock::shared);
}

Lock Folder::lock_outputs() const {
  return {parts() / "outputs.lock", Lock::sole_waiting, waiting_};
}

std::size_t Folder::shard_count() const {
  std::size_t count = 0;
  std::ifstream(parts() / "shards.txt") >> count;
  return std::clamp<std::size_t>(count, 1, limits::networks);
}

}  // namespace spikevote
