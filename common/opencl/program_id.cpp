#include "common/opencl/program_id.hpp"

#include <algorithm>
#include <set>

#include "common/computed_includes.hpp"
#include "common/error.hpp"
#include "common/files.hpp"
#include "common/opencl/origin.hpp"
#include "common/source_text.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

// Limits far above any real program's, so that a stray #include cannot stall the host's build.
constexpr Bytes largest_header{64 << 20};
constexpr size_t most_headers = 2000;

bool mentions_time(std::string_view text) {
  return uses_name(text, {"__DATE__", "__TIME__", "__TIMESTAMP__"});
}

// Follows a source's #include lines and hashes every file that each could mean, since drivers
// search the include folders in different orders.
class IncludeScanner {
 public:
  IncludeScanner(const ProgramSpec& program, HeaderSource source)
      : copies_(source == HeaderSource::copies ? &program.headers : nullptr),
        directory_(program.directory),
        root_(program.root),
        folders_{directory_},
        linking_(program.linking) {
    add(program.code);
    add_options(program.options);
    for (const auto& [name, value] : compiler_variables()) {
      add(name);
      add(value);
      read_options(value);
      if (!include_folders(value).empty()) leave_root(name);
    }
    if (linking_) read_linking();
    visit(program.code, directory_);
    follow_computed();
  }

  Identity finish() {
    identity_.old_id = {with_paths_.finish()};
    identity_.id = folders_.size() == 1 || identity_.uses_paths || !identity_.unpinned.empty()
                       ? identity_.old_id
                       : ProgramId{without_paths_.finish()};
    if (!can_be_copied_ || !identity_.unpinned.empty()) identity_.files.clear();
    return std::move(identity_);
  }

 private:
  void add(std::string_view field) {
    with_paths_.add(field);
    without_paths_.add(field);
  }

  void add_options(std::string_view options) {
    with_paths_.add(options);
    without_paths_.add(without_include_folders(options));
    read_options(options);
  }

  // For a path that the driver would not look for under `root_`.
  void leave_root(const std::string& construct) {
    can_be_copied_ = false;
    if (!root_.empty()) identity_.unpinned = construct;
  }

  // A copy has no symbolic links, so it differs where one gives a file two names or redirects "..".
  void note_file(const fs::path& path, const fs::path& real, const std::string& text) {
    const fs::path plain = path.lexically_normal();
    can_be_copied_ = can_be_copied_ && path.is_absolute() &&
                     *path.relative_path().lexically_normal().begin() != ".." &&
                     plain_paths_.emplace(real, plain).first->second == plain &&
                     real_paths_.emplace(plain, real).first->second == real;
    identity_.files.try_emplace(path, text);
    // The copy's own path would end up in the binary.
    identity_.uses_time = identity_.uses_time || (!root_.empty() && uses_name(text, {"__FILE__"}));
  }

  void read_options(std::string_view options) {
    identity_.uses_time =
        identity_.uses_time || contains(options, "__DATE__") || contains(options, "__TIME");
    for (const std::string& macro : defined_macros(options))
      definitions_.push_back(macro.substr(0, macro.find(" -", 1)));
    for (const std::string& folder : include_folders(options)) {
      folders_.push_back(folder.starts_with('/') ? fs::path(root_ + folder) : directory_ / folder);
    }
    for (const std::string& word : option_words(options)) {
      if (word.starts_with("-g") || contains(word, "__FILE")) identity_.uses_paths = true;
      if (word.starts_with("-i") || word.starts_with("--include") || word.starts_with('@')) {
        identity_.unpinned = word;
      }
    }
  }

  void read_linking() {
    add("link");
    add(linking_->options);
    for (const auto& [code, options] : linking_->others) {
      add(code);
      add_options(options);
    }
    for (const auto& [name, text] : linking_->headers) {
      add(name);
      add(text);
      identity_.headers[name].insert(*text);
      visit(text, directory_);
    }
    for (const Linking::Unit& unit : linking_->others) visit(unit.code, directory_);
  }

