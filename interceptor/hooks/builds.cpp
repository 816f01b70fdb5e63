// Hooks for clBuildProgram and clCompileProgram. A build loads the program's plans from the stores,
// and uses a stored binary in place of compiling where it can.

#include "interceptor/hooks/builds.hpp"
#include "common/opencl/origin.hpp"
#include "common/opencl/program_id.hpp"
#include "interceptor/apply/copy_program.hpp"
#include "interceptor/hooks/cached_programs.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/own_caches.hpp"
#include "interceptor/hooks/store_watcher.hpp"
#include "interceptor/hooks/stores.hpp"
#include "store/spool/journal_timer.hpp"

namespace lwstune {
namespace {

using Notify = void (*)(cl_program, void*);

struct BuildCall {
  cl_program program;
  cl_uint count;
  const cl_device_id* devices;
  const char* options;
  Notify notify;
  void* data;

  // Whether the call is valid and for this device. Any other goes to the driver for its error code.
  bool is_plain(cl_device_id only_device) const {
    return (notify != nullptr || data == nullptr) &&
           (count == 0 ? devices == nullptr
                       : count == 1 && devices != nullptr && *devices == only_device);
  }
};

void open_plans(Build& build, const std::vector<cl_device_id>& devices,
                const LayeredStore& stores) {
  ProgramPlans::Scope scope{.ids = build.ids, .options = build.spec->options};
  if (session().captures() || session().settings.nearest) {
    for (cl_device_id device : devices) scope.devices.push_back(known_device(device).facts.id);
  }
  build.plans = std::make_shared<ProgramPlans>(std::move(scope));
  build.plans->read(stores, session().settings);
  if (session().mode == Mode::capture) watch_store(build.plans);
}

ProgramSpec as_built_now(ProgramSpec spec, const char* options) {
  spec.options = options != nullptr ? options : "";
  std::error_code no_folder;
  spec.directory = fs::current_path(no_folder);
  return spec;
}

// Identifies the program being built, reads its plans, and loads a stored binary if there is one.
class Builder {
 public:
  Builder(const BuildCall& call, const ProgramRecord& record)
      : call_(call),
        devices_(info_list<cl_device_id>(api.clGetProgramInfo, call.program, CL_PROGRAM_DEVICES)),
        is_source_(record.spec.kind == CodeKind::source) {
    const HostStores stores;
    identify_program(record, stores);
    if (build_->skip_reason == Reason::none) open_plans(*build_, devices_, stores);
    if (is_source_ && build_->skip_reason != Reason::linked_program &&
        !session().settings.no_binaries)
      unserved_ = serve(stores);
    if (build_->cached && build_->plans) CopyProgram::credit(build_->plans->copy_build_time());
  }

  std::shared_ptr<const Build> build() const { return build_; }

  // Counts the build and, while capturing, queues the program so that its binary gets stored.
  void report() const {
    if (JournalWriter* counts = stats_journal()) {
      if (build_->cached) counts->count(Counter::served);
      if (unserved_ != Reason::none) counts->count_build(unserved_);
    }
    if (session().captures() && is_source_) attempt(note_own_caches);
    const bool worth_storing = unserved_ == Reason::no_binary ||
                               unserved_ == Reason::binary_rejected ||
                               (build_->cached && session().keeps());
    if (!session().captures() || !worth_storing || journal() == nullptr) return;
    const KnownDevice& device = known_device(devices_.front());
    Launch build{.program = build_->spec, .captured = provenance(device.facts, {build_->id()})};
    build.captured->build_time = Clock::now() - start_;
    if (capturer().has_room(Spool(session().settings.store).room_for(*build.program)))
      capturer().publish(
          session().pass.captures() / PassFolder::key(device.facts.id, build_->id().text), "build",
          build);
  }

 private:
  void identify_program(const ProgramRecord& record, const LayeredStore& stores) {
    ProgramSpec spec = as_built_now(record.spec, call_.options);
    if (std::optional<Source> source =
            spec.kind == CodeKind::binary ? source_of(stores, digest(spec.code)) : std::nullopt) {
      spec = std::move(source->spec);
      const Identity then =
          identify(spec, spec.headers.empty() ? HeaderSource::files : HeaderSource::copies);
      build_->ids = source->id == then.id || source->id == then.old_id ? KernelIds(spec, then)
                                                                       : KernelIds(source->id);
    } else {
      identity_ = identify(spec);
      spec.headers = identity_.files;
      build_->ids = KernelIds(spec, identity_);
      if (spec.kind == CodeKind::binary && session().mode == Mode::tune)
        build_->binary_place = place_of_binary(spec.code);
    }
    build_->spec = std::make_shared<const ProgramSpec>(std::move(spec));
    build_->skip_reason = record.skip_reason;
    // The other devices keep the earlier build, so one id would not describe the program.
    const auto earlier = build_of(call_.program);
    if (earlier && call_.count != 0 && call_.count < devices_.size() &&
        (earlier->id() != build_->id() || earlier->skip_reason != Reason::none)) {
      build_->skip_reason = Reason::several_devices;
    }
  }

  // Tries to load a stored binary. Returns why none was used, or Reason::none.
  Reason serve(const LayeredStore& stores) {
    if (devices_.size() != 1 || !call_.is_plain(devices_.front())) return Reason::several_devices;
    if (!identity_.unpinned.empty()) return Reason::unpinned_include;
    if (identity_.uses_time) return Reason::time_macro;
    return stores.offer_binaries(known_device(devices_.front()).facts.id,
                                 {identity_.id, identity_.old_id}, [&](Binary& binary) {
                                   build_->cached = load_cached_program(
                                       call_.program, devices_.front(), call_.options, binary);
                                   return build_->cached != nullptr;
                                 });
  }

