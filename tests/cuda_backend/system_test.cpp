// The files, processes and hashes that the backend stands on.
#include <csignal>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/sha256.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

std::string listingOf(const TemporaryDirectory& folder) { return runProgram({{"ls", "-A", folder.path()}}).out; }

}  // namespace

TEST_CASE("SHA-256 agrees with sha256sum around every block boundary") {
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  for (const size_t length : {0, 55, 56, 63, 64, 65, 119, 120, 100000}) {
    std::string text(length, '\0');
    for (size_t index = 0; index < length; ++index) text[index] = static_cast<char>(index * 7);
    const std::string inPieces = Sha256().add(text.substr(0, length / 3)).add(text.substr(length / 3)).hex();
    CHECK(inPieces == runProgram({{"sha256sum"}}, text).out.substr(0, 64));
  }
}

TEST_CASE("writing a file keeps its links and permissions") {
  const TemporaryDirectory folder;
  REQUIRE(symlink("target", (folder / "link").c_str()) == 0);
  writeFile(folder / "link", "old");
  chmod((folder / "target").c_str(), 0640);
  checkWritable(folder / "link");
  checkWritable(folder / "other");
  writeFile(folder / "link", {"n", std::string_view("\0w", 2)});
  CHECK(readFile(folder / "target") == std::string("n\0w", 3));
  CHECK(runProgram({{"stat", "-c", "%a", folder / "target"}}).out == "640\n");
  CHECK(listingOf(folder) == "link\ntarget\n");
}

TEST_CASE("a write that fails leaves the old file whole") {
  const TemporaryDirectory folder;
  writeFile(folder / "kept", "old");
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit tight{4, limit.rlim_max};
  const auto oldHandler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::string message;
  try {
    writeFile(folder / "kept", "far too long");
  } catch (const std::exception& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, oldHandler);
  CHECK_THAT(message, mentions("kept': File too large"));
  CHECK(readFile(folder / "kept") == "old");
  CHECK(listingOf(folder) == "kept\n");
}

TEST_CASE("a path that names an open descriptor is appended to, not replaced") {
  const TemporaryDirectory folder;
  const Descriptor log(open((folder / "log").c_str(), O_WRONLY | O_CREAT, 0600));
  REQUIRE(log.write("first "));
  writeFile("/dev/fd/" + std::to_string(log.get()), "second");
  CHECK(readFile(folder / "log") == "first second");
}

TEST_CASE("a bad path is refused with the reason") {
  const TemporaryDirectory folder;
  REQUIRE(symlink("loop", (folder / "loop").c_str()) == 0);
  CHECK_THROWS_WITH(checkWritable(folder / "absent/file"), mentions("absent/file': No such file or directory"));
  CHECK_THROWS_WITH(checkWritable(folder.path()), mentions("Is a directory"));
  CHECK_THROWS_WITH(checkWritable(folder / "loop"), mentions("symbolic links"));
  CHECK_THROWS_WITH(checkWritable(""), mentions("empty name"));
  CHECK_THROWS_WITH(writeFile("/dev/full", "x"), mentions("No space left"));
  CHECK_THROWS_WITH(readFile(folder.path()), mentions("Is a directory"));
  CHECK_THROWS_WITH(readFile("/dev/zero"), mentions("a device, not a file"));
}

TEST_CASE("a temporary directory goes with what it holds") {
  std::string path;
  {
    const TemporaryDirectory folder;
    path = folder.path();
    mkdir((folder / "inner").c_str(), 0700);
    writeFile(folder / "inner/file", "x");
  }
  CHECK_FALSE(isDirectory(path));
}

TEST_CASE("a program gets its arguments as they are, and gives back its status") {
  CHECK(runProgram({{"printf", "%s|", "$HOME; `a`", ""}}).out == "$HOME; `a`||");
  const ProgramOutput ran = runProgram({{"sh", "-c", "echo $A $PWD >&2; exit 7"}, {"A=b"}, "/"});
  CHECK((ran.status == 7 && ran.err == "b /\n"));
  const ProgramOutput killed = runProgram({{"sh", "-c", "kill -9 $$"}});
  CHECK((killed.status == 137 && killed.signal == SIGKILL));
  CHECK_THROWS_WITH(runProgram({{"/nowhere"}}), mentions("cannot run '/nowhere': No such file"));
}

}  // namespace wc::test
