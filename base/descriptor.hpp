// An open file descriptor, closed with its owner. Reads and writes carry on through signals and short counts.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace wc::inline base {

class Descriptor {
 public:
  /// Takes the result of open() or its like. A failed one leaves this false, and errno as it was.
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// Both return false on failure, with the reason in errno.
  bool write(std::string_view bytes) const;
  bool readToEnd(std::string& appended) const;

 private:
  int number_;
};

}  // namespace wc::inline base
