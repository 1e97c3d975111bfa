// ldmatrix, stmatrix, movmatrix, wmma.load and wmma.store. Each becomes address arithmetic, ordinary loads or stores,
// and exchanges between lanes, so that it is counted and checked like any other access.
#include <map>
#include <utility>

#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/fragment.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/table.hpp"
#include "emulator/isa/transpose.hpp"
#include "emulator/isa/warp.hpp"

namespace wc::isa {
namespace {

// A tile is 8 x 8 elements of 16 bits in one register: lane 4 r + w holds word w of row r.

/// Row w of the two squares holds word w of the tile's even rows, and of its odd rows.
void storeTransposedTile(uint32_t* tile, const Square& evenRows, const Square& oddRows) {
  for (uint32_t word = 0; word < 4; ++word) {
    const Quad even = evenRows.rows[word], odd = oddRows.rows[word];
    storeQuad(tile + 8 * word, (even & 0xffff) | odd << 16);
    storeQuad(tile + 8 * word + 4, even >> 16 | (odd & 0xffff0000));
  }
}

void transposeTiles(const WarpOperands& warp) {
  for (size_t tile = 0; tile < warp.results.size(); ++tile) {
    const auto row = [from = warp.sources[tile]](uint32_t index) { return loadQuad(from + 4 * index); };
    storeTransposedTile(warp.results[tile], transposed(row(0), row(2), row(4), row(6)),
                        transposed(row(1), row(3), row(5), row(7)));
  }
}

/// Lane 8 t + r brings the four words of row r of tile t.
void tilesFromRows(const WarpOperands& warp) {
  for (uint32_t lane = 0; lane < 8 * warp.results.size(); lane += 4) {
    const auto word = [&](size_t index) { return loadQuad(warp.sources[index] + lane); };
    const Square rows = transposed(word(0), word(1), word(2), word(3));
    uint32_t* to = warp.results[lane / 8] + lane % 8 * 4;
    for (uint32_t row = 0; row < 4; ++row) storeQuad(to + 4 * row, rows.rows[row]);
  }
}

/// The inverse. Lanes that take no row get zeros.
void rowsFromTiles(const WarpOperands& warp) {
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
    for (uint32_t word = 0; word < 4; ++word) {
      warp.results[word][lane] = lane / 8 < warp.sources.size() ? warp.sources[lane / 8][lane % 8 * 4 + word] : 0;
    }
  }
}

void transposedTilesFromRows(const WarpOperands& warp) {
  for (size_t tile = 0; tile < warp.results.size(); ++tile) {
    Square evenRows, oddRows;
    for (uint32_t word = 0; word < 4; ++word) {
      const Quad low = loadQuad(warp.sources[word] + 8 * tile), high = loadQuad(warp.sources[word] + 8 * tile + 4);
      evenRows.rows[word] = __builtin_shufflevector(low, high, 0, 2, 4, 6);
      oddRows.rows[word] = __builtin_shufflevector(low, high, 1, 3, 5, 7);
    }
    storeTransposedTile(warp.results[tile], evenRows, oddRows);
  }
}

std::vector<Register> temporaryWords(Decoder& d, size_t count) {
  std::vector<Register> words(count);
  for (Register& word : words) word = d.temporary(Type::b32);
  return words;
}

void emitTransposition(Decoder& d, const std::vector<Register>& from, const std::vector<Register>& to) {
  d.emit(Collective{transposeTiles, d.constant(Type::b32, allLanes), from, to});
}

void lowerMoveMatrix(Decoder& d) { emitTransposition(d, {d.source(d[1], Type::b32)}, {d.result(d[0], Type::b32)}); }

/// Eight lanes move the rows of each tile. The other lanes' addresses may be anything.
void transferRows(Decoder& d, bool isStore, const Address& address, const std::vector<Register>& row, uint32_t tiles) {
  const Transfer transfer{isStore, address, 4, 4, {row[0], row[1], row[2], row[3]}};
  if (tiles == 4) return d.emit(transfer);
  const Register hasRow =
      d.evaluate(meaning<less<uint32_t>>, {d.special(Special::laneId), d.constant(Type::u32, 8 * tiles)});
  const uint32_t moved = d.builder().newLabel();
  d.emit(Branch{.label = moved, .condition = hasRow, .negated = true});
  d.emit(transfer);
  d.emit(Label{moved});
}

void lowerStoreMatrix(Decoder& d) {
  const uint32_t count = 1U << *d.which({"x1", "x2", "x4"});
  const Address address = d.address(d[0], d.space());
  std::vector<Register> tiles = d.sources(d[1], count, Type::b32);
  if (d.has("trans")) {
    const std::vector<Register> given = std::exchange(tiles, temporaryWords(d, count));
    emitTransposition(d, given, tiles);
  }
  const std::vector<Register> row = temporaryWords(d, 4);
  d.emit(Collective{rowsFromTiles, d.constant(Type::b32, allLanes), tiles, row});
  transferRows(d, true, address, row, count);
}

void lowerLoadMatrix(Decoder& d) {
  const uint32_t tiles = 1U << *d.which({"x1", "x2", "x4"});
  const Address address = d.address(d[1], d.space());
  const std::vector<Register> row = temporaryWords(d, 4);
  if (tiles != 4) {
    for (const Register word : row) d.move(word, d.constant(Type::b32, 0));
  }
  transferRows(d, false, address, row, tiles);
  d.emit(Collective{d.has("trans") ? transposedTilesFromRows : tilesFromRows, d.constant(Type::b32, allLanes), row,
                    d.results(d[0], tiles, Type::b32)});
}

uint32_t wordOfBytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return a | b << 8 | c << 16 | d << 24; }

