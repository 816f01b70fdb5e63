#include "store/database/sqlite.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

namespace lwstune {
namespace {

// A journal that ends so names a super-journal, a file that SQLite deletes after the rollback. We
// never write one, since no transaction of ours spans two databases.
bool names_super_journal(const fs::path& journal) {
  constexpr std::string_view magic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
  const Descriptor file(::open(journal.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::string tail(magic.size(), ' ');
  const off_t start = lseek(file.get(), -std::ssize(magic), SEEK_END);
  return start > 0 && read(file.get(), tail.data(), tail.size()) > 0 && tail == magic;
}

// Throws where SQLite would hang on a file, or harm another. Returns whether there is a journal.
bool check_files(const fs::path& path) {
  std::error_code absent;
  if (fs::exists(path, absent) && !fs::is_regular_file(path, absent))
    fail("{} is not a store: it is not a regular file", path.string());
  // SQLite keeps them beside a link's target.
  const std::string real = fs::weakly_canonical(path, absent);
  for (const char* ending : {"-journal", "-wal", "-shm"}) {
    const fs::file_status status = fs::symlink_status(real + ending, absent);
    if (fs::exists(status) && (!fs::is_regular_file(status) || names_super_journal(real + ending)))
      fail(
          "{}{} was not written by lwstune, and could harm other files; remove it to use the store",
          real, ending);
  }
  return fs::exists(real + "-journal", absent);
}

}  // namespace

Statement::Statement(const Database& database, std::string_view sql)
    : database_(&database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.connection_.get(), sql.data(),
                                    static_cast<int>(sql.size()), &prepared, nullptr));
  statement_.reset(prepared);
}

bool Statement::step() {
  column_ = 0;
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_->check(code);
  return code == SQLITE_ROW;
}

std::string_view Statement::text() {
  const void* bytes = sqlite3_column_blob(statement_.get(), column_);
  const auto size = static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column_++));
  return size == 0 ? "" : std::string_view(static_cast<const char*>(bytes), size);
}

bool Statement::is_empty() const {
  return sqlite3_column_bytes(statement_.get(), column_) == 0;
}

int64_t Statement::integer() {
  return sqlite3_column_int64(statement_.get(), column_++);
}

double Statement::real() {
  return sqlite3_column_double(statement_.get(), column_++);
}

// A null pointer would bind NULL, not an empty value.

void Statement::bind_next(std::string_view text) {
  database_->check(sqlite3_bind_text64(statement_.get(), ++parameter_,
                                       text.empty() ? "" : text.data(), text.size(),
                                       SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind_next(Blob blob) {
  database_->check(sqlite3_bind_blob64(statement_.get(), ++parameter_,
                                       blob.bytes.empty() ? "" : blob.bytes.data(),
                                       blob.bytes.size(), SQLITE_TRANSIENT));
}

void Statement::bind_next(double number) {
  database_->check(sqlite3_bind_double(statement_.get(), ++parameter_, number));
}

void Statement::bind_integer(int64_t number) {
  database_->check(sqlite3_bind_int64(statement_.get(), ++parameter_, number));
}

Database::Database(const fs::path& path, Access access, Duration lock_timeout) : path_(path) {
  const fs::path full = fs::absolute(path);  // So that no name is read as a URI or ":memory:".
  if (access == Access::write) {
    make_private_folders(full.parent_path());
    // mknod, because closing a descriptor would drop this process's POSIX locks on the file.
    if (mknod(full.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST && errno != EPERM) {
      fail_on_file("create the store", path);
    }
  }
  // A killed writer leaves an SQLite journal. Even a reader needs write access to roll it back.
  const bool has_journal = check_files(full);
  const int to_read = has_journal ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  open(full.c_str(), access == Access::read ? to_read : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  if (access == Access::write && sqlite3_db_readonly(connection_.get(), "main") == 1) {
    check(SQLITE_READONLY);
  }
  sqlite3_busy_timeout(connection_.get(),
                       static_cast<int>(lock_timeout / std::chrono::milliseconds(1)));
}

Database Database::in_memory() {
  Database database;
  database.path_ = "in memory";
  database.open(":memory:", SQLITE_OPEN_READWRITE);
  return database;
}

Database Database::from_bytes(std::string_view bytes) {
  Database database = in_memory();
  auto* const copy = static_cast<unsigned char*>(sqlite3_malloc64(bytes.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  std::copy(bytes.begin(), bytes.end(), copy);
  database.check(sqlite3_deserialize(
      database.connection_.get(), "main", copy, std::ssize(bytes), std::ssize(bytes),
      SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
  return database;
}

std::string Database::bytes() const {
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> copy(
      sqlite3_serialize(connection_.get(), "main", &size, 0), sqlite3_free);
  if (!copy) throw std::bad_alloc();
  return {copy.get(), copy.get() + size};
}

void Database::open(const char* name, int flags) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(name, &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened, sqlite3_close_v2);
  check(code);
  // SQLite's advice for a database from someone else. Our own temporary views still work.
  for (const auto& [option, value] : {std::pair{SQLITE_DBCONFIG_DEFENSIVE, 1},
                                      {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
                                      {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
                                      {SQLITE_DBCONFIG_ENABLE_VIEW, 0}}) {
    sqlite3_db_config(opened, option, value, nullptr);
  }
  script("PRAGMA cell_size_check = ON");
}

void Database::read_despite_damage() const {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_DEFENSIVE, 0, nullptr);
  script("PRAGMA writable_schema = ON");
}

void Database::script(const std::string& sql) const {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

int64_t Database::number(std::string_view sql) const {
  Statement row = query(sql);
  return row.step() ? row.integer() : 0;
}

size_t Database::changes() const {
  return static_cast<size_t>(sqlite3_changes(connection_.get()));
}

void Database::check(int code) const {
  const std::string& name = path_.native();
  const int cause = sqlite3_system_errno(connection_.get());
  switch (code) {
    case SQLITE_OK: return;
    case SQLITE_CORRUPT:
      fail<DamageError>("the store {} is damaged; run lwstune check --repair", name);
    case SQLITE_NOTADB: fail("{} is not a store, or its header is destroyed", name);
    case SQLITE_BUSY: fail("the store {} is locked by another process", name);
    case SQLITE_FULL: fail("cannot write the store {}: the disk is full", name);
    case SQLITE_READONLY:
      fail("cannot write the store {}: it or its folder is read-only; choose another with --store",
           name);
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      fail("cannot use the store {}: {}", name,
           cause != 0 ? std::generic_category().message(cause) : sqlite3_errstr(code));
    default: fail("cannot use the store {}: {}", name, sqlite3_errmsg(connection_.get()));
  }
}

Transaction::Transaction(const Database& database) : database_(&database) {
  database.script("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  if (database_ == nullptr) return;
  sqlite3_exec(database_->connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() {
  database_->script("COMMIT");
  database_ = nullptr;
}

}  // namespace lwstune
