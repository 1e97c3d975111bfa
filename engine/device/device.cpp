#include "engine/device/device.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/cleanup.hpp"
#include "base/overloaded.hpp"
#include "emulator/exec/program/program.hpp"

namespace wc::engine {
namespace {

/// A kernel may wait for memory, and a callback lets other threads in.
bool mayOutlastCall(const Command& command) {
  const auto* launch = std::get_if<command::Launch>(&command);
  return launch != nullptr ? launch->kernel->program().signals : std::holds_alternative<command::Callback>(command);
}

}  // namespace

std::string_view Device::nameOf(const Command& command) {
  const auto nameOfAny = [](const auto& work) -> std::string_view {
    if constexpr (requires { work.call; }) return work.call;
    if constexpr (requires { work.kernel; }) return work.kernel->name();
    return {};
  };
  return std::visit(nameOfAny, command);
}

Device::Device(DeviceOptions options, Sink sink, Host host)
    : options_(std::move(options)), sink_(std::move(sink)), host_(std::move(host)) {
  options_.run.emulation.limits = gpu().limits();
  reset();
}

void Device::reset() {
  if (context_) {
    waitFor(VectorClock(streams().all()));
    abandonPending();
  }
  context_ = std::make_unique<Context>(sink_, uint64_t{gpu().memoryMiB} << 20);
  for (Module& module : modules_) module.moveTo(context_->emulator);
  for (Kernel& kernel : kernels_) kernel.setDynamicSharedLimit(std::nullopt);
}

Kernel& Device::addKernel(Module& module, const std::string& entry) {
  Kernel*& known = kernelsByName_[{&module, entry}];
  const exec::EmulationOptions& emulation = options_.run.emulation;
  const cuda::PtxasPatience patience{emulation.timeoutSeconds, emulation.interrupt, emulation.progress != nullptr};
  if (known == nullptr) known = &kernels_.emplace_back(module, entry, gpu(), patience);
  return *known;
}

void Device::revealFault() {
  context_->faultIsKnown = context_->fault != Status::ok;
  checkUsable();
}

Status Device::takeFault() {
  context_->faultIsKnown = false;
  return std::exchange(context_->fault, Status::ok);
}

void Device::discard(std::string_view call, uint64_t address) {
  allocations().release(call, MemoryKind::device, address);
  context_->races.forget(address);
}

VectorClock Device::submit(StreamHandle stream, const Command& command) {
  if (const auto* launch = std::get_if<command::Launch>(&command)) admit(stream, *launch);
  if (const auto* record = std::get_if<command::Record>(&command)) streams()[record->event];
  if (captures().take(stream, command)) return {};
  return enqueue(command, {.position = append(stream, command, {})});
}

VectorClock Device::submitNode(StreamHandle stream, StreamHandle branch, const Command& command,
                               const VectorClock& awaited) {
  Position position = append(branch, command, awaited);
  position.stream = streams()[stream].number;
  return enqueue(command, {.position = std::move(position), .inGraph = true});
}

Position Device::append(StreamHandle stream, const Command& command, VectorClock awaited) {
  if (const auto* wait = std::get_if<command::Wait>(&command)) {
    awaited.join(streams()[wait->event].clock);
    streams()[stream].waitedForNothing = !streams()[wait->event].wasRecorded;
  }
  return streams().append(stream, awaited);
}

VectorClock Device::enqueue(const Command& command, Actor actor) {
  VectorClock clock = actor.position.clock;
  if (const auto* record = std::get_if<command::Record>(&command)) {
    streams()[record->event].clock = clock;
    streams()[record->event].wasRecorded = true;
  }
  actor.name = nameOf(command);
  if (options_.run.checks && !actor.name.empty() && !std::holds_alternative<command::Launch>(command))
    actor.caller = host_.caller();

  const Cleanup guard([this] { guardHostMemory(); });
  if (mayOutlastCall(command) || isPending(clock)) {
    context_->pending.push_back({command, std::move(actor)});
  } else {
    run(command, actor);
  }
  if (hasPendingWork()) advance();
  return clock;
}

bool Device::isPending(const VectorClock& point) const {
  return std::ranges::any_of(context_->pending,
                             [&](const Pending& work) { return work.actor.position.isBefore(point); });
}

bool Device::advance() {
  bool moved = false;
  std::list<Pending>& pending = context_->pending;
  for (auto work = pending.begin(); work != pending.end();) {
    const auto comesFirst = [&](const Pending& other) {
      return other.actor.position.isBefore(work->actor.position.clock);
    };
    if (work->isRunning || std::any_of(pending.begin(), work, comesFirst)) {
      ++work;
    } else if (giveTurn(*work)) {
      work = pending.erase(work);
      moved = true;
    } else {
      moved |= work++->hasMoved;
    }
  }
  if (moved) vainPolls_ = 0;
  guardHostMemory();
  return moved;
}

bool Device::giveTurn(Pending& work) {
  work.isRunning = true;
  const Cleanup rest([&] { work.isRunning = false; });
  const auto* launch = std::get_if<command::Launch>(&work.command);
  if (launch == nullptr || !mayOutlastCall(work.command)) {
    try {
      run(work.command, work.actor);
    } catch (const Failure&) {
      // The call that submitted it has returned. The finding tells.
    }
    return true;
  }
  const auto stalled = [this, &work](bool hasMoved) {
    work.hasMoved = hasMoved;
    if (!work.isDeadlocked) work.kernel->yield();
    return !work.isDeadlocked && context_->fault == Status::ok;
  };
  if (!work.kernel)
    work.kernel = std::make_unique<Coroutine>([=, this, &work] { runWithChildren(*launch, work.actor, stalled); });
  context_->races.lowerGuards();
  return work.kernel->resume();
}

void Device::abandonPending() {
  for (Pending& work : context_->pending) {
    work.isDeadlocked = true;
    if (work.kernel) giveTurn(work);
  }
  context_->pending.clear();
}

VectorClock Device::endOf(StreamHandle stream) {
  captures().forbidWaitFor(stream);
  return streams().append(stream).clock;
}

VectorClock Device::recordOf(EventHandle event) {
  captures().forbidWaitFor(event);
  return streams()[event].clock;
}

VectorClock Device::endOfAll() {
  captures().forbidWaitForAll();
  return streams().all();
}

void Device::waitFor(const VectorClock& point) {
  while (!poll(point)) {
    host_.unlocked(
        [pause = vainPolls_ != 0 ? 200 : 1] { std::this_thread::sleep_for(std::chrono::microseconds(pause)); });
  }
}

bool Device::poll(const VectorClock& point) {
  if (isPending(point) && !advance()) {
    // A host that asks only now and then is doing something else, which may be what the kernel waits for.
    constexpr uint64_t leastPolls = 100;
    const auto now = std::chrono::steady_clock::now();
    const bool callbackRuns = std::ranges::any_of(context_->pending, &Pending::isRunning);
    if (vainPolls_++ == 0 || callbackRuns) stuckSince_ = now;
    if (vainPolls_ > leastPolls && now - stuckSince_ > host_.patience) {
      const auto isAwaited = [&](const Pending& work) { return work.kernel && work.actor.position.isBefore(point); };
      const auto stuck = std::ranges::find_if(context_->pending, isAwaited);
      if (stuck != context_->pending.end()) stuck->isDeadlocked = true;
    }
  }
  if (isPending(point)) return false;
  hostLearns(point);
  guardHostMemory();
  return true;
}

std::optional<uint32_t> Device::wordAt(uint64_t address, const VectorClock& point) {
  if (isPending(point)) waitFor(point);
  if (context_->fault != Status::ok) return std::nullopt;
  uint32_t word = 0;
  std::memcpy(&word, allocations().reach("a conditional node", {address, sizeof word}), sizeof word);
  return word;
}

void Device::hostLearns(const VectorClock& point) {
  streams().hostWaitsFor(point);
  context_->races.lowerGuards();
  context_->races.retire(streams().host());
}

void Device::guardHostMemory() {
  // A callback may touch what its stream has written.
  if (context_->races.needsGuards() && std::ranges::none_of(context_->pending, &Pending::isRunning) &&
      host_.catchFaults())
    context_->races.raiseGuards();
}

bool Device::excuseFault(uint64_t address, bool isProgramsOwn) {
  return context_->races.excuseFault(address, isProgramsOwn ? host_.caller() : CallSite());
}

void Device::run(const Command& command, const Actor& actor) {
  context_->races.lowerGuards();
  host_.willRun(command);
  const auto onHost = [&](const auto& work) { runOnHost(actor, work); };
  std::visit(
      Overloaded{[](const command::Marker&) {}, [](const command::Wait& /*alreadyInOrder*/) {},
                 [&](const command::Launch& launch) { runWithChildren(launch, actor, {}); },
                 [&](const command::Copy& copy) {
                   onHost([&](Operands& operands) {
                     transfer(operands, copy, options_.run.checks && context_->fault == Status::ok);
                   });
                 },
                 [&](const command::Fill& fill) { onHost([&](Operands& operands) { transfer(operands, fill); }); },
                 [&](const command::Routine& routine) {
                   if (context_->fault != Status::ok) return;
                   onHost(routine.compute);
                   sink_(notice::RoutineRan{std::string(routine.call)});
                 },
                 [&](const command::Allocate& allocate) {
                   allocations().beginUse(allocate.address);
                   onHost([&](Operands& operands) { operands.touchWhole(allocate.address, Touch::Action::allocates); });
                 },
                 [&](const command::Free& free) {
                   Operands operands(allocations(), free.call);
                   if (allocations().live().contains(free.address))
                     operands.touchWhole(free.address, Touch::Action::frees);
                   noteTouches(actor, std::move(operands.touches()));
                   allocations().release(free.call, MemoryKind::device, free.address);
                   if (!allocations().live().contains(free.address)) context_->races.forget(free.address);
                 },
                 [&](const command::Record& record) {
                   if (streams().contains(record.event)) streams()[record.event].reachedAt = host_.now();
                 },
                 [&](const command::Callback& callback) {
                   host_.unlocked([&, fault = context_->fault] { callback.function(fault); });
                   hostLearns(actor.position.clock);  // It may have told any thread.
                 }},
      command);
}

void Device::runOnHost(const Actor& actor, const std::function<void(Operands&)>& work) {
  allocations().countCall(actor.name);
  Operands operands(allocations(), actor.name);
  work(operands);
  noteTouches(actor, std::move(operands.touches()));
}

void Device::noteTouches(const Actor& actor, std::vector<Touch> touches) {
  if (touches.empty() || !options_.run.checks || context_->fault != Status::ok) return;
  const bool signalsHost = std::ranges::any_of(touches, &Touch::signalsHost);
  if (const VectorClock known = context_->races.signalled(actor, touches); !known.happensBefore(streams().host()))
    hostLearns(known);
  context_->races.add(actor, std::move(touches));
  if (signalsHost) hostLearns(actor.position.clock);
}

}  // namespace wc::engine
