#include "store/spool/spool.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <set>

#include "store/formats/json.hpp"
#include "store/formats/workload_file.hpp"

namespace lwstune {
namespace {

// Other processes add and remove files meanwhile; one that has gone counts as empty.
uint64_t size_if_there(const fs::path& file) {
  std::error_code gone;
  const uint64_t size = fs::file_size(file, gone);
  return gone ? 0 : size;
}

std::optional<Source> read_alias(const fs::path& file) {
  try {
    const Json json = unpack(read_file(file));
    return Source{json.at(0), {CodeKind::source, json.at(1), json.at(2), json.at(3)}};
  } catch (const std::exception&) {
    return std::nullopt;  // Absent or damaged: either way the binary's origin is unknown.
  }
}

}  // namespace

Bytes Spool::size() const {
  Bytes total;
  std::set<fs::path> counted_names;
  std::vector<fs::path> folders{PassFolder{inbox()}.captures(), damaged()};
  for (const fs::path& pass : list_folder(passes())) folders.push_back(PassFolder{pass}.captures());
  for (const fs::path& folder : folders) {
    for (const fs::path& capture : list_folder(folder)) {
      for (const fs::path& file : list_folder(capture)) {
        if (file.extension() == ".bin" && counted_names.insert(file.filename()).second) {
          total.count += size_if_there(file);
        }
      }
    }
  }
  return total;
}

FileFill Spool::add_blob(const fs::path& capture, std::string_view bytes,
                         std::string_view extension) const {
  const std::string checksum = digest(bytes);
  const std::string name = checksum + std::string(extension);
  const fs::path shared = root_ / "blobs" / name;
  make_private_folders(capture);
  make_private_folders(shared.parent_path());
  std::error_code unlinked;
  if (size_if_there(shared) == bytes.size()) fs::create_hard_link(shared, capture / name, unlinked);
  if (size_if_there(capture / name) != bytes.size()) {
    write_file(capture / name, bytes);
    fs::create_hard_link(capture / name, shared, unlinked);
  }
  return {capture / name, checksum};
}

void Spool::publish(const fs::path& capture, std::string_view name, Launch launch) const {
  for (Memory& memory : launch.memory)
    memory.fill = add_blob(capture, *std::get<BytesFill>(memory.fill).bytes, ".bin");
  const bool is_source = launch.program->kind == CodeKind::source;
  const fs::path code = add_blob(capture, launch.program->code, is_source ? ".cl" : ".code").path;
  write_file(capture / fmt::format("{}.json", name),
             format_capture(launch, code.filename().native()));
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

void Spool::add(const Alias& alias) const {
  const auto& [id, spec] = alias.source;
  make_private_folders(root_ / "aliases");
  write_file(root_ / "aliases" / alias.digest,
             pack(Json::array({id, spec.code, spec.options, spec.directory})));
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
    : folder_{path}, lock_(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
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
