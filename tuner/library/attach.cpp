#include <dlfcn.h>

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>
#include <algorithm>
#include <lwstune/attach.hpp>
#include <mutex>

#include "common/internal_variables.hpp"
#include "common/opencl/library_file.hpp"
#include "common/opencl/opencl.hpp"
#include "common/settings.hpp"
#include "store/spool/journal.hpp"
#include "store/spool/spool.hpp"
#include "tuner/jobs/task_files.hpp"
#include "tuner/library/imports.hpp"
#include "tuner/worker/installation.hpp"
#include "tuner/worker/process.hpp"
#include "tuner/worker/protocol.hpp"

namespace lwstune {
namespace {

struct Attachment {
  AttachOptions options;
  PassFolder inbox{};                   // Empty if this process captures nothing for `tune_now`.
  Variables variables = environment();  // For the tuner, as they were before a loader changed any.
  pid_t process = getpid();
  std::mutex mutex{};

  void log(Severity severity, std::string_view message) const {
    if (options.log) options.log(severity, message);
  }
};

// Never destroyed, since it is needed at exit.
Attachment* attachment = nullptr;

// What the interceptor answers through this loader; null if it is not in place there.
void* ask_interceptor(const std::string& loader, const char* query) {
  void* library = dlopen(loader.c_str(), RTLD_NOW | RTLD_NOLOAD);
  auto* const ask = library != nullptr ? reinterpret_cast<void* (*)(const char*)>(
                                             dlsym(library, "clGetExtensionFunctionAddress"))
                                       : nullptr;
  return ask != nullptr ? ask(query) : nullptr;
}

void set_variables(Attachment& own) {
  const AttachOptions& options = own.options;
  const Settings settings = Settings::from_environment();
  const std::string store = options.store.value_or(settings.store);
  const std::string shipped = options.shipped_store.value_or(settings.shipped_store);
  if (store.empty()) fail<UsageError>("attach needs a store on disk");
  Variables chosen{{"LWSTUNE_STORE", fs::absolute(store)},
                   {"LWSTUNE_SHIPPED_STORE", shipped.empty() ? "" : fs::absolute(shipped)},
                   {"LWSTUNE_LEVEL", std::string(name_of(options.level))},
                   {"LWSTUNE_SPECIALIZE", options.specialize ? "1" : "0"},
                   {internal::mode, "run"}};
  try {
    if (const PassFolder inbox{Spool(store).inbox()}; options.level != Level::none) {
      inbox.make();
      Journal::drop_ended(inbox.journal(), spared_journals);
      chosen[internal::mode] = name_of(Mode::capture);
      chosen[internal::pass] = inbox.path;
      if (!options.use_service) own.inbox = inbox;
    }
  } catch (const Error& error) {
    own.log(Severity::warning, fmt::format("{}; nothing is tuned", error.what()));
  }
  for (const auto& [name, value] : chosen)
    setenv(name.c_str(), (own.variables[name] = value).c_str(), 1);
  own.variables[internal::mode] = name_of(Mode::off);
}

void load_interceptor(Variables& for_tuner) {
  const Installation& own = Installation::own();
  if (!fs::exists(own.layer)) fail("{} is missing; install lwstune again", own.layer.string());
  const std::string others = own.without_interceptor(variable("OPENCL_LAYERS"));
  const std::string layers =
      others.empty() ? own.layer.native() : own.layer.native() + ':' + others;
  for (const char* name : {"OPENCL_LAYERS", internal::layers}) setenv(name, layers.c_str(), 1);
  // A loader that comes later, as with a Python module, finds the layer by itself.
  const std::vector<std::string> loaders = loaded_opencl_libraries();
  if (loaders.empty()) return;
  std::string loader = loaders.front();
  for_tuner.try_emplace(internal::loader, loader);
  if (!takes_layers(loader)) {
    setenv(internal::loader, loader.c_str(), 1);
    setenv(internal::folder, own.layer.parent_path().c_str(), 1);
    // Only what the program imports is redirected, so Qualcomm's functions do no harm elsewhere.
    loader = own.shim_folder / "libOpenCL-qcom.so";
    void* shim = dlopen(loader.c_str(), RTLD_NOW);
    if (shim == nullptr) fail("{}", dlerror());
    redirect_opencl_imports(shim);
  }
  if (ask_interceptor(loader, next_table_query) == nullptr)
    fail("OpenCL is in use already, or has no driver; call attach before anything else uses it");
}

// With posix_spawn, which leaves the host's signal handlers and fork handlers alone. Returns what
// the tuner printed.
std::string run_tuner(const Attachment& own) {
  CommandLine command{
      Installation::own().command, "serve", "--once", "--budget",
      fmt::format("{}ms", std::min<Duration>(own.options.budget, std::chrono::years(1)) /
                              std::chrono::milliseconds(1))};
  CommandLine entries = entries_of(own.variables);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_on_file("run", command.front());
  const Descriptor reader(ends[0]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  pid_t child = 0;
  const int cause = posix_spawn(&child, command.front().c_str(), &actions, nullptr,
                                pointers_to(command).data(), pointers_to(entries).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if ((errno = cause) != 0) fail_on_file("run", command.front());
  std::string said;
  while (receive_some(reader.get(), said)) continue;
  if (wait_for(child) != 0) fail("tuning failed: {}", trimmed(said));
  return said;
}

void tune_at_exit() {
  // What the callback refers to may be gone.
  attachment->options.log = {};
  try {
    if (attachment->process == getpid() &&
        std::ranges::any_of(list_folder(attachment->inbox.captures()), is_complete))
      run_tuner(*attachment);
  } catch (const std::exception&) {
    // The captures stay for the next run.
  }
}

}  // namespace

void attach(AttachOptions options) {
  if (attachment != nullptr) fail<UsageError>("attach has been called already");
  auto own = std::unique_ptr<Attachment>(new Attachment{std::move(options)});
  // Under `lwstune tune` or `profile`, the command is in charge.
  if (const std::string mode = variable(internal::mode);
      mode.empty() || mode == name_of(Mode::run) || mode == name_of(Mode::capture)) {
    set_variables(*own);
    load_interceptor(own->variables);
  }
  attachment = own.release();
  if (!attachment->inbox.path.empty()) std::atexit(tune_at_exit);
}

void tune_now() {
  if (attachment == nullptr) fail<UsageError>("call attach first");
  if (attachment->inbox.path.empty()) return;
  const std::lock_guard lock(attachment->mutex);
  const std::string said = run_tuner(*attachment);
  for (const std::string_view line : split(said, '\n')) {
    if (line.starts_with("lwstune: ")) attachment->log(Severity::info, line.substr(9));
  }
  for (const std::string& loader : loaded_opencl_libraries()) {
    if (void* read = ask_interceptor(loader, read_stores_query))
      return reinterpret_cast<void (*)()>(read)();
  }
}

}  // namespace lwstune
