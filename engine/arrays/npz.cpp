// Offsets are those of PKWARE's APPNOTE.TXT, section 4.3.
#include "engine/arrays/npz.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#ifdef WARPCOUNT_HAS_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "engine/arrays/npy.hpp"

namespace wc::engine {
namespace {

struct ZipMember {
  std::string_view name;  ///< Without ".npy".
  uint64_t method, checksum, bytes, packedBytes, offset;
};

std::string_view zipBytes(std::string_view zip, uint64_t offset, uint64_t count) {
  if (offset > zip.size() || count > zip.size() - offset) throw InputError("the archive is damaged or cut short");
  return zip.substr(offset, count);
}

uint64_t zipNumber(std::string_view zip, uint64_t offset, size_t width) {
  uint64_t number = 0;
  std::memcpy(&number, zipBytes(zip, offset, width).data(), width);
  return number;
}

/// A field that overflowed is found in the ZIP64 extra field.
void readLargeFields(ZipMember& member, std::string_view extras) {
  constexpr uint64_t zip64Tag = 1;
  for (uint64_t at = 0; at + 4 <= extras.size(); at += 4 + zipNumber(extras, at + 2, 2)) {
    if (zipNumber(extras, at, 2) != zip64Tag) continue;
    uint64_t next = at + 4;
    for (uint64_t* field : {&member.bytes, &member.packedBytes, &member.offset}) {
      if (*field != UINT32_MAX) continue;
      *field = zipNumber(extras, next, 8);
      next += 8;
    }
  }
}

std::vector<ZipMember> zipDirectory(std::string_view zip) {
  constexpr size_t endBytes = 22, longestEnd = endBytes + UINT16_MAX, entryBytes = 46, locatorBytes = 20;
  const size_t tail = zip.size() - std::min(zip.size(), longestEnd), found = zip.substr(tail).rfind("PK\5\6");
  if (found == std::string_view::npos) throw InputError("the archive is cut short");
  const uint64_t end = tail + found;
  uint64_t at = zipNumber(zipBytes(zip, end, endBytes), 16, 4);
  if (at == UINT32_MAX) at = zipNumber(zip, zipNumber(zip, end - locatorBytes + 8, 8) + 48, 8);

  std::vector<ZipMember> members;
  while (zipBytes(zip, at, 4) == "PK\1\2") {
    const auto field = [&](uint64_t offset, size_t width) { return zipNumber(zip, at + offset, width); };
    const uint64_t nameBytes = field(28, 2), extraBytes = field(30, 2), commentBytes = field(32, 2);
    ZipMember member{.name = zipBytes(zip, at + entryBytes, nameBytes),
                     .method = field(10, 2),
                     .checksum = field(16, 4),
                     .bytes = field(24, 4),
                     .packedBytes = field(20, 4),
                     .offset = field(42, 4)};
    readLargeFields(member, zipBytes(zip, at + entryBytes + nameBytes, extraBytes));
    at += entryBytes + nameBytes + extraBytes + commentBytes;
    if (!member.name.ends_with(".npy")) continue;
    member.name.remove_suffix(4);
    members.push_back(member);
  }
  return members;
}

ZipMember chooseMember(const std::vector<ZipMember>& members, std::string_view member, std::string_view name) {
  if (members.empty()) throw InputError("the archive holds no .npy file");
  if (member.empty() && members.size() == 1) return members.front();
  const auto found = std::ranges::find(members, member.empty() ? name : member, &ZipMember::name);
  if (found != members.end()) return *found;
  std::vector<std::string_view> names(members.size());
  std::ranges::transform(members, names.begin(), &ZipMember::name);
  throw InputError(
      fmt::format("the archive holds {}; choose one, as in FILE.npz:{}", fmt::join(names, ", "), names[0]));
}

#ifdef WARPCOUNT_HAS_ZLIB
std::string inflated(std::string_view packed, uint64_t bytes) {
  constexpr uint64_t bestRatio = 1032;  // Of deflate.
  if (bytes / bestRatio > packed.size()) throw InputError("the archive is damaged");
  if (bytes > machineMemoryBytes() / 2) {
    throw InputError(fmt::format("it unpacks to {}, which is too large for this machine", counted(bytes, "byte")));
  }
  std::string unpacked(bytes, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .next_out = reinterpret_cast<Bytef*>(unpacked.data())};
  int status = inflateInit2(&stream, -MAX_WBITS);
  while (status == Z_OK) {
    stream.avail_in = std::min<uint64_t>(packed.size() - stream.total_in, UINT_MAX);
    stream.avail_out = std::min<uint64_t>(bytes - stream.total_out, UINT_MAX);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return unpacked;  // Its checksum tells whether all went well.
}

/// In pieces, since the portable wheel may meet a zlib whose lengths have 32 bits.
uint64_t checksumOf(std::string_view bytes) {
  uLong checksum = 0;
  for (size_t at = 0; at < bytes.size(); at += UINT_MAX) {
    const std::string_view piece = bytes.substr(at, UINT_MAX);
    checksum = crc32(checksum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }
  return checksum;
}

/// What is stored as it is stays in the archive, and anything else is unpacked into `room`.
std::string_view contentsOfMember(std::string_view zip, const ZipMember& member, std::string& room) {
  constexpr uint64_t headerBytes = 30, stored = 0;
  const std::string_view header = zipBytes(zip, member.offset, headerBytes);
  std::string_view contents = zipBytes(
      zip, member.offset + headerBytes + zipNumber(header, 26, 2) + zipNumber(header, 28, 2), member.packedBytes);
  if (member.method != stored && member.method != Z_DEFLATED) {
    throw InputError("the archive is compressed otherwise than numpy.savez_compressed does it");
  }
  if (member.method == Z_DEFLATED) contents = room = inflated(contents, member.bytes);
  if (checksumOf(contents) != member.checksum) throw InputError("the archive is damaged: a checksum is wrong");
  return contents;
}
#else
std::string_view contentsOfMember(std::string_view /*zip*/, const ZipMember& /*member*/, std::string& /*room*/) {
  throw MissingError(".npz files need a build of warpcount with zlib");
}
#endif

/// The length of FILE in FILE.npz:MEMBER, or else of all the text.
size_t archivePathLength(std::string_view text) {
  const size_t colon = text.rfind(':');
  const bool hasMember = colon != std::string_view::npos && hasSuffix(text.substr(0, colon), {".npz"});
  return hasMember && !isFile(std::string(text)) ? colon : text.size();
}

}  // namespace

bool namesArray(std::string_view text) { return hasSuffix(text.substr(0, archivePathLength(text)), {".npy", ".npz"}); }

Buffer loadArray(std::string_view text, std::string_view name) {
  const std::string path(text.substr(0, archivePathLength(text)));
  const FileView file(path);
  std::string_view contents = file.bytes();
  std::string room;
  if (contents.starts_with("PK")) {
    const std::string_view member = text.substr(std::min(text.size(), path.size() + 1));
    inContext(fmt::format("cannot read '{}'", text),
              [&] { contents = contentsOfMember(contents, chooseMember(zipDirectory(contents), member, name), room); });
  }
  return parseNpy(contents, text);
}

}  // namespace wc::engine
