// Undoes something when its owner goes: frees what a C library made, or puts back a setting of the process.
#pragma once

#include <functional>
#include <utility>

namespace wc::inline base {

class [[nodiscard]] Cleanup {
 public:
  Cleanup() = default;
  explicit Cleanup(std::function<void()> action) : action_(std::move(action)) {}
  ~Cleanup() {
    if (action_) action_();
  }
  Cleanup(Cleanup&& other) noexcept { action_.swap(other.action_); }
  Cleanup& operator=(Cleanup&& other) noexcept {
    action_.swap(other.action_);
    return *this;
  }

 private:
  std::function<void()> action_;
};

}  // namespace wc::inline base
