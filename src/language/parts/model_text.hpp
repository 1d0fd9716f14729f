#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>

#include "language/syntax/syntax.hpp"

namespace spikevote::language {

/// A file that a model uses. Its name is its path from the model's folder, or such as
/// "library:cells".
struct UsedFile {
  /// From the library or the disk. Throws InputError.
  [[nodiscard]] std::string read() const;

  std::string name;
  std::string path;
  std::optional<std::string_view> shipped;  ///< A library's text.
};

/// Gives a used file's text, or throws InputError.
using ReadUsed = std::function<std::string(const UsedFile&)>;

/// A model's file and all that it uses, parsed.
class ModelText {
 public:
  /// Throws InputError.
  ModelText(const std::string& name, std::string_view text, const ReadUsed& read = &UsedFile::read);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const syntax::Model& own() const { return files_.front(); }

  /// The model's own comes first.
  [[nodiscard]] const std::list<syntax::Model>& files() const { return files_; }

  /// Null if there is none. A template of the user's hides one of the library's.
  [[nodiscard]] const syntax::Group* find_template(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> template_names() const;

 private:
  void add(const SourceFile& file, const std::string& name, const ReadUsed& read);
  void use(const syntax::Use& use, const std::string& user, const ReadUsed& read);
  void find_tables(syntax::Group& group, const std::string& file);

  Source source_;
  std::list<syntax::Model> files_;
  std::map<std::string, bool> is_read_;  ///< By name. It is false while a file's own uses are read.
  std::map<std::string_view, const syntax::Group*> templates_;
};

/// The part that a group is like, by its key, such as "feed.like". The default is the first.
using Choices = std::map<std::string, std::string>;

inline std::string choice_key_of(const syntax::Group& group) {
  return std::string(group.name.text) + ".like";
}

/// The model written out, with no template, `like` or call left. `source` is a copy of the text's,
/// and gains the contexts of what is copied. Throws InputError.
syntax::Model assemble(const ModelText& text, const Choices& choices, Source& source,
                       bool with_statements = true);

}  // namespace spikevote::language