  BuildCall call_;
  std::vector<cl_device_id> devices_;
  bool is_source_;
  std::shared_ptr<Build> build_ = std::make_shared<Build>();
  Identity identity_;
  Clock::time_point start_ = Clock::now();
  Reason unserved_ = Reason::none;
};

std::shared_ptr<const Build> exchange_build(ProgramRecord& record,
                                            std::shared_ptr<const Build> build) {
  const std::lock_guard lock(state_mutex());
  return std::exchange(record.build, std::move(build));
}

// OpenCL forbids rebuilding a program that has kernels. If they were created from a CachedProgram
// the driver cannot know that, so the hook must refuse.
enum class Kernels : uint8_t { none, own, of_cached_program };

Kernels kernels_of(const ProgramRecord& record) {
  const std::lock_guard lock(state_mutex());
  if (record.kernels == 0) return Kernels::none;
  return record.build && record.build->cached ? Kernels::of_cached_program : Kernels::own;
}

bool changed_nothing(cl_int error) {
  return error == CL_INVALID_VALUE || error == CL_INVALID_DEVICE || error == CL_INVALID_OPERATION;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, Notify notify, void* data) {
  const BuildTimer timer(journal());
  const auto original = [&] {
    return api.clBuildProgram(program, count, devices, options, notify, data);
  };
  ProgramRecord* record = programs.find(program);
  if (record == nullptr) return original();
  const Kernels attached = kernels_of(*record);
  if (attached == Kernels::of_cached_program) return CL_INVALID_OPERATION;

  std::optional<Builder> builder;
  if (attached == Kernels::none) {
    attempt([&] {
      builder.emplace(BuildCall{program, count, devices, options, notify, data}, *record);
    });
  }
  // Set the build before calling the driver, since the host's callback may create kernels. The
  // callback may also release the program, so the record is retained until the end.
  programs.retain(program);
  const auto build = builder ? builder->build() : nullptr;
  auto earlier = exchange_build(*record, build);
  cl_int error = CL_SUCCESS;
  if (!build || !build->cached) {
    error = original();
  } else if (notify != nullptr) {
    notify(program, data);
  }
  if (changed_nothing(error)) exchange_build(*record, std::move(earlier));
  if (builder && error == CL_SUCCESS) attempt([&] { builder->report(); });
  programs.release(program);
  return error;
}

// Drivers differ on whether clCompileProgram accepts a program that has kernels. To get this
// driver's answer, really build the host's program and create a kernel from it.
Handle<cl_kernel> build_from_source(cl_program program) {
  Handle<cl_kernel> made;
  attempt([&] {
    check(api.clBuildProgram(program, 0, nullptr, build_of(program)->spec->options.c_str(), nullptr,
                             nullptr),
          "build");
    const std::string names = info_text(api.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    made = create("create a kernel", api.clCreateKernel, program,
                  names.substr(0, names.find(';')).c_str());
  });
  return made;
}

// Null unless the program and its headers are all sources.
std::shared_ptr<const Source> compiled_source(const ProgramRecord& record, const char* options,
                                              cl_uint header_count, const cl_program* headers,
                                              const char** names) {
  if (record.spec.kind != CodeKind::source || record.skip_reason != Reason::none ||
      (header_count != 0 && (headers == nullptr || names == nullptr)))
    return nullptr;
  ProgramSpec spec = as_built_now(record.spec, options);
  spec.linking.emplace();
  for (cl_uint at = 0; at < header_count; ++at) {
    const ProgramRecord* header = programs.find(headers[at]);
    if (header == nullptr || names[at] == nullptr) return nullptr;
    spec.linking->headers.try_emplace(names[at], header->spec.code);
  }
  return std::make_shared<const Source>(Source{identify(spec).id, spec});
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices,
                       const char* options, cl_uint header_count, const cl_program* headers,
                       const char** names, Notify notify, void* data) {
  const BuildTimer timer(journal());
  ProgramRecord* record = programs.find(program);
  const Kernels attached = record != nullptr ? kernels_of(*record) : Kernels::own;
  const auto kernel =
      attached == Kernels::of_cached_program ? build_from_source(program) : Handle<cl_kernel>();
  // Clear the build before the call, since the host's callback may query the program.
  auto earlier = record != nullptr ? exchange_build(*record, nullptr) : nullptr;
  programs.retain(program);
  const cl_int error = api.clCompileProgram(program, count, devices, options, header_count, headers,
                                            names, notify, data);
  if (record != nullptr && changed_nothing(error)) exchange_build(*record, std::move(earlier));
  std::shared_ptr<const Source> compiled;
  if (record != nullptr && error == CL_SUCCESS)
    attempt([&] { compiled = compiled_source(*record, options, header_count, headers, names); });
  if (const std::lock_guard lock(state_mutex()); record != nullptr && !changed_nothing(error))
    record->compiled.swap(compiled);
  programs.release(program);
  return error;
}

}  // namespace

std::shared_ptr<const Build> linked_build(cl_program program, ProgramSpec spec) {
  const Identity identity = identify(spec);
  spec.headers = identity.files;
  const auto build = std::make_shared<Build>(
      Build{KernelIds(spec, identity), std::make_shared<const ProgramSpec>(spec)});
  open_plans(*build, info_list<cl_device_id>(api.clGetProgramInfo, program, CL_PROGRAM_DEVICES),
             HostStores());
  return build;
}

void hook_builds(Table& table) {
  hook(table.clBuildProgram, build_program);
  hook(table.clCompileProgram, compile_program);
}

}  // namespace lwstune
