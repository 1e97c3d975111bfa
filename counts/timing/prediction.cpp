#include "counts/timing/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "counts/caches/traffic.hpp"

namespace wc::counts {
namespace {

/// The range is the time divided and multiplied by this. docs/prediction.md says how often it holds.
constexpr double calibratedSpread = 1.35, guessedSpread = 2;
/// While other SMs are idle, one can have so many times its share of L2.
constexpr double l2Burst = 2;
/// A grid has too few blocks if it would take this much less time in a full GPU.
constexpr double idleLoss = 1.5;

/// Copies that run ahead of the warps overlap with them far better than limits do with each other.
double timeOf(const Demand& ofBlock, const Demand& background, double most, double mean) {
  const PerLimit all = waveOf(ofBlock, most, mean);
  if (background == Demand()) return combined(all);
  const PerLimit copies = waveOf(background, most, mean);
  PerLimit rest = all;
  rest.add(copies, -1);
  const auto squared = [](double time) { return time * time; };
  return std::max(std::sqrt(overlapped(squared(combined(rest)), squared(std::ranges::max(copies.values)))),
                  std::ranges::max(all.values));
}

Limit limitOf(const Prediction& prediction, bool fillsGpu) {
  const double launch = prediction.limits[Limit::launch];
  if (prediction.microseconds < 2 * launch) return Limit::launch;
  if (!fillsGpu && prediction.microseconds - launch > idleLoss * (prediction.filledMicroseconds - launch))
    return Limit::fewBlocks;
  const auto first = prediction.limits.values.begin();
  return static_cast<Limit>(std::max_element(first, first + static_cast<size_t>(Limit::launch)) - first);
}

}  // namespace

void Prediction::add(const Prediction& other) {
  if (other.microseconds > microseconds) limitedBy = other.limitedBy;
  microseconds += other.microseconds;
  low += other.low;
  high += other.high;
  filledMicroseconds += other.filledMicroseconds;
  limits.add(other.limits);
  scaled = scaled || other.scaled;
}

PerLimit waveOf(const Demand& ofBlock, double most, double mean) {
  PerLimit cycles;
  cycles.add(ofBlock, most);
  for (const Limit shared : {Limit::dram, Limit::atomics}) cycles[shared] = ofBlock[shared] * mean;
  for (const Limit l2 : {Limit::l2Reads, Limit::l2Writes}) cycles[l2] = ofBlock[l2] * std::max(mean, most / l2Burst);
  cycles[Limit::latency] = ofBlock[Limit::latency];
  return cycles;
}

double filledTime(const Demand& demand, const Demand& background, double blocksPerSm) {
  Demand left = background;
  std::ranges::transform(left.values, demand.values, left.values.begin(),
                         [](double part, double whole) { return std::clamp(whole, 0.0, part); });
  return timeOf(demand, left, blocksPerSm, blocksPerSm);
}

Prediction predict(const Demand& demand, const Demand& background, const Placement& placement, const GpuModel& gpu) {
  const Rates& rates = gpu.rates;
  const double sms = gpu.multiprocessors, resident = placement.perSm * sms;
  Demand ofBlock, ofItsCopies;
  ofBlock.add(demand, 1 / placement.blocks / gpu.clockMHz);
  ofItsCopies.add(background, 1 / placement.blocks / gpu.clockMHz);
  const auto timeOfWave = [&](double most, double mean) { return timeOf(ofBlock, ofItsCopies, most, mean); };
  const double fullWaves = std::floor(placement.blocks / resident),
               rest = (placement.blocks - fullWaves * resident) / sms;
  const PerLimit full = waveOf(ofBlock, placement.perSm, placement.perSm);
  const PerLimit last = rest > 0 ? waveOf(ofBlock, std::ceil(rest), rest) : PerLimit();

  Prediction made{.gpu = gpu.name, .calibrated = gpu.isCalibrated(), .scaled = placement.scale != 1};
  made.limits.add(full, fullWaves);
  made.limits.add(last);
  const double starts = made.limits[Limit::blockStarts] = placement.blocks / rates.blocksPerMicrosecond;
  made.limits[Limit::launch] = rates.launchMicroseconds;
  // The empty launch that was measured had one block too.
  const double launch = std::max(0.0, rates.launchMicroseconds - rates.blockLatency / gpu.clockMHz);
  const double ofFullWave = timeOfWave(placement.perSm, placement.perSm), ofLastBlock = timeOfWave(1, 1 / sms);
  const double ofLastWave = rest > 0 ? timeOfWave(std::ceil(rest), rest) : 0;
  made.microseconds = launch + std::max(fullWaves * ofFullWave + ofLastWave, starts + ofLastBlock);
  made.filledMicroseconds = std::min(
      made.microseconds, rates.launchMicroseconds + std::max(ofFullWave * placement.blocks / resident, starts));
  made.limitedBy = limitOf(made, fullWaves > 0);
  const double spread = made.calibrated ? calibratedSpread : guessedSpread;
  made.low = made.microseconds / spread;
  made.high = made.microseconds * spread;
  return made;
}

}  // namespace wc::counts