/// The matrix of a wmma.load or wmma.store, and the way from its fragment to its bytes.
class StoredMatrix {
 public:
  StoredMatrix(Decoder& d, const Operand& address)
      : d_(d), type_(elementsOf(d)[0]), isColumnMajor_(d.has("col")), origin_(d.address(address, d.space())) {
    const auto matrix = Matrix(d.which({"a", "b"}).value_or(2));
    const Arrangement& fragments = arrangement(findArrangement(d, matrix, type_));
    fragment_ = matrix == Matrix::c ? &fragments.accumulator(type_)
                                    : &(matrix == Matrix::a ? fragments.a : fragments.b)[isColumnMajor_ ? 1 : 0];
    named_ = matrix == Matrix::c ? registers() : namedRegisters(d, *fragment_, type_);
    readStride();
    addLaneOffset();
  }

  Element type() const { return type_; }
  uint32_t registers() const { return fragment_->registers(type_); }
  uint32_t named() const { return named_; }

  void load(const std::vector<Register>& values) {
    if (bitsOf(type_) == 8 && !runsAlongLines()) return loadBytes(values);
    if (!movesTiles()) return transfer(false, values);
    const std::vector<Register> tiles = temporaryWords(d_, values.size());
    transfer(false, tiles);
    emitTransposition(d_, tiles, values);
  }

  void store(const std::vector<Register>& values) {
    if (!movesTiles()) return transfer(true, values);
    const std::vector<Register> tiles = temporaryWords(d_, values.size());
    emitTransposition(d_, values, tiles);
    transfer(true, tiles);
  }

 private:
  /// A line is a row or a column, whichever is contiguous in memory.
  struct Offset {
    uint32_t lines = 0, bytes = 0;
  };

  Offset offsetOf(uint32_t lane, uint32_t element) const {
    auto [line, along] = fragment_->place(lane, element);
    if (isColumnMajor_) std::swap(line, along);
    return {line, along * bitsOf(type_) / 8};
  }

  /// Whether a lane's first two elements are neighbours in memory.
  bool runsAlongLines() const {
    return fragment_->elementsPerLane() > 1 && offsetOf(0, 1).lines == 0 && offsetOf(0, 1).bytes == bitsOf(type_) / 8;
  }

