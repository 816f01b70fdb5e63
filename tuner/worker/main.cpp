// The worker: candidates run in this separate process, so a crash or hang ends nothing else.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "common/internal_variables.hpp"
#include "common/opencl/kernel_ids.hpp"
#include "common/settings.hpp"
#include "common/skip_launch.hpp"
#include "store/formats/workload_file.hpp"
#include "tuner/measure/peaks.hpp"
#include "tuner/transform/variants.hpp"
#include "tuner/worker/compiler_pool.hpp"
#include "tuner/worker/engine.hpp"
#include "tuner/worker/protocol.hpp"

namespace lwstune {
namespace {

class Worker {
 public:
  explicit Worker(Heartbeat& heartbeat) : heartbeat_(heartbeat) {}

  Reply handle(const Order& order) {
    try {
      subject_ = order.subject;
      launches_.clear();
      variants_.clear();
      heartbeat_.variants = 0;
      for (const WorkloadRef& workload : subject_.workloads) launches_.push_back(load(workload));
      // Relative #include paths start from the program's directory. It may be missing on another
      // machine and may not be needed, so a failure is ignored.
      if (!launches_.empty()) std::ignore = chdir(launches_.front().program->directory.c_str());
      return std::visit([this](const auto& what) -> Reply { return this->perform(what); },
                        order.what);
    } catch (const DeviceLost&) {
      throw;
    } catch (const SkipLaunch& skip) {
      return Failure{skip.reason, skip.what()};
    } catch (const std::exception& error) {
      return Failure{Reason::bad_workload, error.what()};
    }
  }

 private:
  Launch load(const WorkloadRef& workload) {
    auto found = files_.find(workload.file);
    if (found == files_.end()) {
      // Tasks come by weight, so a large file's launches are asked for in turn with others'.
      std::erase_if(files_, [](const auto& file) { return file.second.size() == 1; });
      found = files_.emplace(workload.file, read_workload(workload.file)).first;
    }
    Launch launch = found->second.at(workload.index);
    launch.usage = workload.usage;
    return launch;
  }

  Device pick_device() {
    if (devices_.empty()) {
      open_loader(variable(internal::loader));
      devices_ = all_devices();
    }
    const std::optional<Provenance> from =
        launches_.empty() ? std::nullopt : launches_.front().captured;
    if (from && subject_.device.empty()) {
      try {
        Device own = device_.facts.id == from->device
                         ? device_
                         : find_device(devices_, from->device, from->compute_units);
        own.properties = from->properties;
        return own;
      } catch (const Error&) {
        if (subject_.is_strict) throw;
      }
    }
    Device chosen = choose_device(devices_, subject_.device);
    if (from && from->device == chosen.facts.id) chosen.properties = from->properties;
    return chosen;
  }

  Engine& engine() {
    try {
      Device device = pick_device();
      // A program alone, without a launch, has no properties and is built under any.
      if (engine_ && device_.facts.id == device.facts.id &&
          (device_.properties == device.properties || launches_.empty() ||
           launches_.front().kernel.empty()))
        return *engine_;
      device_ = device;
      // A CPU driver's binary lacks the code for the sizes that run after it is loaded.
      BuildElsewhere elsewhere;
      if (device.facts.type != DeviceType::cpu)
        elsewhere = [this](const std::vector<ProgramSpec>& specs, bool may_give_up) {
          return pool_.build({{subject_.workloads.front()}, subject_.device, subject_.is_strict},
                             specs, may_give_up);
        };
      return engine_.emplace(
          std::move(device),
          [this](Step step, const Candidate* candidate, const std::optional<VariedRun>& varied) {
            if (candidate != nullptr && candidate->variant &&
                variants_.insert(candidate->parameters()).second)
              ++heartbeat_.variants;
            heartbeat_.enter(step, candidate, varied);
          },
          elsewhere);
    } catch (const Error& error) {
      throw SkipLaunch(Reason::no_device, error.what());
    }
  }

  Resolved perform(Resolve /*order*/) {
    const Launch& launch = launches_.front();
    const Identity identity = identify(*launch.program);
    if (subject_.is_strict && launch.captured && launch.captured->program != identity.id &&
        launch.captured->program != identity.old_id) {
      fail("a header or compiler variable has changed since the program was built");
    }
    // The host has worked the id out already. A workload file is not believed.
    if (subject_.is_strict && launch.captured && launch.captured->program == identity.id &&
        !launch.captured->kernel.empty())
      return {engine().device(), {identity.id, launch.captured->kernel, identity.old_id}};
    const auto ids = ids_.try_emplace({identity.old_id,
                                       launch.space ? terms_of(*launch.space, launch.words) : ""},
                                      *launch.program, identity, parameter_macros(launch))
                         .first;
    return {engine().device(), ids->second.of(launch.kernel)};
  }

  Tuning perform(const Request& request) {
    // A fault in a space is the file's, and one that was not checked before comes to light here.
    if (launches_.front().space) Variants(launches_.front()).check();
    return engine().tune(launches_, request);
  }

  Chosen perform(const Choose& order) { return engine().choose(launches_, order.requests); }

  Binary perform(const TakeBinary& order) {
    std::vector<std::pair<Launch, Candidate>> winners;
    for (const Candidate& candidate : order.winners)
      winners.emplace_back(launches_[winners.size() + 1], candidate);
    return engine().take_binary(*launches_.front().program, order.program, winners);
  }

  Binary perform(const BuildProgram& order) { return engine().build_binary(order.spec); }

  Peaks perform(MeasurePeaks /*order*/) { return measure_peaks(pick_device()).value_or(Peaks{}); }

  Heartbeat& heartbeat_;
  Subject subject_;
  std::vector<Launch> launches_;
  std::map<std::string, std::vector<Launch>> files_;
  std::vector<Device> devices_;
  Device device_;  // The engine's.
  std::set<Values> variants_;
  std::map<std::pair<ProgramId, std::string>, KernelIds> ids_;
  std::optional<Engine> engine_;
  CompilerPool pool_;
};

[[noreturn]] void serve() {
  void* shared =
      mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, heartbeat_descriptor, 0);
  if (shared == MAP_FAILED) fail("this program is started by lwstune, not by hand");
  // Never destroyed: releasing a context whose device is lost may hang.
  auto& worker = *new Worker(*static_cast<Heartbeat*>(shared));
  for (std::string stream; receive_some(socket_descriptor, stream);) {
    const std::optional<Order> order = take_order(stream);
    if (order && !send_all(socket_descriptor, encode(worker.handle(*order)))) break;
  }
  _exit(0);
}

}  // namespace
}  // namespace lwstune

int main() {
  try {
    lwstune::serve();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
}
