#include "tuner/cli/injection.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <fcntl.h>
#include <unistd.h>
#include <csignal>

#include "common/c_library.hpp"
#include "common/internal_variables.hpp"
#include "common/opencl/library_file.hpp"
#include "common/own_caches.hpp"
#include "common/text.hpp"
#include "store/database/layered_store.hpp"
#include "store/database/records.hpp"
#include "store/spool/spool.hpp"
#include "tuner/cli/run_paths.hpp"
#include "tuner/worker/installation.hpp"

namespace lwstune {

const char* const saw_no_opencl =
    "saw no OpenCL call. The program may not use OpenCL with these arguments, or may have found no "
    "device (see lwstune devices). It cannot be reached if it is linked statically, is setuid, "
    "runs "
    "in a container, clears its environment or loads a driver under an unusual name. If it brings "
    "a "
    "loader of its own, try --door shim.";

namespace {

constexpr const char* linked_name = "libOpenCL.so.1";

// The path that the dynamic linker resolves a library name to; empty if there is none.
fs::path system_loader(const char* name) {
  void* library = dlopen(name, RTLD_LAZY);
  if (library == nullptr) return {};
  const std::string path = fs::absolute(path_of_handle(library));
  // When running under another lwstune, that path is our shim and not the real loader.
  if (void* real = dlopen("liblwstune-real.so", RTLD_LAZY | RTLD_NOLOAD);
      real != nullptr && dlsym(real, "clFinish") != nullptr)
    return fs::absolute(path_of_handle(real));
  const bool is_shim = Installation::own().without_interceptor(path).empty();
  return is_shim ? variable(internal::loader) : path;
}

// The ICD loader that the program's RPATH or RUNPATH selects; empty if it uses the system's.
fs::path own_loader(const std::string& program) {
  const RunPaths paths = run_paths_of(program);
  std::error_code unreadable;
  const std::string library_path =
      Installation::own().without_interceptor(variable("LD_LIBRARY_PATH"));
  for (const std::string_view folder : split(library_path, ':')) {
    if (!paths.beat_library_path && fs::exists(fs::path(folder) / linked_name, unreadable))
      return {};
  }
  for (const fs::path& folder : paths.folders) {
    if (fs::exists(folder / linked_name, unreadable)) return fs::absolute(folder / linked_name);
  }
  return {};
}

bool needs_shim(const fs::path& loader, InjectionMethod method) {
  if (loader.empty() || method != InjectionMethod::automatic)
    return !loader.empty() && method == InjectionMethod::shim;
  return !takes_layers(loader);
}

void switch_off_own_caches(Variables& variables, const Settings& settings, Mode mode) {
  if (settings.no_binaries) return;
  // The interceptor warns of a store that cannot be read.
  const LayeredStore stores =
      mode == Mode::tune ? LayeredStore({})
                         : LayeredStore::read(settings, [](const std::exception& /*error*/) {}, {});
  for (const OwnCache& cache : own_caches) {
    const auto replaces_it = [&](const Store& store) {
      return has_record(store, RecordKind::own_cache, cache.name);
    };
    if (mode == Mode::tune || stores.first(replaces_it))
      variables.try_emplace(cache.variable, cache.value);
  }
}

void put_first(Variables& variables, const char* name, const fs::path& entry) {
  std::string& list = variables[name];
  list = list.empty() ? entry.native() : entry.native() + ':' + list;
}

// Sets the variables that load the interceptor: as a layer, through the shim, or both.
void inject(Variables& variables, const std::string& program, InjectionMethod method) {
  const Installation& own = Installation::own();
  if (!fs::exists(own.layer)) fail("{} is missing; install lwstune again", own.layer.string());
  const fs::path private_loader = own_loader(program);
  const fs::path linked = private_loader.empty() ? system_loader(linked_name) : private_loader;
  const fs::path opened = system_loader("libOpenCL.so");
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "OPENCL_LAYERS"}) {
    if (!variables.contains(name)) continue;
    variables[name] = own.without_interceptor(variables[name]);
    if (variables[name].empty()) variables.erase(name);
  }
  // Our layer goes first, because ocl-icd passes only the first layer on to child processes. It is
  // listed even when the shim is needed, because a child or a plug-in may bring another loader.
  if (method != InjectionMethod::shim) put_first(variables, "OPENCL_LAYERS", own.layer);
  variables[internal::folder] = own.layer.parent_path();
  if (method != InjectionMethod::layer && takes_audit_modules())
    put_first(variables, "LD_AUDIT", own.audit);
  if (needs_shim(opened, method)) {
    put_first(variables, "LD_LIBRARY_PATH", own.shim_dev_folder);
    variables[internal::loader] = opened;
  }
  if (needs_shim(linked, method)) {
    put_first(variables, "LD_LIBRARY_PATH", own.shim_folder);
    variables[internal::loader] = linked;
    // LD_LIBRARY_PATH does not override an RPATH; LD_PRELOAD does.
    if (method == InjectionMethod::shim || !private_loader.empty()) {
      put_first(variables, "LD_PRELOAD", own.shim_folder / linked_name);
    }
  }
}

}  // namespace

