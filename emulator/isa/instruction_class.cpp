#include "emulator/isa/instruction_class.hpp"

#include <algorithm>
#include <map>

#include "base/split.hpp"
#include "emulator/isa/meaning.hpp"
#include "emulator/isa/syntax.hpp"

namespace wc::isa {
namespace {

using ClassKind = InstructionClass::Kind;

struct ClassRow {
  std::string_view names;
  ClassKind onIntegers, onFloats = onIntegers;
};

constexpr ClassRow classRows[] = {
    {"mov cvta", ClassKind::copy},
    {"add addc", ClassKind::add, ClassKind::floatAdd},
    {"sub subc", ClassKind::subtract, ClassKind::floatSubtract},
    {"mul mul24", ClassKind::multiply, ClassKind::floatMultiply},
    {"mad madc mad24 fma dp4a dp2a", ClassKind::multiplyAdd, ClassKind::floatFma},
    {"div rem", ClassKind::integerDivide, ClassKind::floatDivide},
    {"sqrt rcp", ClassKind::floatRoot},
    {"rsqrt lg2 ex2 tanh", ClassKind::approximate},
    {"sin cos", ClassKind::approximateAngle},
    {"neg abs", ClassKind::otherInteger, ClassKind::floatSign},
    {"min max", ClassKind::otherInteger, ClassKind::floatExtreme},
    {"shl", ClassKind::shiftLeft},
    {"and", ClassKind::bitAnd},
    {"or", ClassKind::bitOr},
    {"xor not lop3", ClassKind::logic},
    {"setp set testp", ClassKind::compare},
    {"selp slct", ClassKind::select},
    {"popc clz brev bfind fns", ClassKind::bitCount},
    {"cvt", ClassKind::resize, ClassKind::convert},
    {"ld ldu st atom red cp mbarrier ldmatrix stmatrix prefetch prefetchu", ClassKind::memory},
    {"tex tld4 suld sust tensormap", ClassKind::memory},
    {"shfl match redux movmatrix", ClassKind::shuffle},
    {"vote activemask elect", ClassKind::vote},
    {"bar barrier", ClassKind::barrier},
    {"fence membar", ClassKind::fence},
    {"mma wmma wgmma", ClassKind::tensor},
    {"bra brx", ClassKind::branch},
    {"call", ClassKind::call},
    {"ret exit trap", ClassKind::leave},
    {"nanosleep pmevent applypriority discard createpolicy brkpt setmaxnreg griddepcontrol", ClassKind::hint},
};

ClassKind kindNamed(std::string_view name, bool isFloat) {
  static const auto index = [] {
    std::map<std::string_view, const ClassRow*> rows;
    for (const ClassRow& row : classRows) {
      for (const std::string_view each : splitAt(row.names, ' ')) rows[each] = &row;
    }
    return rows;
  }();
  const auto found = index.find(name);
  if (found == index.end()) return name.starts_with('v') ? ClassKind::video : ClassKind::otherInteger;
  return isFloat ? found->second->onFloats : found->second->onIntegers;
}

class Classifier {
 public:
  explicit Classifier(const ptx::Instruction& instruction) : opcode_(instruction.opcode) {
    for (const std::string_view modifier : opcode_.modifiers) {
      if (const auto type = ptx::typeNamed(modifier)) types_.push_back(*type);
    }
  }

  InstructionClass classify() const {
    InstructionClass made{.wide = std::ranges::any_of(types_, [](Type type) { return ptx::bytesOf(type) == 8; }),
                          .isSigned = !types_.empty() && isSigned(types_.back()),
                          .isFloat = std::ranges::any_of(types_, isFloating),
                          .flushes = has("ftz")};
    made.kind = refined(kindNamed(opcode_.name, made.isFloat), made.wide);
    made.precision = made.kind == ClassKind::tensor ? tensorPrecision() : scalarPrecision();
    made.contracts = made.kind >= ClassKind::floatAdd && made.kind <= ClassKind::floatMultiply && !has("rn") &&
                     !has("rz") && !has("rm") && !has("rp") && !has("sat");
    return made;
  }

 private:
  bool has(std::string_view modifier) const { return std::ranges::count(opcode_.modifiers, modifier) != 0; }
  bool hasType(Type type) const { return std::ranges::count(types_, type) != 0; }

  ClassKind refined(ClassKind kind, bool wide) const {
    switch (kind) {
      case ClassKind::multiply:
        return has("wide") ? ClassKind::multiplyWide : has("hi") ? ClassKind::multiplyHigh : kind;
      case ClassKind::bitAnd:
      case ClassKind::bitOr:
      case ClassKind::logic: return hasType(Type::pred) ? ClassKind::predicateLogic : kind;
      case ClassKind::floatDivide: return has("approx") || has("full") ? ClassKind::approximateDivide : kind;
      case ClassKind::floatRoot: return has("approx") ? ClassKind::approximate : kind;
      case ClassKind::memory: return has("param") || has("param::entry") ? ClassKind::parameter : kind;
      case ClassKind::barrier: return has("warp") ? ClassKind::vote : kind;
      case ClassKind::tensor: return has("load") || has("store") ? ClassKind::memory : kind;
      case ClassKind::convert: {
        // Only what rounds to a whole number, or has a side of 64 bits, needs the special-function unit.
        const bool rounds = has("rni") || has("rzi") || has("rmi") || has("rpi");
        return wide || rounds ? kind : ClassKind::quickConvert;
      }
      default: return kind;
    }
  }

  Precision scalarPrecision() const {
    if (hasType(Type::f64)) return Precision::float64;
    return hasType(Type::f32) ? Precision::float32 : Precision::float16;
  }

  Precision tensorPrecision() const {
    if (hasType(Type::f64)) return Precision::tensor64;
    if (hasType(Type::tf32)) return Precision::tensorTf32;
    if (has("e4m3") || has("e5m2")) return Precision::tensor8;
    return hasType(Type::s32) ? Precision::tensorInteger : Precision::tensor16;
  }

  Opcode opcode_;
  std::vector<Type> types_;
};

}  // namespace

InstructionClass classOf(const ptx::Instruction& instruction) { return Classifier(instruction).classify(); }

}  // namespace wc::isa
