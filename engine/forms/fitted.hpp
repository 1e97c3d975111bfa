// What `fit` found: a closed form for each count, or why there is none.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "counts/counts.hpp"
#include "engine/forms/let.hpp"

namespace wc::engine {

struct FitRun {
  Bindings lets;
  std::string kernel;
  std::vector<uint64_t> block;
  counts::Counts counts;
  std::optional<counts::Counts> onOtherData;  ///< Of the same launch with other random inputs, if it was tried.
};

struct FittedForms {
  enum class Outcome : uint8_t { found, needsMoreSizes, dependsOnData, noneFits };

  struct Form {
    const counts::Metric* metric = nullptr;
    Outcome outcome{};
    std::string text;
  };

  struct Size {
    Bindings variables;
    FitRun run;
    bool heldOut = false;
  };

  std::vector<Size> sizes;
  std::vector<Form> forms;  ///< One for each count, in their order.
};

/// The lets that are given several values. Throws InputError if they are too many.
std::vector<std::string> variablesAmong(std::span<const Let> lets);

/// `runs` has one for each combination of the lets, and `words` are those that describe the launch, with their braces.
FittedForms fitForms(std::span<const Let> lets, std::span<const std::string> words, std::vector<FitRun> runs);

}  // namespace wc::engine
