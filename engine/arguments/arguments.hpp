// The binder: holds what a user passes against a kernel's signature, and makes it a launch's arguments and symbols.
// A value is a word of a command line, or data that a program holds. Messages speak in the terms of whichever it is.
// All random fills of a launch draw from one stream, in the order in which they are added.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch/launch.hpp"
#include "engine/arguments/signature.hpp"
#include "kernels/random.hpp"

namespace wc::engine {

/// An argument that a program holds in its own memory.
struct HostData {
  enum class Kind : uint8_t { number, bytes, arrayOfNumbers, arrayOfBytes };

  Kind kind = Kind::bytes;
  Buffer buffer;                      ///< The binder names it.
  const void* destination = nullptr;  ///< Where the program wants it after the launch, if anywhere.
};

/// Members throw InputError.
class LaunchBuilder {
 public:
  /// Sets the launch's kernel. The module and the launch must outlive the builder.
  LaunchBuilder(const ptx::Module& module, const ptx::Function& kernel, uint32_t seed, Launch& launch);

  /// One `[NAME=]VALUE` for each parameter. A buffer without a name is called arg1, arg2 and so on, by its place.
  void addArguments(std::span<const std::string> words);
  void addArguments(std::vector<HostData> values);

  /// Fills a __device__ or __constant__ variable, or the start of it.
  void setSymbol(std::string_view name, std::string_view word);
  void setSymbol(std::string_view name, HostData data);

  /// The launch's name for an argument or a variable that is to be read after the run. A variable that was not set
  /// joins the launch with its initial value, as elements of `type` if that is given.
  std::string watch(std::string_view name, std::optional<ElementType> type = {});

  /// Of what was accepted, but may not be what the user meant.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void checkCount(size_t count, std::string_view given) const;
  /// Calls `bind(parameter, the buffer's usual name)` for the next parameter. `quote` joins the message's two halves.
  template <class Bind>
  void addArgument(std::string_view quote, Bind bind);
  /// Warns of the first argument that bears another parameter's name.
  void checkOrder(std::span<const std::string> words);
  Buffer newBuffer(std::string name, std::string_view text);
  /// Adds the buffers among its fields to the launch. Those without a name get `name` and a number.
  Scalar structureFor(const Parameter& parameter, std::string_view text, const std::string& name);
  Scalar scalarFor(const Parameter& parameter, std::string_view text);
  void matchPointee(Buffer& buffer, const Parameter& parameter, std::optional<std::string_view> file = {});
  Buffer bufferFor(const Parameter& parameter, HostData data, std::string name);
  bool hasBuffer(std::string_view name) const;

  const ptx::Module& module_;
  const ptx::Function& kernel_;
  Signature signature_;
  kernels::Mulberry32 random_;
  Launch& launch_;
  std::vector<std::string> warnings_;
};

}  // namespace wc::engine
