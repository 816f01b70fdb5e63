#include "store/database/merge.hpp"

#include <algorithm>
#include <tuple>

#include "store/database/acl_rows.hpp"
#include "store/database/mnn_records.hpp"
#include "store/database/prune.hpp"
#include "store/database/records.hpp"
#include "store/database/validate.hpp"

namespace lwstune {
namespace {

// A sort key for how much evidence a result rests on, most important part first.
auto support(const Result& result) {
  // Seeing a kernel's output change outweighs any number of runs in which it did not.
  const bool unsafe =
      result.reason == Reason::not_repeatable || result.reason == Reason::output_differs;
  const bool measured = result.outcome >= Outcome::baseline_best;
  return std::tuple(result.outcome != Outcome::pending, unsafe, result.checks, measured,
                    result.in_program.has_value(), result.has_tried_copies, result.level,
                    result.comparison.pairs, result.date);
}

class Merger {
 public:
  Merger(const Store& from, const Store& into, const Filter& filter, const MergeOptions& options)
      : from_(from), into_(into), filter_(filter), options_(options) {}

  MergeReport run() {
    for (const DeviceFacts& device : from_.devices()) {
      if (!filter_.picks(device.id)) continue;
      into_.put(device);
      std::vector<AclRow> rows = acl_rows(from_, device.id);
      std::erase_if(rows, [&](const AclRow& row) { return !filter_.picks_id(row.id); });
      for (const AclRow& row : rows) checked("ACL row", row.id, [&] { validate(row); });
      report_.acl_rows += put_acl_rows(into_, device.id, rows);
      if (!filter_.any_kernel()) continue;
      for (const Record& record : all_records(from_, device.id)) {
        if (is_wanted(record)) put_record(into_, record);
      }
    }
    for (const Result& result : from_.results()) {
      if (filter_.picks(result) && result.outcome != Outcome::pending && result.guards.empty() &&
          !result.is_superseded())
        add(result);
    }
    for (const BinaryEntry& entry : from_.binaries()) {
      if (filter_.picks(entry.device) && is_wanted(entry.program) && !entry.is_superseded)
        add(entry);
    }
    for (const std::string& digest : from_.alias_digests()) {
      auto source = from_.source_of(digest);
      if (!source || !programs_.contains(source->id)) continue;
      options_.code ? into_.put(Alias{digest, std::move(*source)})
                    : void(++report_.sources_left_out);
    }
    return report_;
  }

 private:
  bool is_wanted(const Record& record) const {
    if (record.kind == RecordKind::own_cache ||
        (record.kind == RecordKind::mnn && record.name == mnn_with_binaries))
      return options_.binaries;
    return record.kind != RecordKind::superseded &&
           (options_.code || record.kind != RecordKind::proof);
  }

  bool is_wanted(const ProgramId& program) const {
    return filter_.any_kernel() || programs_.contains(program);
  }

  template <class Check>
  void checked(std::string_view what, std::string_view name, const Check& check) const {
    try {
      check();
    } catch (const Error& error) {
      fail<DamageError>(
          "the store {} is damaged at the {} {:.60}: {}; run lwstune check --repair on it",
          from_.database().path().string(), what, name, error.what());
    }
  }

  // A configuration's results with guards come and go with its result without.
  void add(Result result) {
    std::vector<Result> family = from_.guarded_results(result.device, result.config_id);
    const auto lacks_code = [&](const Result& guarded) {
      return guarded.guards.needs_copy && !options_.binaries;
    };
    if (std::erase_if(family, lacks_code) > 0) result.has_tried_copies = false;
    family.push_back(result);
    for (Result& member : family) {
      checked("result for", member.label(), [&] { validate(member); });
      // No file can claim checks that this release does not have, and so escape later ones.
      member.checks = std::min(member.checks, checks_version);
      programs_.insert({member.config.program, member.candidate_program});
    }
    if (std::ranges::any_of(family, &Result::trusted) && !options_.trusted) {
      ++report_.trusted_left_out;
      return;
    }
    const auto own = into_.result(result.device, result.config_id);
    if (own && !own->is_superseded() && !is_better_supported(family.back(), *own)) {
      ++report_.kept;
      return;
    }
    ++(own ? report_.replaced : report_.added);
    into_.remove_guarded(result.device, result.config_id);
    for (const Result& member : family) {
      into_.put(member);
      changed_.insert(
          {{member.device, member.config.program}, {member.device, member.candidate_program}});
      if (const auto landscape =
              options_.landscapes ? from_.landscape(member.device, member.config_id, member.guards)
                                  : std::nullopt)
        into_.put(member.device, member.config_id, *landscape, member.guards);
    }
  }

  bool has_binary(const BinaryEntry& entry) const {
    try {
      return into_.binary(entry.device, entry.program).has_value();
    } catch (const DamageError&) {
      return false;
    }
  }

  // A binary may hold code compiled for its store's winning local work sizes, so it is replaced
  // whenever a result of its program is.
  void add(const BinaryEntry& entry) {
    programs_.insert(entry.program);
    if (!options_.binaries) {
      ++report_.binaries_left_out;
    } else if (changed_.contains({entry.device, entry.program}) || !has_binary(entry)) {
      if (const auto binary = from_.binary(entry.device, entry.program)) {
        into_.put(entry.device, entry.program, *binary, entry.date);
        ++report_.binaries;
      }
    }
  }

  const Store& from_;
  const Store& into_;
  const Filter& filter_;
  const MergeOptions& options_;
  MergeReport report_;
  std::set<ProgramId> programs_;
  std::set<std::pair<DeviceId, ProgramId>> changed_;
};

}  // namespace

bool is_better_supported(const Result& a, const Result& b) {
  return support(a) > support(b);
}

MergeReport merge(const Store& from, const Store& into, const Filter& filter,
                  const MergeOptions& options) {
  Transaction transaction(into.database());
  const Bytes before = into.size();
  MergeReport report = Merger(from, into, filter, options).run();
  if (options.size_limit)
    report.was_pruned = make_room_for_import(into, before, *options.size_limit);
  transaction.commit();
  return report;
}

MergeReport export_store(const Store& from, const fs::path& file, const Filter& filter,
                         const MergeOptions& options) {
  const ScratchFolder scratch(fs::absolute(file).parent_path());
  const fs::path draft = scratch.path() / "store.db";
  MergeReport report;
  {
    const Store copy = Store::open(draft);
    report = merge(from, copy, filter, options);
    copy.database().script("VACUUM");
  }
  share_file(draft);
  if (rename(draft.c_str(), file.c_str()) != 0) fail_on_file("write", file);
  return report;
}

}  // namespace lwstune