  /// 16-bit elements that lie the other way move as whole words too, and are transposed in registers.
  bool movesTiles() const { return bitsOf(type_) == 16 && !runsAlongLines(); }

  Register number(uint32_t value) { return d_.constant(Type::u32, value); }

  void readStride() {
    const uint32_t bits = bitsOf(type_);
    const Register elements = d_.operandCount() == 3
                                  ? d_.source(d_[2], Type::u32)
                                  : number(isColumnMajor_ ? fragment_->rows() : fragment_->columns());
    strideBytes_ = bits >= 8 ? d_.evaluate(meaning<multiplyLow<uint32_t>>, {elements, number(bits / 8)})
                             : d_.evaluate(meaning<shiftRight<uint32_t>>, {elements, number(bits == 4 ? 1 : 3)});
  }

  Register advanced(Register base, Register count, Register bytes) {
    return d_.evaluate(meaning<add<uint64_t>>, {base, d_.evaluate(meaning<multiplyWide<uint32_t>>, {count, bytes})});
  }

  /// In every layout, four neighbouring lanes step one way and the eight groups of four the other.
  void addLaneOffset() {
    const auto bytesOfStep = [&](Offset step) {
      return d_.evaluate(meaning<multiplyAddLow<uint32_t>>, {strideBytes_, number(step.lines), number(step.bytes)});
    };
    const Register laneStep = bytesOfStep(movesTiles() ? Offset{0, 4} : offsetOf(1, 0));
    const Register groupStep = bytesOfStep(movesTiles() ? Offset{1, 0} : offsetOf(4, 0));
    const Register lane = d_.special(Special::laneId);
    Register base = origin_.base;
    if (d_.builder().info(base).width == Width::bits32)
      base = d_.evaluate(meaning<convert<uint64_t, uint32_t>>, {base});
    base = advanced(base, d_.evaluate(meaning<bitAnd<uint32_t>>, {lane, number(3)}), laneStep);
    baseOfLine_[0] = advanced(base, d_.evaluate(meaning<shiftRight<uint32_t>>, {lane, number(2)}), groupStep);
  }

  Address addressOf(uint32_t element) {
    const Offset offset = offsetOf(0, element);
    const auto [entry, isNew] = baseOfLine_.try_emplace(offset.lines);
    if (isNew) entry->second = advanced(baseOfLine_[0], number(offset.lines), strideBytes_);
    return {origin_.space, entry->second, int64_t(uint64_t(origin_.offset) + offset.bytes)};
  }

  /// A register at a time, or two where they hold neighbours.
  void transfer(bool isStore, const std::vector<Register>& values) {
    const uint32_t bits = bitsOf(type_), registerBits = std::max(bits, 32U);
    const uint8_t together = bits >= 32 && runsAlongLines() ? 2 : 1;
    for (uint32_t i = 0; i < values.size(); i += together) {
      d_.emit(Transfer{isStore,
                       addressOf(i * registerBits / bits),
                       uint8_t(registerBits / 8),
                       together,
                       {values[i], together == 2 ? values[i + 1] : none, none, none}});
    }
  }

  void loadBytes(const std::vector<Register>& values) {
    for (uint32_t i = 0; i < values.size(); ++i) {
      const std::vector<Register> bytes = temporaryWords(d_, 4);
      for (uint32_t byte = 0; byte < 4; ++byte) {
        d_.emit(Transfer{false, addressOf(4 * i + byte), 1, 1, {bytes[byte], none, none, none}});
      }
      d_.compute(meaning<wordOfBytes>, values[i], {bytes[0], bytes[1], bytes[2], bytes[3]});
    }
  }

  Decoder& d_;
  Element type_;
  bool isColumnMajor_;
  Address origin_;
  const Fragment* fragment_ = nullptr;
  uint32_t named_ = 0;
  Register strideBytes_ = none;
  std::map<uint32_t, Register> baseOfLine_;  ///< Each lane's address, so many lines further on.
};

