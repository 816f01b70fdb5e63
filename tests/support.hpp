#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/types.h>

#include <functional>

#include "common/files.hpp"
#include "store/database/store.hpp"
#include "tuner/worker/process.hpp"

namespace lwstune {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline const fs::path source_dir = LWSTUNE_SOURCE_DIR;
inline const fs::path build_dir = LWSTUNE_BUILD_DIR;
inline const fs::path library_dir = LWSTUNE_LIBRARY_DIR;
inline const std::string lwstune_path = build_dir / "bin/lwstune";
inline const std::string host_path = build_dir / "tests/test_host";

inline void PrintTo(const Size& size, std::ostream* out) {
  *out << '[' << size.text() << ']';
}
inline void PrintTo(const Candidate& candidate, std::ostream* out) {
  *out << '[' << candidate.local.text() << ' ' << name_of(candidate.cover) << ']';
}
template <Named Enum>
void PrintTo(const Enum& value, std::ostream* out) {
  *out << name_of(value);
}

// The message of the Error that `work` throws; empty if it throws none.
std::string complaint(const std::function<void()>& work);

// Polls, and fails the test after a minute.
void wait_until(const std::function<bool()>& condition);

// For a child about to start: even as root it will be held to files' permissions.
void heed_permissions();

DeviceFacts some_device(const std::string& name = "Test GPU");
// Tuned from the driver's choice to groups of 16.
Result some_result(const std::string& kernel, const DeviceFacts& device = some_device());

struct Ran {
  int status = 0;  // As a shell gives it.
  std::string out;
  std::string err;
};

// A test with a folder and a store of its own, which runs programs there.
class Scratch : public testing::Test {
 protected:
  Scratch();

  fs::path path(const std::string& name) const { return folder_.path() / name; }
  fs::path write(const std::string& name, std::string_view text) const;

  pid_t start(const CommandLine& command, const std::function<void()>& prepare = {}) const;
  Ran finish(pid_t child) const;
  Ran execute(const CommandLine& command) const { return finish(start(command)); }
  // `arguments` are split at spaces.
  static CommandLine command(std::string_view arguments, const CommandLine& program = {});
  Ran lwstune(std::string_view arguments, const CommandLine& program = {}) const {
    return execute(command(arguments, program));
  }
  static CommandLine host(std::string_view scenario);

  // Runs a program bare, under `tune` and under `run`, and expects the same of all three. Returns
  // the counts of the last.
  std::string expect_invisible(const CommandLine& program, const std::string& tune_options = "");

  Store store() const { return Store::open(store_path); }
  std::vector<Result> results() const { return Store::read(store_path).results(); }
  // Throws unless there is exactly one.
  Result result_of(const std::string& kernel) const;
  // Stores a size for each launch of a program, whatever a pass would make of it.
  void force(const CommandLine& program, const Size& local) const;

  // Adds rules of tests/fake/driver.cpp for the programs that are started from now on.
  void fake(const std::string& script);
  // Plain PoCL. A test must then hold whichever candidate is timed as fastest.
  void use_real_clock();

 private:
  ScratchFolder folder_;

 protected:
  fs::path store_path = path("store.db");
  Variables variables;
};

}  // namespace lwstune
