#include "tuner/worker/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "common/internal_variables.hpp"
#include "common/opencl/origin.hpp"
#include "tuner/worker/installation.hpp"
#include "tuner/worker/process.hpp"

namespace lwstune {
namespace {

// How often the worker is checked: seldom enough not to disturb a CPU device's timings.
constexpr int tick_ms = 100;
constexpr int most_attempts = 4;

Variables worker_variables(const std::optional<Origin>& origin) {
  Variables variables = environment();
  if (origin) {
    std::erase_if(variables, [](const auto& entry) { return is_driver_variable(entry.first); });
    // A workload file is untrusted, so only its driver variables are passed on.
    for (const auto& [name, value] : origin->variables) {
      if (is_driver_variable(name)) variables[name] = value;
    }
    if (fs::exists(origin->loader)) variables[internal::loader] = origin->loader;
  }
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "OPENCL_LAYERS"}) {
    variables[name] = Installation::own().without_interceptor(variables[name]);
    if (variables[name].empty()) variables.erase(name);
  }
  variables[internal::mode] = "off";
  return variables;
}

// Moves a descriptor to 16 or above, so that the worker's dup2 calls cannot overwrite it.
Descriptor above_reserved(int descriptor) {
  if (descriptor < 0) fail_on_file("start", Installation::own().worker);
  return Descriptor(fcntl(Descriptor(descriptor).get(), F_DUPFD_CLOEXEC, 16));
}

std::string last_line(const Descriptor& file) {
  std::string tail(300, '\0');
  const off_t start = std::max<off_t>(0, lseek(file.get(), 0, SEEK_END) - std::ssize(tail));
  tail.resize(static_cast<size_t>(
      std::max<ssize_t>(0, pread(file.get(), tail.data(), tail.size(), start))));
  return std::string(split(trimmed(tail), '\n').back());
}

}  // namespace

Supervisor::Supervisor(Duration launch_timeout, std::function<void()> tick, fs::path program)
    : launch_timeout_(launch_timeout), tick_(std::move(tick)), program_(std::move(program)) {}

Supervisor::~Supervisor() {
  if (worker_ != 0) kill_worker(WorkerFailure::Kind::stopped);
}

void Supervisor::start(const std::optional<Origin>& origin) {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_ = above_reserved(ends[0]);
  const Descriptor far_end = above_reserved(ends[1]);
  // The worker's stderr is captured, since compilers print the analysis's expected errors there.
  errors_ = above_reserved(memfd_create("errors", MFD_CLOEXEC));
  const Descriptor nowhere = above_reserved(open("/dev/null", O_RDWR | O_CLOEXEC));
  const Descriptor page = above_reserved(memfd_create("heartbeat", MFD_CLOEXEC));
  void* shared =
      ftruncate(page.get(), sizeof(Heartbeat)) != 0
          ? MAP_FAILED
          : mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, page.get(), 0);
  if (shared == MAP_FAILED) fail_on_file("start", Installation::own().worker);
  heartbeat_.reset(new (shared) Heartbeat{},
                   [](Heartbeat* heartbeat) { munmap(heartbeat, sizeof *heartbeat); });
  origin_ = origin;
  worker_ = spawn({program_}, worker_variables(origin), [&] {
    setpgid(0, 0);  // Its own process group: Ctrl-C misses it, and a kill reaches its children.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    set_soft_limit(RLIMIT_CORE, 0);
    if (origin && origin->stack.count != 0) set_soft_limit(RLIMIT_STACK, origin->stack.count);
    dup2(nowhere.get(), STDIN_FILENO);
    dup2(nowhere.get(), STDOUT_FILENO);
    dup2(errors_.get(), STDERR_FILENO);
    dup2(far_end.get(), socket_descriptor);
    dup2(page.get(), heartbeat_descriptor);
  });
}

WorkerFailure Supervisor::kill_worker(WorkerFailure::Kind kind) {
  kill(-worker_, SIGKILL);
  const int status = wait_for(std::exchange(worker_, 0));
  WorkerFailure failure{kind, heartbeat_->step(), heartbeat_->candidate(), heartbeat_->varied()};
  if (kind == WorkerFailure::Kind::hung)
    failure.detail = "it took over " + format_duration(launch_timeout_);
  if (kind == WorkerFailure::Kind::crashed) {
    failure.detail = WIFSIGNALED(status) ? describe_ending(status) : last_line(errors_);
    // A kernel or a driver that goes wrong raises none of these.
    for (const int signal : {SIGKILL, SIGTERM, SIGINT, SIGHUP}) {
      if (WIFSIGNALED(status) && WTERMSIG(status) == signal)
        failure.kind = WorkerFailure::Kind::killed;
    }
  }
  return failure;
}

std::variant<Reply, WorkerFailure> Supervisor::ask(const Order& order,
                                                   const std::optional<Origin>& origin,
                                                   const Deadline& deadline) {
  for (int attempt = 1;; ++attempt) {
    // An earlier order's kernel may have spoilt this worker's memory, and that is not this order's
    // fault.
    const bool was_used = worker_ != 0 && origin == origin_;
    auto answer = ask_once(order, origin, deadline);
    const auto* failure = std::get_if<WorkerFailure>(&answer);
    if (failure == nullptr || attempt == most_attempts) return answer;
    const bool is_in_doubt =
        failure->kind == WorkerFailure::Kind::crashed && was_used && !failure->varied;
    if (failure->kind != WorkerFailure::Kind::killed && !is_in_doubt) return answer;
  }
}

std::variant<Reply, WorkerFailure> Supervisor::ask_once(const Order& order,
                                                        const std::optional<Origin>& origin,
                                                        const Deadline& deadline) {
  if (worker_ != 0 && origin != origin_) kill_worker(WorkerFailure::Kind::stopped);
  if (worker_ == 0) start(origin);
  heartbeat_->enter(Step::other);
  if (!send_all(socket_.get(), encode(order))) return kill_worker(WorkerFailure::Kind::crashed);
  if (tick_) tick_();
  uint64_t beats = heartbeat_->beats();
  Clock::time_point last_beat = Clock::now();
  for (std::string stream;;) {
    pollfd socket{socket_.get(), POLLIN, 0};
    if (poll(&socket, 1, tick_ms) > 0) {
      if (!receive_some(socket_.get(), stream)) return kill_worker(WorkerFailure::Kind::crashed);
      if (std::optional<Reply> reply = take_reply(stream)) return std::move(*reply);
      continue;
    }
    const Clock::time_point now = Clock::now();
    const uint64_t before = std::exchange(beats, heartbeat_->beats());
    if (before != beats || heartbeat_->step() != Step::launching) last_beat = now;
    if (stop_signal() != 0 || now >= deadline()) return kill_worker(WorkerFailure::Kind::stopped);
    const std::optional<VariedRun> varied = heartbeat_->varied();
    if (now - last_beat > std::min(launch_timeout_, varied ? varied->timeout : launch_timeout_))
      return kill_worker(WorkerFailure::Kind::hung);
    if (tick_) tick_();
  }
}

}  // namespace lwstune
