#include "engine/results/program_result.hpp"

#include <algorithm>
#include <utility>

#include "base/overloaded.hpp"

namespace wc::engine {
namespace {

/// Two files may each have a static kernel of one name, so the place of the first instruction counts too.
bool isSameKernel(const LaunchResult& a, const LaunchResult& b) {
  return a.entry == b.entry && a.variant == b.variant &&
         (a.sites.empty() || b.sites.empty() || a.sites[0].source == b.sites[0].source);
}

/// A finding is known by its line, and a mistake of the host by its cause too.
bool isRepeatOf(const Finding& a, const Finding& b) {
  if (a.kind != b.kind || a.severity != b.severity || a.kernel != b.kernel || a.process != b.process ||
      a.cause.index() != b.cause.index())
    return false;
  const auto isAlike = [&]<class Known>(const Known& known) {
    if constexpr (requires { known.identity(); }) {
      return known.identity() == std::get<Known>(b.cause).identity();
    } else {
      return true;
    }
  };
  return (a.sites.empty() || b.sites.empty() || a.sites[0].source == b.sites[0].source) && std::visit(isAlike, a.cause);
}

void foldInto(std::vector<Finding>& findings, Finding finding) {
  const auto known = std::ranges::find_if(findings, [&](const Finding& other) { return isRepeatOf(other, finding); });
  if (known == findings.end()) return findings.push_back(std::move(finding));
  known->count += finding.count;
}

void addLaunch(ProgramResult& program, LaunchResult launch, bool counted) {
  program.launches += launch.launches;
  program.interruptedKernel.clear();
  if (counted) {
    const auto known =
        std::ranges::find_if(program.kernels, [&](const LaunchResult& kernel) { return isSameKernel(kernel, launch); });
    return known != program.kernels.end() ? known->add(launch) : program.kernels.push_back(std::move(launch));
  }
  for (Finding& finding : launch.findings) {
    finding.kernel = launch.kernel;
    if (finding.severity == Severity::error) foldInto(program.findings, std::move(finding));
  }
}

void addName(std::vector<std::string>& names, std::string name) {
  if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
}

/// A refused launch is only a warning if the program asked for its error.
void settleRefusals(ProgramResult& program, bool checked) {
  for (Finding& finding : std::exchange(program.uncheckedRefusals, {})) {
    finding.severity = checked ? Severity::warning : Severity::error;
    std::get<cause::RefusedLaunch>(finding.cause).unchecked = !checked;
    foldInto(program.findings, std::move(finding));
  }
}

/// Variants of one function get the settings in which they differ, as in "product[BLOCK=64, num_warps=4]".
void nameVariantsApart(std::vector<LaunchResult>& kernels) {
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const LaunchResult& kernel : kernels) {
    std::string telling;
    for (const Setting& setting : kernel.variant.settings) {
      const auto lacksIt = [&](const LaunchResult& other) {
        return other.kernel == kernel.kernel && std::ranges::count(other.variant.settings, setting) == 0;
      };
      if (std::ranges::any_of(kernels, lacksIt))
        telling += (telling.empty() ? "[" : ", ") + setting.name + '=' + setting.value;
    }
    names.push_back(kernel.kernel + telling + (telling.empty() ? "" : "]"));
  }
  for (size_t index = 0; index < kernels.size(); ++index) {
    kernels[index].kernel = names[index];
    for (LaunchResult& shape : kernels[index].shapes) shape.kernel = names[index];
  }
}

}  // namespace

void ProgramResult::add(Notice notice) {
  const auto addMistake = [&](Finding& finding) {
    std::vector<Finding>& list =
        std::holds_alternative<cause::RefusedLaunch>(finding.cause) ? uncheckedRefusals : findings;
    foldInto(list, std::move(finding));
  };
  std::visit(
      Overloaded{addMistake, [&](notice::LaunchStarted& started) { interruptedKernel = std::move(started.kernel); },
                 [&](notice::LaunchEnded& ended) { addLaunch(*this, std::move(ended.result), ended.counted); },
                 [&](notice::RefusalsChecked) { settleRefusals(*this, true); },
                 [&](notice::EventsTimed times) { (times.predicted ? predictedEvents : timedEvents) = true; },
                 [&](notice::HostedBy host) { dialect = host.dialect; },
                 [&](notice::Tuned& tuned) { tunings.push_back(std::move(tuned)); },
                 [&](notice::RoutineRan& routine) { addName(routines, std::move(routine.name)); },
                 [&](notice::MissingCall& call) { addName(missingCalls, std::move(call.name)); },
                 [&](notice::CannotRun& ending) { cannotRun = std::move(ending.reason); }},
      notice);
}

void ProgramResult::finish(Exit programExit, std::span<const Waiver> waivers) {
  settleRefusals(*this, false);
  exit = programExit;
  nameVariantsApart(kernels);
  waive(waivers, findings, allowed);
  for (LaunchResult& kernel : kernels) {
    waive(waivers, kernel.findings, kernel.allowed);
    for (LaunchResult& shape : kernel.shapes) waive(waivers, shape.findings, shape.allowed);
  }
}

void ProgramResult::warnIfNothingWasChecked(const std::string& kernelPattern, bool launchesWereChosen) {
  using Reason = cause::NothingChecked::Reason;
  const auto saysSo = [](const Finding& finding) {
    return std::holds_alternative<cause::NothingChecked>(finding.cause);
  };
  if (!kernels.empty() || !interruptedKernel.empty() || !cannotRun.empty() || std::ranges::any_of(findings, saysSo))
    return;
  const Reason reason = launches == 0        ? Reason::noLaunch
                        : launchesWereChosen ? Reason::noLaunchInRange
                                             : Reason::noKernelMatches;
  findings.push_back({FindingKind::incomplete, Severity::warning, cause::NothingChecked{reason, kernelPattern}});
}

uint64_t ProgramResult::countedLaunches() const {
  uint64_t count = 0;
  for (const LaunchResult& kernel : kernels) count += kernel.launches;
  return count;
}

bool ProgramResult::hasFinding(Severity severity) const {
  const auto holdsOne = [&](const auto& list) { return std::ranges::count(list, severity, &Finding::severity) != 0; };
  return holdsOne(findings) || std::ranges::any_of(kernels, holdsOne, &LaunchResult::findings);
}

}  // namespace wc::engine
