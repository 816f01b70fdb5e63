#include "tests/support.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "common/text.hpp"

// Drivers keep what they allocate, and PoCL's threads are not instrumented.
extern "C" __attribute__((visibility("default"))) const char* __asan_default_options() {
  return "detect_leaks=0";
}

namespace lwstune {
namespace {

// With this clock a kernel is fastest in work-groups of 64, however busy the machine is.
constexpr const char* scripted_clock = "fast=64";

// Before any test, so that tests in this process and their children all get PoCL with that clock,
// and with a cache that they share and that is not the user's.
const bool is_isolated = [] {
  for (const auto& [name, value] : environment()) {
    if (name.starts_with("LWSTUNE_") || name.starts_with("OCL_ICD_")) unsetenv(name.c_str());
  }
  setenv("OCL_ICD_VENDORS", LWSTUNE_BUILD_DIR "/tests/libfake_driver.so", 1);
  setenv("FAKE_DRIVER_SCRIPT", scripted_clock, 1);
  setenv("POCL_CACHE_DIR", LWSTUNE_BUILD_DIR "/tests/pocl-cache", 1);
  setenv("ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0:allocator_may_return_null=1", 0);
  setenv("TSAN_OPTIONS",
         "ignore_noninstrumented_modules=1:report_thread_leaks=0:suppressions=" LWSTUNE_SOURCE_DIR
         "/tests/tsan.supp",
         0);
  return true;
}();

}  // namespace

std::string complaint(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

void wait_until(const std::function<bool()>& condition) {
  const Clock::time_point deadline = Clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (Clock::now() > deadline) fail("waited a minute in vain");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void heed_permissions() {
  prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
}

DeviceFacts some_device(const std::string& name) {
  DeviceFacts facts{.name = name,
                    .driver = "1.0",
                    .type = DeviceType::gpu,
                    .compute_units = 16,
                    .limits = {{256, 256, 64}, 256}};
  facts.id = identify(facts);
  return facts;
}

Result some_result(const std::string& kernel, const DeviceFacts& device) {
  Result result = Result::pending(device.id, {{"program"}, kernel, {{1024}}});
  static_cast<Verdict&>(result) = {Outcome::tuned, Reason::none, Level::normal};
  result.candidate = {{16}};
  result.comparison = {Duration(2000), Duration(1000), 1.9, 2.1, 4};
  result.usage = {10, Duration(20000)};
  return result;
}

Scratch::Scratch() : variables(environment()) {
  variables["LWSTUNE_STORE"] = store_path;
  variables["LWSTUNE_LEVEL"] = "fast";
  variables["LWSTUNE_LOCK_FOLDER"] = path("");
}

fs::path Scratch::write(const std::string& name, std::string_view text) const {
  make_private_folders(path(name).parent_path());
  write_file(path(name), text);
  return path(name);
}

pid_t Scratch::start(const CommandLine& command, const std::function<void()>& prepare) const {
  return spawn(command, variables, [&] {
    std::ignore = chdir(folder_.path().c_str());
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      dup2(creat(fmt::format(".{}.{}", getpid(), stream).c_str(), 0600), stream);
    }
    if (prepare) prepare();
  });
}

Ran Scratch::finish(pid_t child) const {
  const int status = wait_for(child);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          read_file(path(fmt::format(".{}.1", child))),
          read_file(path(fmt::format(".{}.2", child)))};
}

CommandLine Scratch::command(std::string_view arguments, const CommandLine& program) {
  CommandLine line = words(arguments);
  line.insert(line.begin(), lwstune_path);
  if (!program.empty()) line.emplace_back("--");
  line.insert(line.end(), program.begin(), program.end());
  return line;
}

CommandLine Scratch::host(std::string_view scenario) {
  CommandLine line = words(scenario);
  line.insert(line.begin(), host_path);
  return line;
}

std::string Scratch::expect_invisible(const CommandLine& program, const std::string& tune_options) {
  const Ran bare = execute(program);
  EXPECT_EQ(bare.status, 0) << bare.err;
  EXPECT_THAT(bare.out, Not(IsEmpty()));
  std::string counts;
  for (const std::string& mode : {"tune " + tune_options, std::string("run --stats")}) {
    const Ran ran = lwstune(mode, program);
    EXPECT_EQ(ran.status, 0) << mode << ": " << ran.err;
    EXPECT_EQ(ran.out, bare.out) << mode << ": " << ran.err;
    EXPECT_THAT(ran.err, Not(HasSubstr("goes on as it is")));
    counts = ran.err;
  }
  return counts;
}

Result Scratch::result_of(const std::string& kernel) const {
  const std::vector<Result> found = Store::read(store_path).results_of_kernel(kernel);
  if (found.size() != 1) fail("the store has {} results for {}", found.size(), kernel);
  return found.front();
}

void Scratch::force(const CommandLine& program, const Size& local) const {
  lwstune("tune --level none --no-binaries", program);
  for (Result result : results()) {
    static_cast<Verdict&>(result) = {Outcome::tuned, Reason::none, Level::normal};
    result.candidate = {local,
                        divides(local, result.config.shape.global) ? Cover::exact : Cover::split};
    store().put(result);
  }
}

void Scratch::fake(const std::string& script) {
  variables["FAKE_DRIVER_SCRIPT"] = script + ' ' + scripted_clock;
}

void Scratch::use_real_clock() {
  variables["OCL_ICD_VENDORS"] = "pocl.icd";
}

}  // namespace lwstune
