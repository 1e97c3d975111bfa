// NumPy wrote the files in data/npy. Most hold arange(24) in the shape (2, 3, 4).
#include "engine/arrays/npy.hpp"

#include <utility>

#include "tests/frontends/run/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

std::string npyWithHeader(const std::string& header) {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + "data";
}

}  // namespace

TEST_CASE(".npy files of every version, order and type are read") {
  const std::string ramp = " = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23";
  const std::pair<std::string, std::string> cases[] = {{"version1", "f32:2x3x4" + ramp},
                                                       {"version2", "f32:2x3x4" + ramp},
                                                       {"version3", "f32:2x3x4" + ramp},
                                                       {"fortran", "f32:2x3x4" + ramp},
                                                       {"big_endian", "f32:2x3x4" + ramp},
                                                       {"float64", "f64:2x3x4" + ramp},
                                                       {"half", "f16:2x3x4" + ramp},
                                                       {"bfloat16", "bf16:2x3x4" + ramp},
                                                       {"int64_big_fortran", "i64:2x3x4" + ramp},
                                                       {"complex_big_fortran", "f32:2x3x2x2" + ramp},
                                                       {"boolean", "u8:3 = 1 0 1"},
                                                       {"empty", "f32:0x3 ="},
                                                       {"scalar", "i16:1 = -7"}};
  for (const auto& [name, contents] : cases)
    CHECK(contentsOf(loadNpy(runDataPath("npy/" + name + ".npy"))) == contents);
  CHECK(contentsOf(parseNpy(npyWithHeader(R"({"shape":(2L,),"fortran_order":False,"descr":"u1"})"), "old.npy")) ==
        "u8:2 = 100 97");
}

TEST_CASE("a buffer is saved byte for byte as NumPy saves it") {
  const TemporaryDirectory folder;
  for (const char* name : {"version1", "float64", "half", "bfloat16", "empty", "scalar"}) {
    const std::string original = runDataPath("npy/" + std::string(name) + ".npy");
    saveNpy(folder / "copy.npy", loadNpy(original));
    CHECK(readFile(folder / "copy.npy") == readFile(original));
  }
  CHECK_THAT(npyHeaderOf(Buffer::unwritten("a", ElementType::u8, {3})),
             mentions("'|u1', 'fortran_order': False, 'shape': (3,)"));
}

TEST_CASE("a bad .npy file is refused with its cause") {
  const std::string good = readFile(runDataPath("npy/version1.npy"));
  const std::string start = "{'descr': '<f4', 'fortran_order': False, 'shape': ";
  const std::pair<std::string, const char*> cases[] = {
      {"", "cannot read 'bad.npy': it is not a .npy file"},
      {good.substr(0, 40), "ends inside its header"},
      {good.substr(0, good.size() - 1), "needs 96 bytes of data, but it has 95"},
      {"\x93NUMPY\4" + good.substr(7), "version 4"},
      {readFile(runDataPath("npy/records.npy")), "records"},
      {readFile(runDataPath("npy/strings.npy")), "dtype 'U2'"},
      {npyWithHeader(start + "(4294967296, 4294967296)}"), "too large"},
      {npyWithHeader(start + "(1000000000000,)}"), "cut short"},
      {npyWithHeader(start + "(-1,)}"), "not made of sizes"},
      {npyWithHeader("{'descr': '<f4'}"), "lacks"},
  };
  for (const auto& [contents, cause] : cases) CHECK_THROWS_WITH(parseNpy(contents, "bad.npy"), mentions(cause));
}

}  // namespace wc::test
