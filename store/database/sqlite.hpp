#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/units.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace lwstune {

// The file is a store, but part of it cannot be read.
class DamageError : public Error {
 public:
  using Error::Error;
};

struct Blob {
  std::string_view bytes;
};

class Database;

// A prepared statement. Parameters are bound in order, and each read moves to the next column.
class Statement {
 public:
  Statement(const Database& database, std::string_view sql);

  template <class... Values>
  Statement& bind(const Values&... values) {
    (bind_next(values), ...);
    return *this;
  }
  // Moves to the next row; false if there is none.
  bool step();
  // Text and blobs last until the next step.
  std::string_view text();
  // Whether the next column is empty or NULL. Does not move past it.
  bool is_empty() const;
  int64_t integer();
  uint64_t count() { return static_cast<uint64_t>(integer()); }
  double real();
  Date date() { return Date(std::chrono::seconds(integer())); }

 private:
  void bind_next(std::string_view text);
  void bind_next(Blob blob);
  void bind_next(double number);
  void bind_integer(int64_t number);
  template <std::integral Number>
  void bind_next(Number number) {
    bind_integer(static_cast<int64_t>(number));
  }

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int parameter_ = 0;
  int column_ = 0;
};

// An SQLite connection. Copies share it.
class Database {
 public:
  enum class Access : uint8_t { read, write };

  // `lock_timeout` is how long to wait for another process's lock. A new file is private to the
  // user.
  Database(const fs::path& path, Access access, Duration lock_timeout);
  static Database in_memory();
  // An in-memory database from the contents of a database file.
  static Database from_bytes(std::string_view bytes);
  std::string bytes() const;

  const fs::path& path() const { return path_; }
  void script(const std::string& sql) const;

  // For a repair. Without it SQLite reads nothing of a file that is cut short or has a damaged
  // schema.
  void read_despite_damage() const;

  template <class... Values>
  Statement query(std::string_view sql, const Values&... values) const {
    Statement statement(*this, sql);
    statement.bind(values...);
    return statement;
  }
  // Returns the number of rows changed.
  template <class... Values>
  size_t run(std::string_view sql, const Values&... values) const {
    query(sql, values...).step();
    return changes();
  }
  int64_t number(std::string_view sql) const;

 private:
  friend class Statement;
  friend class Transaction;

  Database() = default;
  void open(const char* name, int flags);
  void check(int code) const;
  size_t changes() const;

  fs::path path_;
  std::shared_ptr<sqlite3> connection_;
};

// Takes the write lock at once, and rolls back unless committed.
class Transaction {
 public:
  explicit Transaction(const Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  const Database* database_;
};

}  // namespace lwstune
