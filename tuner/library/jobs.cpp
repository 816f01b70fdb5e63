#include "tuner/library/jobs.hpp"

#include <algorithm>

#include "common/opencl/origin.hpp"
#include "store/database/acl_rows.hpp"
#include "tuner/library/job_meter.hpp"

namespace lwstune {
namespace {

constexpr std::string_view acl_no_id = "no_config_id";

// Converts a stored size to the dimensions of `global`; nothing if it is not allowed there.
std::optional<Size> fitted(const Size& local, const Size& global, const Terms& terms,
                           const Limits& limits) {
  if (local.is_null()) return local;
  const Size own(global.dims(), local.begin());
  const bool is_legal = own.items() == local.items() && fits(own, limits) &&
                        (terms.fit != Fit::exact || divides(own, global));
  const bool is_listed = terms.candidates.empty() || std::ranges::count(terms.candidates, own) > 0;
  return is_legal && is_listed ? std::optional(own) : std::nullopt;
}

}  // namespace

void Jobs::read_stores() {
  const DeviceId& device = state_.device.facts.id;
  std::map<std::string, AclRow, std::less<>> imported;
  std::map<std::string, Result, std::less<>> tuned;
  state_.attempt([&](const LayeredStore& stores) {
    stores.each([&](const Store& store) {
      for (const AclRow& row : acl_rows(store, device)) imported.emplace(row.id, row);
      for (const Result& result : store.results_of_program({})) {
        if (result.device == device &&
            state_.settings.can_use(result, result.config.shape.global, thread_stack_size()))
          tuned.emplace(result.config_id.text, result);
      }
    });
  });
  const std::lock_guard lock(mutex_);
  imported_ = std::move(imported);
  tuned.merge(tuned_);
  tuned_ = std::move(tuned);
}

// Newer Arm Compute Library files add _<GPU>_MP<compute units> to an id, so match that form too.
const AclRow* Jobs::imported(std::string_view id) const {
  const std::string ending = fmt::format("_MP{}", state_.info.compute_units);
  for (auto row = imported_.lower_bound(id); row != imported_.end() && row->first.starts_with(id);
       ++row) {
    const std::string_view rest = std::string_view(row->first).substr(id.size());
    if (rest.empty() ||
        (rest.front() == '_' && rest.ends_with(ending) && std::ranges::count(rest, '_') == 2))
      return &row->second;
  }
  return nullptr;
}

std::optional<Size> Jobs::lookup(std::string_view id) const {
  if (id.empty() || id == acl_no_id) return std::nullopt;
  const std::lock_guard lock(mutex_);
  if (const AclRow* row = imported(id)) return row->local;
  const auto found = tuned_.find(id);
  return found != tuned_.end() && found->second.outcome >= Outcome::baseline_best
             ? std::optional(found->second.candidate.local)
             : std::nullopt;
}

std::optional<int32_t> Jobs::batch_modifier(std::string_view id) const {
  if (!state_.has_batch_modifier) return std::nullopt;
  const std::lock_guard lock(mutex_);
  if (const AclRow* row = imported(id)) return row->wbsm;
  const auto found = tuned_.find(id);
  return found != tuned_.end() ? found->second.candidate.batch : std::nullopt;
}

std::optional<Size> Jobs::known(std::string_view id, const Job& job, const Terms& terms,
                                bool must_be_settled) const {
  Limits limits = state_.device.facts.limits;
  if (job.kernel != nullptr)
    limits.max_group = info<size_t>(api.clGetKernelWorkGroupInfo, job.kernel, state_.device.handle,
                                    CL_KERNEL_WORK_GROUP_SIZE);
  const auto fit = [&](const Size& local) {
    return fitted(local, job.range.global, terms, limits);
  };
  const std::lock_guard lock(mutex_);
  if (const AclRow* row = imported(id); row != nullptr && fit(row->local)) return fit(row->local);
  const auto found = tuned_.find(id);
  if (found == tuned_.end()) return std::nullopt;
  const Result& result = found->second;
  if (must_be_settled && result.outcome >= Outcome::baseline_best &&
      result.level < terms.level.value_or(state_.settings.level))
    return std::nullopt;
  // An id is tuned for its first global work size only; where that result does not fit, the job
  // keeps its own size.
  return result.outcome == Outcome::tuned ? fit(result.candidate.local).value_or(job.range.local)
                                          : job.range.local;
}

Size Jobs::tune(std::string_view id, const Job& job) {
  if (id.empty() || id == acl_no_id) return job.range.local;
  if (!job.run || job.range.global.is_null() || job.range.global.items() == 0)
    fail<UsageError>("a job needs a range and a callback that runs it");
  const Terms terms = state_.feasible(job.terms);
  if (const std::optional<Size> local = known(id, job, terms, true)) return *local;
  if (searches_.may_search(terms)) {
    if (job.queue != nullptr) check(api.clFinish(job.queue), "wait for the job's queue");
    Result pending =
        Result::pending(state_.device.facts.id, {.shape = {job.range.global, job.range.local},
                                                 .terms = terms_of(terms.fit, terms.candidates)});
    pending.config_id.text = id;
    pending.config.kernel =
        job.kernel != nullptr ? info_text(api.clGetKernelInfo, job.kernel, CL_KERNEL_FUNCTION_NAME)
                              : std::string(id);
    const Result result =
        searches_.sweep(pending, terms, [&](Engine& /*engine*/, const Request& request) {
          return search_job(state_, job, terms, request);
        });
    if (is_temporary(result.reason)) return known(id, job, terms, false).value_or(job.range.local);
    const std::lock_guard lock(mutex_);
    Result& kept = tuned_.try_emplace(std::string(id), result).first->second;
    if (result.outcome != Outcome::pending) kept = result;
    // Mark it fully searched, in memory only, so that this process does not tune the id again.
    kept.level = Level::exhaustive;
  }
  return known(id, job, terms, false).value_or(job.range.local);
}

SizeTable Jobs::table() const {
  const std::lock_guard lock(mutex_);
  SizeTable sizes;
  for (const auto& [id, row] : imported_) sizes[id] = row.local;
  for (const auto& [id, result] : tuned_) {
    if (result.outcome >= Outcome::baseline_best)
      sizes.emplace(id, with_three_axes(result.candidate.local));
  }
  return sizes;
}

void Jobs::import(const SizeTable& sizes) {
  std::vector<AclRow> rows;
  for (const auto& [id, local] : sizes) {
    if (id.empty() || local.items() == 0)
      fail<UsageError>("the size table has an empty id, or an axis of zero at '{}'", id);
    rows.push_back({id, with_three_axes(local)});
  }
  state_.use([&](const LayeredStore& stores) {
    Transaction transaction(stores.top().database());
    put_acl_rows(stores.top(), state_.device.facts.id, rows);
    transaction.commit();
  });
  read_stores();
}

}  // namespace lwstune
