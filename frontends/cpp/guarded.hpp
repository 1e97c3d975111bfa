// Every call of the library passes through `guarded`, so that no exception of an inner type leaves it.
#pragma once

#include <cfenv>

#include <warpcount/warpcount.hpp>

#include "base/cleanup.hpp"
#include "base/errors.hpp"

namespace warpcount::detail {

/// A caller linked with -ffast-math flushes subnormal numbers, which would change a kernel's results. Workers inherit
/// the environment of the thread that starts them.
inline wc::Cleanup useDefaultFloatEnvironment() {
  std::fenv_t callers{};
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  return wc::Cleanup([callers] { std::fesetenv(&callers); });
}

template <class Work>
auto guarded(Work work) {
  const wc::Cleanup environment = useDefaultFloatEnvironment();
  try {
    return work();
  } catch (const wc::InputError& error) {
    throw InputError(error.what());
  } catch (const wc::MissingError& error) {
    throw MissingError(error.what());
  } catch (const wc::GpuError& error) {
    throw GpuError(error.what());
  } catch (const wc::Error& error) {
    throw Error(error.what());
  }
}

}  // namespace warpcount::detail
