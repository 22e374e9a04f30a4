// The wire format, and what an instance makes of frames. Whole programs are in tests/random.
#include <gtest/gtest.h>

#include <deque>

#include "cluster/protocol/exchange.h"
#include "hf/values/error.h"

namespace hf::cluster {
namespace {

std::string message_of(const std::vector<Frame>& frames) {
  std::string message;
  for (const Frame& frame : frames) append_frame(message, frame);
  return message;
}

Frame batch(uint32_t channel, uint64_t number, const std::string& payload, uint64_t step = 0) {
  return {.channel = channel, .step = step, .number = number, .count = 1, .payload = payload};
}

TEST(Wire, EveryFlippedBitOfAPieceIsNoticed) {
  const std::string piece = Pieces("some items")[0];
  for (size_t bit = 0; bit < 8 * piece.size(); ++bit) {
    std::string damaged = piece;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    EXPECT_THROW(Assembler().add(damaged), Error) << "bit " << bit;
  }
}

TEST(Wire, LongMessagesMayBeMixedAndRepeated) {
  const std::string a(2 * kPieceBytes, 'a'), b(kPieceBytes + 1, 'b');
  const Pieces of_a(a), of_b(b);
  Assembler assembler;
  for (const std::string& piece : {of_a[2], of_b[1], of_a[0], of_a[0]})
    EXPECT_FALSE(assembler.add(piece));
  EXPECT_TRUE(assembler.add(of_b[0]) == b);
  EXPECT_TRUE(assembler.add(of_a[1]) == a);
}

struct WouldWait {};

// As instance 1, to which `main` sends on a sealed channel and two unsealed ones.
class ExchangeTest : public ::testing::Test, public Mailbox {
 public:
  void send(size_t, std::string_view) override {}
  void flush() override {}
  std::string receive() override {
    if (log.empty()) throw WouldWait();
    const std::string message = message_of({log.front()});
    log.pop_front();
    return message;
  }
  void reject(const std::string&) override { ++rejected; }

  static constexpr Wiring::Part kParts[] = {{"main", 1}, {"p", 2}};
  static constexpr Wiring::Fragment kFragments[] = {{0, false, nullptr}, {1, true, nullptr}};
  static constexpr Wiring::Channel kChannels[] = {
      {0, 1, Route::Deal, Metadata::Numbers, true, "", ""},
      {0, 1, Route::Deal, Metadata::Numbers, false, "", ""},
      {0, 1, Route::Deal, Metadata::None, false, "", ""}};
  static constexpr Wiring kWiring = {"", kParts, kFragments, kChannels};
  static Definition wired() {
    Definition made;
    made.wiring = &kWiring;
    return made;
  }

  const Definition definition = wired();
  const Layout layout{definition};
  Exchange exchange{layout, 1, *this};
  std::deque<Frame> log;
  int rejected = 0;
};

TEST_F(ExchangeTest, ASealThatOvertakesItsBatchesCompletesNothing) {
  log = {{.kind = FrameKind::Seal, .number = 2}, batch(0, 1, "b"), batch(0, 1, "b")};
  EXPECT_THROW(exchange.await_batch(0, 0), WouldWait);
  log = {batch(0, 0, "a")};
  EXPECT_EQ(exchange.await_batch(0, 0).waiting.size(), 2U);
}

TEST_F(ExchangeTest, OnlyANumberedChannelDropsRepeats) {
  log = {batch(1, 0, "a"), batch(1, 0, "a"), batch(2, 0, "a"), batch(2, 0, "a")};
  EXPECT_THROW(exchange.await_command(), WouldWait);
  EXPECT_EQ(exchange.trickle(1).waiting.size(), 1U);
  EXPECT_EQ(exchange.trickle(2).waiting.size(), 2U);
}

TEST_F(ExchangeTest, FramesThatDoNotFitTheWiringAreRejected) {
  log = {batch(3, 0, "a"),
         {.sender = 2, .count = 1},
         {.sender = 99, .count = 1},
         {.kind = FrameKind::Report},
         {.kind = FrameKind::Tick, .sender = 2, .step = 1},
         {.count = 0}};
  EXPECT_THROW(exchange.await_command(), WouldWait);
  EXPECT_EQ(rejected, 6);
}

}  // namespace
}  // namespace hf::cluster
