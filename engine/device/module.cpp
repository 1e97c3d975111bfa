#include "engine/device/module.hpp"

#include <fmt/format.h>

#include "emulator/ptx/linker.hpp"

namespace wc::engine {

exec::LoadedModule& Module::loaded() {
  if (!syntax_) {
    std::vector<Ptx> texts = read_();
    if (texts.size() > 1) linkedFiles_ = texts;
    std::vector<ptx::Module> files;
    files.reserve(texts.size());
    for (Ptx& text : texts) files.push_back(ptx::parse(std::move(text)));
    syntax_ = std::make_shared<const ptx::Module>(ptx::linkModules(std::move(files)));
  }
  if (loaded_ == nullptr) loaded_ = &device_->load(syntax_);
  return *loaded_;
}

const Ptx& Module::fileOf(const std::string& entry) {
  const Ptx& whole = loaded().syntax().source;
  for (const Ptx& file : linkedFiles_) {
    if (file.text.find(fmt::format(".entry {}(", entry)) != std::string::npos) return file;
  }
  return whole;
}

void Module::moveTo(exec::Device& device) {
  device_ = &device;
  loaded_ = nullptr;
}

}  // namespace wc::engine
