// PTX that the driver has compiled for the GPU.
#pragma once

#include <map>
#include <string>

#include "cuda_backend/driver.hpp"
#include "cuda_backend/gpu.hpp"
#include "cuda_backend/ptx_outline.hpp"

namespace wc::cuda {

class GpuModule {
 public:
  struct Variable {
    cu::Address address = 0;
    Bytes initial;  ///< As the PTX initializes it. A module serves many launches, and each starts from this.
  };

  /// Throws MissingError if the driver or the GPU is too old for the PTX, and InputError if the PTX is bad.
  GpuModule(const Driver& driver, const Ptx& ptx, Build build);

  bool isBuiltFrom(const Ptx& ptx, Build build) const { return build == build_ && ptx.text == ptx_.text; }
  const PtxOutline& outline() const { return outline_; }
  const std::map<std::string, Variable>& variables() const { return variables_; }

  /// Throws InputError if there is no such kernel.
  cu::Function kernel(const std::string& name) const;

 private:
  void compile();
  void explainRefusal(int status, std::string log) const;
  void readVariables();

  const Driver& driver_;
  Ptx ptx_;
  Build build_;
  PtxOutline outline_;
  cu::Module module_ = nullptr;
  Cleanup owner_;
  std::map<std::string, Variable> variables_;
};

}  // namespace wc::cuda