  // A header that is found this way may define more macros, so this goes on until none is new.
  void follow_computed() {
    for (size_t read = 0; !computed_.empty() && read < texts_.size();) {
      for (; read < texts_.size(); ++read)
        std::ranges::move(find_definitions(texts_[read]), std::back_inserter(definitions_));
      for (const auto& [operand, own_folder] : std::vector(computed_.begin(), computed_.end())) {
        const auto names = computed_names(operand, definitions_);
        if (!names) identity_.unpinned = "#include " + operand;
        for (const std::string& name : names.value_or(std::set<std::string>{})) {
          include(name, own_folder);
          if (const auto found = identity_.headers.find(name); found != identity_.headers.end())
            identity_.headers[operand].insert(found->second.begin(), found->second.end());
        }
      }
    }
  }

  void include(const std::string& name, const fs::path& own_folder) {
    add(name);
    identity_.has_includes = true;
    if (name.starts_with('/')) leave_root(name);
    follow(own_folder, name);
    for (const fs::path& folder : folders_) {
      without_paths_.add("next folder");
      follow(folder, name);
    }
  }

  void visit(std::string_view text, const fs::path& own_folder) {
    identity_.uses_time = identity_.uses_time || mentions_time(text);
    identity_.uses_paths =
        identity_.uses_paths || uses_name(text, {"__FILE__", "__BASE_FILE__", "__builtin_FILE"});
    const Includes includes = find_includes(text);
    if (!includes.unpinned.empty()) identity_.unpinned = includes.unpinned;
    texts_.push_back(text);
    for (const std::string& operand : includes.computed)
      computed_.emplace_back(operand, own_folder);
    for (const std::string& name : includes.names) include(name, own_folder);
  }

  void follow(const fs::path& folder, const std::string& name) {
    const fs::path path = folder / name;
    std::error_code absent;
    if (copies_ != nullptr ? !copies_->contains(path) : !fs::is_regular_file(path, absent)) return;
    // Resolve only the folder: a symlinked header's includes are looked for beside the link.
    const auto [place, is_new] =
        seen_.try_emplace(copies_ != nullptr ? path.lexically_normal()
                                             : fs::canonical(path.parent_path()) / path.filename());
    std::string& text = place->second;
    try {
      if (seen_.size() > most_headers) fail("over {} headers", most_headers);
      if (is_new) text = copies_ != nullptr ? *copies_->at(path) : read_file(path, largest_header);
      identity_.headers[name].insert(text);
      note_file(path, place->first, text);
      without_paths_.add(text);
      if (!is_new) return;
      with_paths_.add(text);
      visit(text, path.parent_path());
    } catch (const Error& error) {
      identity_.unpinned = error.what();
    }
  }

  const std::map<std::string, SharedText>* copies_;
  fs::path directory_;
  std::string root_;
  std::vector<fs::path> folders_;
  const std::optional<Linking>& linking_;
  std::vector<std::string_view> texts_;
  std::vector<std::pair<std::string, fs::path>> computed_;  // Each operand, and its file's folder.
  std::vector<std::string> definitions_;
  std::map<fs::path, std::string> seen_;
  std::map<fs::path, fs::path> plain_paths_;
  std::map<fs::path, fs::path> real_paths_;
  bool can_be_copied_ = true;
  Hasher with_paths_;
  Hasher without_paths_;
  Identity identity_;
};

}  // namespace

Identity identify(const ProgramSpec& program, HeaderSource source) {
  if (program.kind == CodeKind::source) return IncludeScanner(program, source).finish();
  const ProgramId id{
      Hasher().add(name_of(program.kind)).add(program.code).add(program.options).finish()};
  return {.id = id, .old_id = id};
}

std::string all_options(const ProgramSpec& program) {
  std::string options = program.options;
  for (size_t at = 0; program.linking && at < program.linking->others.size(); ++at)
    options.append("\n").append(program.linking->others[at].options);
  for (const auto& [name, value] : compiler_variables()) options.append("\n").append(value);
  return options;
}

bool may_be_cpp(std::string_view options) {
  return std::ranges::any_of(option_words(options), [](const std::string& word) {
    return contains(word, "++") && !word.starts_with("-I") && !contains(word, "/");
  });
}

}  // namespace lwstune
