#include "engine/results/result.hpp"

#include <algorithm>
#include <tuple>

namespace wc::engine {
namespace {

void addToSite(std::vector<counts::SiteCounts>& sites, const counts::SiteCounts& added) {
  const auto order = [](const counts::SiteCounts& entry) {
    return std::tuple(entry.site.instruction, entry.site.blame);
  };
  const auto place = std::ranges::lower_bound(sites, order(added), {}, order);
  if (place != sites.end() && order(*place) == order(added)) {
    place->add(added);
  } else {
    sites.insert(place, added);
  }
}

void addToShape(std::vector<LaunchResult>& shapes, const LaunchResult& launch) {
  const auto same =
      std::ranges::find_if(shapes, [&](const LaunchResult& shape) { return shape.geometry == launch.geometry; });
  same != shapes.end() ? same->add(launch) : shapes.push_back(launch);
}

}  // namespace

std::string_view nameOf(Coverage coverage) {
  return coverage == Coverage::complete ? "complete" : coverage == Coverage::off ? "off" : "incomplete";
}

void LaunchResult::add(const LaunchResult& other) {
  if (shapes.empty() && other.geometry != geometry) shapes = {*this};
  if (!shapes.empty()) addToShape(shapes, other);
  estimate&& other.estimate ? estimate->add(*other.estimate) : estimate.reset();
  launches += other.launches;
  emulationSeconds += other.emulationSeconds;
  counts += other.counts;
  for (const counts::LineCounts& line : other.lines) counts::addToLine(lines, line.source, line.counts);
  for (const counts::SiteCounts& site : other.sites) addToSite(sites, site);
  for (const counts::BufferCounts& buffer : other.buffers) counts::addToBuffer(buffers, buffer);
  inexact = inexact || other.inexact;
  checks = std::max(checks, other.checks);
  for (const std::string& warning : other.warnings) {
    if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
  }

  FindingSet folded;
  for (const Finding& finding : findings) folded.add(finding);
  for (const Finding& finding : other.findings) folded.add(finding);
  findings = folded.sorted();
}

bool LaunchResult::failed() const {
  const auto allOk = [](const auto& comparisons) { return std::ranges::all_of(comparisons, &Comparison::ok); };
  return hasError(findings) || !allOk(expectations) || (device && !allOk(device->outputs)) ||
         !std::ranges::all_of(requirements, &Verdict::ok);
}

bool LaunchResult::hasWarning() const {
  return !warnings.empty() || std::ranges::count(findings, Severity::warning, &Finding::severity) != 0;
}

bool wasStopped(std::span<const Finding> findings) { return std::ranges::any_of(findings, &Finding::stopsThreads); }

std::optional<counts::Roofline> GpuFit::cached(const counts::Counts& counts) const {
  if (!bufferBytes || *bufferBytes == 0 || *bufferBytes >= counts::sectorTraffic(counts).bytes) return std::nullopt;
  return counts::rooflineOf(counts, counts::compulsoryTraffic(*bufferBytes), gpu);
}

counts::Roofline rooflineOf(const LaunchResult& result) {
  const counts::GpuModel& gpu = result.fit->gpu;
  if (!result.estimate) {
    uint64_t bulkBytes = 0;
    for (const counts::SiteCounts& site : result.sites) bulkBytes += site.bulkBytes();
    return counts::rooflineOf(result.counts, counts::sectorTraffic(result.counts, bulkBytes), gpu);
  }
  const counts::Traffic dram = {result.estimate->dramBytes(),
                                "what the cache model has DRAM read and write, from cold caches"};
  return counts::rooflineOf(result.estimate->flops, dram, gpu);
}

counts::BlockNeeds needsOf(const LaunchResult& result, const std::optional<cuda::KernelResources>& resources) {
  // ptxas drops shared variables that are never read.
  const uint64_t staticBytes = resources ? resources->staticSharedBytes : result.staticSharedBytes;
  counts::BlockNeeds needs{.threads = static_cast<uint32_t>(result.geometry.block.volume()),
                           .sharedBytes = staticBytes + result.geometry.dynamicSharedBytes};
  if (resources) {
    needs.registers = resources->registers;
    needs.barriers = resources->barriers;
  }
  return needs;
}

GpuFit fitOf(const LaunchResult& result, const counts::GpuModel& gpu,
             const std::optional<cuda::KernelResources>& resources) {
  return {gpu, counts::occupancyOf(needsOf(result, resources), gpu), resources ? resources->spillStoreBytes : 0};
}

}  // namespace wc::engine
