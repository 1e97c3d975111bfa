#include "engine/channel/messages.hpp"

#include <cstring>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/errors.hpp"

namespace wc::engine {
namespace {

// The members that travel. Each binding names all of a structure's members, so a new one cannot be left behind unseen:
// this file stops compiling until it is listed. Plain numbers, and structures of them, need no entry.

auto travellers(counts::GpuModel& gpu) {
  auto& [name, source, capability, sms, blockThreads, smThreads, smWarps, smBlocks, smBarriers, smRegisters,
         threadRegisters, registerUnit, partitions, smShared, blockShared, reserved, sharedUnit, clock, fp32, tensor,
         memory, bus, bandwidth, l2] = gpu;
  return std::tie(name, source, capability, sms, blockThreads, smThreads, smWarps, smBlocks, smBarriers, smRegisters,
                  threadRegisters, registerUnit, partitions, smShared, blockShared, reserved, sharedUnit, clock, fp32,
                  tensor, memory, bus, bandwidth, l2);
}

auto travellers(Settings& settings) {
  auto& [gpu, threads, schedule, referencePath, checks, timeout, pattern, first, count] = settings;
  return std::tie(gpu, threads, schedule, referencePath, checks, timeout, pattern, first, count);
}

auto travellers(Message& message) {
  auto& [kind, text, finding, result, resources] = message;
  return std::tie(kind, text, finding, result, resources);
}

auto travellers(SourceLine& source) {
  auto& [file, line] = source;
  return std::tie(file, line);
}

auto travellers(FindingSite& site) {
  auto& [source, block, thread] = site;
  return std::tie(source, block, thread);
}

auto travellers(Finding& finding) {
  auto& [kind, severity, cause, sites, count, kernel] = finding;
  return std::tie(kind, severity, cause, sites, count, kernel);
}

struct Anything {
  template <class T>
  operator T() const;
};

/// A finding's cause, or a part of one.
template <class Small>
auto travellers(Small& small) {
  using A = Anything;
  if constexpr (requires { Small{A{}, A{}, A{}, A{}, A{}}; }) {
    auto& [a, b, c, d, e] = small;
    return std::tie(a, b, c, d, e);
  } else if constexpr (requires { Small{A{}, A{}, A{}, A{}}; }) {
    auto& [a, b, c, d] = small;
    return std::tie(a, b, c, d);
  } else if constexpr (requires { Small{A{}, A{}}; }) {
    auto& [a, b] = small;
    return std::tie(a, b);
  } else {
    auto& [a] = small;
    return std::tie(a);
  }
}

auto travellers(counts::LineCounts& line) {
  auto& [source, counts] = line;
  return std::tie(source, counts);
}

auto travellers(counts::AccessSample& sample) {
  auto& [transfers, lanes, bytes, isLoad, skew, distances, buffer] = sample;
  return std::tie(transfers, lanes, bytes, isLoad, skew, distances, buffer);
}

auto travellers(counts::SiteCounts& counted) {
  auto& [site, source, opcode, ptxLine, counts, globalSample, sharedSample, sharedAddressBits, isMatrix, mergeable] =
      counted;
  return std::tie(site, source, opcode, ptxLine, counts, globalSample, sharedSample, sharedAddressBits, isMatrix,
                  mergeable);
}

/// What a kernel printed stays with the program, and commands fill in the other members.
auto travellers(LaunchResult& result) {
  auto& [kernel, entry, geometry, staticShared, schedule, part, launches, seconds, counts, lines, sites, inexact,
         findings, printed, fit, device, warnings, expectations, requirements] = result;
  return std::tie(kernel, entry, geometry, staticShared, schedule, part, launches, seconds, counts, lines, sites,
                  inexact, findings, warnings);
}

/// Both ends come from one build and run on one machine, so plain values go as their bytes.
struct Packer {
  std::string bytes;

  void move(const void* value, size_t size) { bytes.append(static_cast<const char*>(value), size); }
  void expect(size_t /*size*/) const {}
};

struct Unpacker {
  std::string_view bytes;

  void move(void* value, size_t size) {
    expect(size);
    std::memcpy(value, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  void expect(size_t size) const {
    if (size > bytes.size()) throw Error("a message from the program is damaged; did it overwrite memory?");
  }
};

/// Writes the value with a Packer, and fills it in with an Unpacker.
template <class Mover, class Value>
void transfer(Mover& mover, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    mover.move(&value, sizeof value);
  } else if constexpr (std::is_same_v<Value, Cause>) {
    size_t index = value.index();
    transfer(mover, index);
    [&]<size_t... each>(std::index_sequence<each...>) {
      ((each == index && each != value.index() ? void(value.template emplace<each>()) : void()), ...);
    }
    (std::make_index_sequence<std::variant_size_v<Cause>>());
    std::visit([&](auto& chosen) { transfer(mover, chosen); }, value);
  } else if constexpr (requires { value.resize(0); }) {
    size_t size = value.size();
    transfer(mover, size);
    mover.expect(size);
    if (size != value.size()) value.resize(size);
    if constexpr (std::is_same_v<Value, std::string>) {
      mover.move(value.data(), size);
    } else {
      for (auto& element : value) transfer(mover, element);
    }
  } else {
    std::apply([&](auto&... members) { (transfer(mover, members), ...); }, travellers(value));
  }
}

template <class Value>
std::string packed(const Value& value) {
  Packer packer;
  transfer(packer, const_cast<Value&>(value));
  return std::move(packer.bytes);
}

template <class Value>
Value unpacked(std::string_view bytes) {
  Unpacker unpacker{bytes};
  Value value{};
  transfer(unpacker, value);
  return value;
}

}  // namespace

std::string encode(const Settings& settings) { return packed(settings); }

Settings decodeSettings(std::string_view bytes) { return unpacked<Settings>(bytes); }

std::string encode(const Message& message) { return packed(packed(message)); }

std::optional<Message> takeMessage(std::string_view& bytes) {
  constexpr size_t header = sizeof(size_t);
  if (bytes.size() < header) return std::nullopt;
  const auto size = unpacked<size_t>(bytes);
  if (size > bytes.size() - header) return std::nullopt;
  const std::string_view body = bytes.substr(header, size);
  bytes.remove_prefix(header + size);
  return unpacked<Message>(body);
}

}  // namespace wc::engine