Variables host_variables(const Invocation& call, Mode mode, const fs::path& pass,
                         const fs::path& stats) {
  Variables variables = environment();
  for (const auto& [name, value] : call.flags) variables[name] = value;
  // Absolute paths, since a child process may start in another directory.
  variables["LWSTUNE_STORE"] = fs::absolute(call.settings.store);
  if (!call.settings.shipped_store.empty()) {
    variables["LWSTUNE_SHIPPED_STORE"] = fs::absolute(call.settings.shipped_store);
  }
  variables[internal::mode] = name_of(mode);
  variables[internal::pass] = pass;
  variables[internal::stats] = stats;
  // The guard in `main` stands in for a closed stream with a descriptor that the program will not
  // get.
  variables[internal::error_stream] =
      (fcntl(STDERR_FILENO, F_GETFD) & FD_CLOEXEC) == 0 ? identity_of(STDERR_FILENO) : "closed";
  switch_off_own_caches(variables, call.settings, mode);
  inject(variables, call.program.front(), call.settings.injection);
  if (variables.contains("OPENCL_LAYERS")) variables[internal::layers] = variables["OPENCL_LAYERS"];
  return variables;
}

int run_host(const CommandLine& program, const Variables& variables,
             const std::function<void()>& prepare) {
  const pid_t child = spawn(program, variables, [&] {
    restore_child_signal();
    if (prepare) prepare();
  });
  forward_signals_to(child);
  const int status = wait_for(child);
  forward_signals_to(0);
  return status;
}

Observed observe_host(const Invocation& call, Mode mode, const std::function<void()>& prepare) {
  std::optional<ScratchFolder> scratch;
  PassFolder pass;
  Variables variables;
  try {
    pass = {scratch.emplace().path()};
    pass.make();
    variables = host_variables(call, mode, pass.path, pass.path);
  } catch (const std::exception& error) {
    // With `prepare` the run is one of ours, and the user's own has been made.
    if (prepare) throw;
    scratch.reset();
    run_bare(call.program, error);
  }
  const Clock::time_point start = Clock::now();
  return {run_host(call.program, variables, prepare), Clock::now() - start,
          Journal::read(pass.journal())};
}

void run_bare(const CommandLine& program, const std::exception& trouble) {
  say(fmt::format("{}; the program runs as it is", trouble.what()));
  restore_child_signal();
  execute(program, environment());
}

std::string no_launches_text(const Journal& journal) {
  const Counts& counts = journal.counts;
  if (journal.is_incomplete || counts[Counter::launched] > 0)
    return "the program's launches could not be recorded; see any warning above";
  if (counts[Counter::task] > 0)
    return fmt::format(
        "the program launched {} without a range, where there is no local work size to tune",
        counted(counts[Counter::task], "task"));

  return "the program used OpenCL but launched no kernel";
}

int exit_like(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  // Do not dump core: ours could overwrite the host's.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(WTERMSIG(status), SIG_DFL);
  std::raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace lwstune
