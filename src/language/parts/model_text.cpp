#include "language/parts/model_text.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "language/parts/library.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace spikevote::language {
namespace {

std::string path_beside(const std::string& file, std::string_view path) {
  return (std::filesystem::path(file).parent_path() / path).lexically_normal();
}

}  // namespace

std::string UsedFile::read() const {
  return shipped ? std::string(*shipped) : read_file(path, most::text_bytes);
}

ModelText::ModelText(const std::string& name, std::string_view text, const ReadUsed& read)
    : source_(name, text) {
  add(source_.file_at(0), std::filesystem::path(name).filename(), read);
}

void ModelText::add(const SourceFile& file, const std::string& name, const ReadUsed& read) {
  syntax::Model& parsed = files_.emplace_back(syntax::parse(source_, file));
  is_read_[name] = false;
  for (const syntax::Use& other : parsed.uses) use(other, name, read);
  is_read_[name] = true;
  for (syntax::Group& part : parsed.templates) {
    if (file.used_at) find_tables(part, name);
    const syntax::Group*& known = templates_[part.name.text];
    if (known != nullptr && source_.file_at(known->name.at).is_library == file.is_library)
      throw LocatedError(fmt::format(
          "{}\n{}",
          source_.cite(part.name.at,
                       fmt::format(R"(there is already a template "{}")", part.name.text)),
          source_.cite(known->name.at, "this is the other")));
    if (known == nullptr || !file.is_library) known = &part;
  }
}

void ModelText::use(const syntax::Use& use, const std::string& user, const ReadUsed& read) {
  const auto [given, at] = use.name;
  UsedFile used{path_beside(user, given)};
  used.path = std::filesystem::path(source_.file_at(0).name).parent_path() / used.name;
  if (use.is_library) {
    const auto found = libraries().find(given);
    if (found == libraries().end())
      source_.fail(
          at,
          fmt::format(
              R"(there is no library "{0}". There are cells, rules, statistics and tasks. For a file, write use "{0}.model")",
              given));
    used = {"library:" + found->first, found->first + ".model", found->second};
  }
  if (const auto known = is_read_.find(used.name); known != is_read_.end()) {
    if (known->second) return;
    source_.fail(at, fmt::format(R"(this makes a cycle: "{}" would use itself)", given));
  }
  if (files_.size() == most::files)
    source_.fail(at, fmt::format("a model can be made of at most {} files", most::files));
  const SourceFile* file = nullptr;
  try {
    file = &source_.add_file({.name = use.is_library ? used.name : used.path,
                              .used_at = at,
                              .is_library = use.is_library},
                             read(used));
  } catch (const InputError& error) {
    source_.fail(at, error.what());
  }
  add(*file, used.name, read);
}

/// A table's path starts from the file that declares it.
void ModelText::find_tables(syntax::Group& group, const std::string& file) {
  for (syntax::Declaration& declaration : group.declarations) {
    if (!declaration.path.empty())
      declaration.path = source_.keep(std::filesystem::path(file).parent_path() / declaration.path);
  }
  for (syntax::Group& inner : group.groups) find_tables(inner, file);
}

const syntax::Group* ModelText::find_template(std::string_view name) const {
  const auto found = templates_.find(name);
  return found == templates_.end() ? nullptr : found->second;
}

std::vector<std::string> ModelText::template_names() const {
  std::vector<std::string> names;
  for (const auto& [name, part] : templates_) names.emplace_back(name);
  return names;
}

}  // namespace spikevote::language
