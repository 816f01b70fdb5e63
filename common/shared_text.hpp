#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace lwstune {

// Text that never changes and is cheap to copy, since thousands of launches may have one source.
class SharedText {
 public:
  SharedText(std::string text = {}) : text_(std::make_shared<const std::string>(std::move(text))) {}
  SharedText(const char* text) : SharedText(std::string(text)) {}

  const std::string& operator*() const { return *text_; }
  const std::string* operator->() const { return text_.get(); }
  operator std::string_view() const { return *text_; }

 private:
  std::shared_ptr<const std::string> text_;
};

}  // namespace lwstune
