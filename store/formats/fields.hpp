#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "store/formats/json.hpp"

namespace lwstune {

// Parses JSON that a person may have written: comments are fine, a key given twice is not.
Json parse_document(std::string_view text);

// A JSON value with its path in the document, so that every error can name the field.
class Field {
 public:
  explicit Field(const Json& json, std::string place = {})
      : json_(&json), place_(std::move(place)) {}

  const Json& json() const { return *json_; }
  // Another value in this field's place.
  Field with(const Json& json) const { return Field(json, place_); }
  [[noreturn]] void reject(std::string_view why) const;
  // Runs `read`, and puts the field's path before the message of any Error that it throws.
  template <class Read>
  auto blame(const Read& read) const {
    try {
      return read();
    } catch (const Error& error) {
      reject(error.what());
    }
  }

  // Rejects anything but an object with no other keys than these.
  const Field& only(std::initializer_list<std::string_view> keys) const;
  std::optional<Field> find(std::string_view key) const;
  Field at(std::string_view key) const;
  std::vector<std::pair<std::string, Field>> members() const;
  std::vector<Field> elements() const;

  std::string text() const;
  bool flag() const;
  long double number() const;
  uint64_t whole(uint64_t min = 0, uint64_t max = UINT64_MAX) const;
  // A number, or an array of one to three; null is the NULL size.
  Size size(uint64_t min = 1) const;
  template <Named Enum>
  Enum name() const {
    const std::string spelling = text();
    return blame([&] { return parse_name<Enum>(lowercase(spelling)); });
  }

 private:
  void expect(bool holds, std::string_view what) const;
  std::string inner(std::string_view key) const;

  const Json* json_;
  std::string place_;
};

}  // namespace lwstune
