#include "cluster/protocol/wire.h"

#include "hf/io/bytes.h"
#include "hf/system/fingerprint.h"
#include "hf/values/error.h"

namespace hf::cluster {
namespace {

constexpr std::string_view kPieceMagic = "hfw1";

io::Fingerprint fingerprint_of(std::string_view bytes) {
  io::Fingerprinter all;
  all.add(bytes);
  return all.result();
}

}  // namespace

void append_frame(std::string& message, const Frame& frame) {
  io::put_bits(message, static_cast<uint8_t>(frame.kind), 1);
  io::put_bits(message, frame.flag, 1);
  io::put_bits(message, frame.sender, 4);
  io::put_bits(message, frame.channel, 4);
  for (const uint64_t word :
       {frame.step, frame.number, frame.position, frame.count, frame.payload.size()})
    io::put_bits(message, word);
  message += frame.payload;
}

std::vector<Frame> parse_frames(std::string_view message) {
  std::vector<Frame> frames;
  for (io::ByteReader in(message); !in.rest().empty();) {
    const uint64_t kind = in.bits(1), flag = in.bits(1);
    if (kind > static_cast<uint8_t>(FrameKind::Trade) || flag > 1)
      throw Error("a frame is of no known kind");
    Frame& frame = frames.emplace_back(Frame{static_cast<FrameKind>(kind), flag == 1});
    frame.sender = in.bits(4);
    frame.channel = in.bits(4);
    for (uint64_t* word : {&frame.step, &frame.number, &frame.position, &frame.count})
      *word = in.bits();
    frame.payload = in.take(in.bits());
    if (frame.kind == FrameKind::Items && frame.count == 0) throw Error("a batch has no items");
  }
  return frames;
}

Pieces::Pieces(std::string_view whole) : whole_(whole), head_(kPieceMagic) {
  fingerprint_of(whole).save(head_);
}

std::string Pieces::operator[](size_t index) const {
  std::string piece = head_;
  io::put_bits(piece, index);
  return piece.append(whole_.substr(index * kPieceBytes, kPieceBytes));
}

std::optional<std::string> Assembler::add(std::string_view piece) {
  if (!piece.starts_with(kPieceMagic)) throw Error("it is not in this version's format");
  io::ByteReader in(piece.substr(kPieceMagic.size()));
  const io::Fingerprint expected = io::Fingerprint::restore(in);
  const uint64_t index = in.bits(), last = expected.size / kPieceBytes;
  if (index > last ||
      in.rest().size() != (index == last ? expected.size % kPieceBytes : kPieceBytes)) {
    throw Error("a piece does not fit its message");
  }
  std::string whole;
  if (last == 0) {
    whole = in.rest();
  } else {
    const auto found = partial_.try_emplace({expected.size, expected.checksum}).first;
    found->second.try_emplace(index, in.rest());
    if (found->second.size() <= last) return std::nullopt;
    whole.reserve(expected.size);
    for (const auto& [at, bytes] : found->second) whole += bytes;
    partial_.erase(found);
  }
  if (fingerprint_of(whole) != expected) throw Error("its checksum is wrong");
  return whole;
}

}  // namespace hf::cluster
