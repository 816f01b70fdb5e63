#include "store/spool/spool.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <sys/stat.h>
#include <set>

#include "common/text.hpp"
#include "store/formats/json.hpp"
#include "store/formats/workload_file.hpp"

namespace lwstune {
namespace {

constexpr Bytes workload_file_size{2048};  // Roughly.
constexpr Bytes largest_alias{512 << 20};

std::string code_name(const ProgramSpec& program) {
  return digest(program.code) + (program.kind == CodeKind::source ? ".cl" : ".code");
}

// The path may have come from a store, and must not lead out of the capture.
const std::string& below_root(const std::string& path) {
  const fs::path inside = fs::path(path).relative_path().lexically_normal();
  if (!path.starts_with('/') || (!inside.empty() && *inside.begin() == ".."))
    fail("the header path {} leads above /", path);
  return path;
}

// Other processes add and remove files meanwhile; one that has gone counts as empty.
uint64_t size_if_there(const fs::path& file) {
  std::error_code gone;
  const uint64_t size = fs::file_size(file, gone);
  return gone ? 0 : size;
}

std::optional<Source> read_alias(const fs::path& file) {
  try {
    const Json json = unpack(read_file(file, largest_alias));
    Source source{json.at(0),
                  {CodeKind::source, json.at(1).get<std::string>(), json.at(2), json.at(3)}};
    if (json.size() > 4) json[4].get_to(source.spec.headers);
    if (json.size() > 5) source.spec.linking = json[5].get<Linking>();
    return source;
  } catch (const std::exception&) {
    return std::nullopt;  // Absent or damaged: either way the binary's origin is unknown.
  }
}

}  // namespace

Bytes Spool::size() const {
  Bytes total;
  std::set<ino_t> counted;
  // With a slash, so that the spool itself may be a link to a larger disk.
  for (std::vector<fs::path> folders{root_ / ""}; !folders.empty();) {
    const std::vector<fs::path> paths = list_folder(folders.back());
    folders.pop_back();
    for (const fs::path& path : paths) {
      struct stat status {};
      if (lstat(path.c_str(), &status) != 0) continue;
      if (S_ISDIR(status.st_mode)) {
        folders.push_back(path);
      } else if (status.st_nlink == 1 || counted.insert(status.st_ino).second) {
        total.count += static_cast<uint64_t>(status.st_size);
      }
    }
  }
  return total;
}

Bytes Spool::room_for(const ProgramSpec& program) const {
  const bool is_here = fs::exists(root_ / "blobs" / code_name(program));
  return workload_file_size + (is_here ? Bytes{} : size_of(program));
}

Bytes Spool::add_blob(const fs::path& file, const std::string& name, std::string_view bytes) const {
  const fs::path shared = root_ / "blobs" / name;
  make_private_folders(file.parent_path());
  make_private_folders(shared.parent_path());
  std::error_code unlinked;
  if (size_if_there(shared) == bytes.size()) fs::create_hard_link(shared, file, unlinked);
  if (fs::exists(file) && size_if_there(file) == bytes.size()) return {};
  write_file(file, bytes);
  fs::create_hard_link(file, shared, unlinked);
  return {bytes.size()};
}

Bytes Spool::publish(const fs::path& capture, std::string_view name, Launch launch) const {
  Bytes written;
  for (Memory& memory : launch.memory) {
    const auto bytes = std::get<BytesFill>(memory.fill).bytes;
    const std::string checksum = digest(*bytes);
    written += add_blob(capture / (checksum + ".bin"), checksum + ".bin", *bytes);
    memory.fill = FileFill{checksum + ".bin", checksum};
  }
  const ProgramSpec& program = *launch.program;
  const std::string code = code_name(program);
  written += add_blob(capture / code, code, program.code);
  // Under their own absolute paths, so that the options and the program's id stay as they are.
  const std::string root = capture / headers_folder;
  for (const auto& [path, text] : program.headers)
    written += add_blob(root + below_root(path), digest(text) + ".h", text);
  if (!program.headers.empty()) make_private_folders(root + below_root(program.directory));
  const std::string text = format_capture(launch, code);
  write_file(capture / fmt::format("{}.json", name), text);
  return written + Bytes{text.size()};
}

void Spool::withdraw(const fs::path& capture, std::string_view name) const {
  std::error_code gone;
  if (!name.empty()) fs::remove(capture / fmt::format("{}.json", name), gone);
  const std::vector<fs::path> files = list_folder(capture);
  std::string others;
  for (const fs::path& file : files)
    others += !name.empty() && file.extension() == ".json" ? read_file(file) : "";
  for (const fs::path& file : files) {
    if (file.extension() != ".bin" || contains(others, file.filename().native())) continue;
    if (fs::hard_link_count(file, gone) == 2) forget_blob(file);
    fs::remove(file, gone);
  }
  if (others.empty()) remove_folder(capture);
}

void Spool::sweep() const {
  for (const fs::path& blob : list_folder(root_ / "blobs")) {
    std::error_code gone;
    if (fs::hard_link_count(blob, gone) == 1) fs::remove(blob, gone);
  }
}

void Spool::forget_blob(const fs::path& file) const {
  std::error_code gone;
  fs::remove(root_ / "blobs" / file.filename(), gone);
}

Bytes Spool::add(const Alias& alias) const {
  const auto& [id, spec] = alias.source;
  make_private_folders(root_ / "aliases");
  Json json = Json::array({id, spec.code, spec.options, spec.directory, spec.headers});
  if (spec.linking) json.push_back(*spec.linking);
  const std::string bytes = pack(json);
  write_file(root_ / "aliases" / alias.digest, bytes);
  return {bytes.size()};
}

std::optional<Source> Spool::source_of(const std::string& digest) const {
  return read_alias(root_ / "aliases" / digest);
}

void Spool::move_aliases_to(const Store& store) const {
  std::vector<fs::path> files = list_folder(root_ / "aliases");
  std::erase_if(files, [](const fs::path& file) { return file.filename().native()[0] == '.'; });
  if (files.empty()) return;
  Transaction transaction(store.database());
  for (const fs::path& file : files) {
    if (auto source = read_alias(file)) store.put(Alias{file.filename(), std::move(*source)});
  }
  transaction.commit();
  std::error_code gone;
  for (const fs::path& file : files) fs::remove(file, gone);
}

void PassFolder::make() const {
  make_private_folders(journal());
  make_private_folders(captures());
}

void PassFolder::defer(const Deferred& keys) const {
  write_file(path / "deferred", pack(keys));
}

PassFolder::Deferred PassFolder::deferred() const {
  if (!fs::exists(path / "deferred")) return {};
  return unpack(read_file(path / "deferred"));
}

PassLock::PassLock(const fs::path& path)
    : folder_{path},
      lock_(open((path / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)) {
  // A file and not the folder, since NFS gives an exclusive lock only to a writer.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) lock_ = Descriptor();
}

PassLock PassLock::create(const Spool& spool) {
  // Create and lock it under a hidden name, so that no other process takes it for abandoned.
  const std::string name = unique_name();
  const fs::path draft = spool.passes() / ("." + name);
  PassFolder{draft}.make();
  PassLock pass(draft);
  if (pass.lock_.get() < 0) fail_on_file("lock", draft);
  pass.folder_.path = spool.passes() / name;
  fs::rename(draft, pass.folder_.path);
  return pass;
}

std::vector<PassLock> PassLock::abandoned(const Spool& spool) {
  std::vector<PassLock> found;
  for (const fs::path& path : list_folder(spool.passes())) {
    if (path.filename().native().starts_with('.')) continue;
    if (PassLock pass(path); pass.lock_.get() >= 0) found.push_back(std::move(pass));
  }
  return found;
}

}  // namespace lwstune
