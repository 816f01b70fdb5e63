// clBuildProgram: the one moment at which a host reads the store.

#include "interceptor/follower.hpp"
#include "interceptor/hooks.hpp"
#include "interceptor/serving.hpp"
#include "interceptor/shelf.hpp"
#include "runtime/origin.hpp"
#include "runtime/program_id.hpp"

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

  // Only the driver knows how it answers a faulty call.
  bool is_plain(cl_device_id only_device) const {
    return (notify != nullptr || data == nullptr) &&
           (count == 0 ? devices == nullptr
                       : count == 1 && devices != nullptr && *devices == only_device);
  }
};

// Works out what a build will make, and makes it from a stored binary if that can be done.
class Builder {
 public:
  Builder(const BuildCall& call, const ProgramRecord& record)
      : call_(call),
        devices_(info_list<cl_device_id>(api.clGetProgramInfo, call.program, CL_PROGRAM_DEVICES)),
        is_source_(record.spec.kind == CodeKind::source) {
    const Shelf shelf;
    identify_program(record, shelf);
    if (build_->obstacle == Reason::none) open_plans(shelf);
    if (is_source_ && !session().settings.no_binaries) unserved_ = serve(shelf);
  }

  std::shared_ptr<const Build> build() const { return build_; }

  void report() const {
    if (JournalWriter* counts = tally()) {
      if (build_->stand_in) counts->count(Counter::served);
      if (unserved_ != Reason::none) counts->count_build(unserved_);
    }
    const bool worth_storing = unserved_ == Reason::no_binary ||
                               unserved_ == Reason::binary_rejected ||
                               (build_->stand_in && session().keeps());
    if (!session().captures() || !worth_storing || journal() == nullptr) return;
    const KnownDevice& device = known_device(devices_.front());
    Spool(session().settings.store)
        .publish(session().pass.captures() / PassFolder::key(device.facts.id, build_->id.text),
                 "build",
                 {.program = build_->spec, .captured = provenance(device.facts, build_->id)});
  }

 private:
  void identify_program(const ProgramRecord& record, const Shelf& shelf) {
    ProgramSpec spec = record.spec;
    spec.options = call_.options != nullptr ? call_.options : "";
    std::error_code no_folder;
    spec.directory = fs::current_path(no_folder);
    std::optional<Source> source;
    if (spec.kind == CodeKind::binary) source = shelf.source_of(digest(spec.code));
    if (!source) {
      identity_ = identify(spec);
      source = Source{identity_.id, std::move(spec)};
    }
    build_->id = source->id;
    build_->spec = std::make_shared<const ProgramSpec>(std::move(source->spec));
    build_->obstacle = record.obstacle;
    // The other devices keep the earlier build, so one id would not describe the program.
    const auto earlier = build_of(call_.program);
    if (earlier && call_.count != 0 && call_.count < devices_.size() &&
        (earlier->id != build_->id || earlier->obstacle != Reason::none)) {
      build_->obstacle = Reason::several_devices;
    }
  }

  void open_plans(const Shelf& shelf) {
    build_->plans = std::make_shared<PlanBook>(PlanBook{build_->id});
    if (session().captures() || session().settings.nearest) {
      for (cl_device_id device : devices_)
        build_->plans->devices.push_back(known_device(device).facts.id);
    }
    shelf.load_plans(*build_->plans);
    if (session().mode == Mode::capture) follow_store(build_->plans);
  }

  Reason serve(const Shelf& shelf) {
    if (devices_.size() != 1 || !call_.is_plain(devices_.front())) return Reason::several_devices;
    if (!identity_.unpinned.empty()) return Reason::unpinned_include;
    if (identity_.uses_time) return Reason::time_macro;
    return shelf.offer_binaries(
        known_device(devices_.front()).facts.id, build_->id, [&](Binary& binary) {
          build_->stand_in = make_stand_in(call_.program, devices_.front(), call_.options, binary);
          return build_->stand_in != nullptr;
        });
  }

  BuildCall call_;
  std::vector<cl_device_id> devices_;
  bool is_source_;
  std::shared_ptr<Build> build_ = std::make_shared<Build>();
  Identity identity_;
  Reason unserved_ = Reason::none;
};

std::shared_ptr<const Build> exchange_build(ProgramRecord& record,
                                            std::shared_ptr<const Build> build) {
  const std::lock_guard lock(books());
  return std::exchange(record.build, std::move(build));
}

// A program with kernels may not be built again. The driver refuses that by itself unless the
// kernels belong to a stand-in.
enum class Kernels : uint8_t { none, own, of_stand_in };

Kernels kernels_of(const ProgramRecord& record) {
  const std::lock_guard lock(books());
  if (record.kernels == 0) return Kernels::none;
  return record.build && record.build->stand_in ? Kernels::of_stand_in : Kernels::own;
}

bool changed_nothing(cl_int error) {
  return error == CL_INVALID_VALUE || error == CL_INVALID_DEVICE || error == CL_INVALID_OPERATION;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, Notify notify, void* data) {
  const auto original = [&] {
    return api.clBuildProgram(program, count, devices, options, notify, data);
  };
  ProgramRecord* record = programs.find(program);
  if (record == nullptr) return original();
  const Kernels attached = kernels_of(*record);
  if (attached == Kernels::of_stand_in) return CL_INVALID_OPERATION;

  std::optional<Builder> builder;
  if (attached == Kernels::none) {
    attempt([&] {
      builder.emplace(BuildCall{program, count, devices, options, notify, data}, *record);
    });
  }
  // In place before the driver is called, since the callback may create kernels. It may also
  // release the program, so the record is held until the end.
  programs.retain(program);
  const auto build = builder ? builder->build() : nullptr;
  auto earlier = exchange_build(*record, build);
  cl_int error = CL_SUCCESS;
  if (!build || !build->stand_in) {
    error = original();
  } else if (notify != nullptr) {
    notify(program, data);
  }
  if (changed_nothing(error)) exchange_build(*record, std::move(earlier));
  if (builder && error == CL_SUCCESS) attempt([&] { builder->report(); });
  programs.release(program);
  return error;
}

// Drivers differ on whether a program that has kernels can be compiled, so the driver is asked with
// one that has.
Handle<cl_kernel> build_after_all(cl_program program) {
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

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices,
                       const char* options, cl_uint header_count, const cl_program* headers,
                       const char** names, Notify notify, void* data) {
  ProgramRecord* record = programs.find(program);
  const Kernels attached = record != nullptr ? kernels_of(*record) : Kernels::own;
  const auto kernel =
      attached == Kernels::of_stand_in ? build_after_all(program) : Handle<cl_kernel>();
  // Before the call, since its callback may ask about the program.
  auto earlier = record != nullptr ? exchange_build(*record, nullptr) : nullptr;
  programs.retain(program);
  const cl_int error = api.clCompileProgram(program, count, devices, options, header_count, headers,
                                            names, notify, data);
  if (record != nullptr && changed_nothing(error)) exchange_build(*record, std::move(earlier));
  programs.release(program);
  return error;
}

}  // namespace

void hook_builds(Table& table) {
  hook(table.clBuildProgram, build_program);
  hook(table.clCompileProgram, compile_program);
}

}  // namespace lwstune
