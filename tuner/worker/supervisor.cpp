#include "tuner/worker/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "core/internal_variables.hpp"
#include "runtime/origin.hpp"
#include "tuner/installation.hpp"
#include "tuner/process.hpp"

namespace lwstune {
namespace {

// Seldom enough not to disturb a CPU device's timings.
constexpr int tick_ms = 100;

Variables worker_variables(const std::optional<Origin>& origin) {
  Variables variables = environment();
  if (origin) {
    std::erase_if(variables, [](const auto& entry) { return is_driver_variable(entry.first); });
    // A workload file is data: it may configure a driver, and nothing else.
    for (const auto& [name, value] : origin->variables) {
      if (is_driver_variable(name)) variables[name] = value;
    }
    if (fs::exists(origin->loader)) variables[internal::loader] = origin->loader;
  }
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "OPENCL_LAYERS"}) {
    variables[name] = Installation::own().without_interceptor(variables[name]);
    if (variables[name].empty()) variables.erase(name);
  }
  variables[internal::mode] = "off";
  return variables;
}

void limit(int resource, rlim_t amount) {
  rlimit limits{};
  getrlimit(static_cast<__rlimit_resource_t>(resource), &limits);
  limits.rlim_cur = std::min(amount, limits.rlim_max);
  setrlimit(static_cast<__rlimit_resource_t>(resource), &limits);
}

// Above the numbers that the worker's own are moved to.
Descriptor high(int descriptor) {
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

Supervisor::Supervisor(Duration launch_timeout, std::function<void()> tick)
    : launch_timeout_(launch_timeout), tick_(std::move(tick)) {}

Supervisor::~Supervisor() {
  if (worker_ != 0) lose(Loss::Kind::stopped);
}

void Supervisor::start(const std::optional<Origin>& origin) {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_ = high(ends[0]);
  const Descriptor far_end = high(ends[1]);
  // Compilers chatter on stderr, above all about the proof's errors.
  errors_ = high(memfd_create("errors", MFD_CLOEXEC));
  const Descriptor nowhere = high(open("/dev/null", O_RDWR | O_CLOEXEC));
  const Descriptor page = high(memfd_create("pulse", MFD_CLOEXEC));
  void* shared =
      ftruncate(page.get(), sizeof(Pulse)) != 0
          ? MAP_FAILED
          : mmap(nullptr, sizeof(Pulse), PROT_READ | PROT_WRITE, MAP_SHARED, page.get(), 0);
  if (shared == MAP_FAILED) fail_on_file("start", Installation::own().worker);
  pulse_.reset(new (shared) Pulse{}, [](Pulse* pulse) { munmap(pulse, sizeof *pulse); });
  origin_ = origin;
  worker_ = spawn({Installation::own().worker}, worker_variables(origin), [&] {
    setpgid(0, 0);  // Ctrl-C is ours to act on, and the driver's own children go with the worker.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    limit(RLIMIT_CORE, 0);
    if (origin && origin->stack.count != 0) limit(RLIMIT_STACK, origin->stack.count);
    dup2(nowhere.get(), STDIN_FILENO);
    dup2(nowhere.get(), STDOUT_FILENO);
    dup2(errors_.get(), STDERR_FILENO);
    dup2(far_end.get(), socket_descriptor);
    dup2(page.get(), pulse_descriptor);
  });
}

Loss Supervisor::lose(Loss::Kind kind) {
  kill(-worker_, SIGKILL);
  const int status = wait_for(std::exchange(worker_, 0));
  Loss loss{kind};
  if (pulse_->is_launching) loss.local = pulse_->local;
  if (kind == Loss::Kind::hung) loss.detail = "it took over " + format_duration(launch_timeout_);
  if (kind == Loss::Kind::crashed) {
    loss.detail = WIFSIGNALED(status) ? describe_ending(status) : last_line(errors_);
  }
  return loss;
}

std::variant<Reply, Loss> Supervisor::ask(const Order& order, const std::optional<Origin>& origin,
                                          Clock::time_point deadline) {
  if (worker_ != 0 && origin != origin_) lose(Loss::Kind::stopped);
  if (worker_ == 0) start(origin);
  pulse_->is_launching = false;
  if (!send_all(socket_.get(), encode(order))) return lose(Loss::Kind::crashed);
  uint64_t beats = pulse_->beats;
  Clock::time_point last_beat = Clock::now();
  for (std::string stream;;) {
    pollfd socket{socket_.get(), POLLIN, 0};
    if (poll(&socket, 1, tick_ms) > 0) {
      if (!receive_some(socket_.get(), stream)) return lose(Loss::Kind::crashed);
      if (std::optional<Reply> reply = take_reply(stream)) return std::move(*reply);
      continue;
    }
    const Clock::time_point now = Clock::now();
    const uint64_t before = std::exchange(beats, pulse_->beats.load());
    if (before != beats || !pulse_->is_launching) last_beat = now;
    if (stop_signal() != 0 || now >= deadline) return lose(Loss::Kind::stopped);
    if (now - last_beat > launch_timeout_) return lose(Loss::Kind::hung);
    if (tick_) tick_();
  }
}

}  // namespace lwstune