void lowerFragmentLoad(Decoder& d) {
  d.work().movesFragment = true;
  StoredMatrix matrix(d, d[1]);
  const std::vector<Register> results = d.results(d[0], matrix.named(), registerTypeOf(matrix.type()));
  matrix.load({results.begin(), results.begin() + matrix.registers()});
  for (size_t i = matrix.registers(); i < results.size(); ++i) d.move(results[i], results[i % matrix.registers()]);
}

void lowerFragmentStore(Decoder& d) {
  d.work().movesFragment = true;
  StoredMatrix matrix(d, d[0]);
  matrix.store(d.sources(d[1], matrix.registers(), registerTypeOf(matrix.type())));
}

constexpr ModifierSet matrixMemorySets[] = {
    {"layout", "row|col"},
    {"shape", "m16n16k16|m32n8k16|m8n32k16"},
    {"ss", "global|shared|shared::cta"},
};

// clang-format off
constexpr Row matrixMemoryRows[] = {
    {"ldmatrix.sync.aligned.m8n8.x1|x2|x4{.trans}{.shared|shared::cta}.b16 r, [p]",    lowerLoadMatrix},
    {"stmatrix.sync.aligned.m8n8.x1|x2|x4{.trans}{.shared|shared::cta}.b16 [p], r",    lowerStoreMatrix},
    {"movmatrix.sync.aligned.m8n8.trans.b16 d, a",                                     lowerMoveMatrix},
    {"wmma.load.a|b.sync{.aligned}.layout.shape{.ss}.f16|bf16|u8|s8 r, [p]{, stride}", lowerFragmentLoad},
    {"wmma.load.a|b.sync.aligned.layout.m16n16k8{.ss}.tf32 r, [p]{, stride}",          lowerFragmentLoad},
    {"wmma.load.a|b|c.sync.aligned.layout.m8n8k4{.ss}.f64 r, [p]{, stride}",           lowerFragmentLoad},
    {"wmma.load.a.sync.aligned.row.m8n8k32{.ss}.u4|s4 r, [p]{, stride}",               lowerFragmentLoad},
    {"wmma.load.b.sync.aligned.col.m8n8k32{.ss}.u4|s4 r, [p]{, stride}",               lowerFragmentLoad},
    {"wmma.load.a.sync.aligned.row.m8n8k128{.ss}.b1 r, [p]{, stride}",                 lowerFragmentLoad},
    {"wmma.load.b.sync.aligned.col.m8n8k128{.ss}.b1 r, [p]{, stride}",                 lowerFragmentLoad},
    {"wmma.load.c.sync{.aligned}.layout.shape{.ss}.f16|f32|s32 r, [p]{, stride}",      lowerFragmentLoad},
    {"wmma.load.c.sync.aligned.layout.m16n16k8{.ss}.f32 r, [p]{, stride}",             lowerFragmentLoad},
    {"wmma.load.c.sync.aligned.layout.m8n8k32|m8n8k128{.ss}.s32 r, [p]{, stride}",     lowerFragmentLoad},
    {"wmma.store.d.sync{.aligned}.layout.shape{.ss}.f16|f32|s32 [p], r{, stride}",     lowerFragmentStore},
    {"wmma.store.d.sync.aligned.layout.m16n16k8{.ss}.f32 [p], r{, stride}",            lowerFragmentStore},
    {"wmma.store.d.sync.aligned.layout.m8n8k4{.ss}.f64 [p], r{, stride}",              lowerFragmentStore},
    {"wmma.store.d.sync.aligned.layout.m8n8k32|m8n8k128{.ss}.s32 [p], r{, stride}",    lowerFragmentStore},
};
// clang-format on

}  // namespace

const Family matrixMemoryFamily = {"Matrix loads and stores", matrixMemoryRows, matrixMemorySets};

}  // namespace wc::isa
