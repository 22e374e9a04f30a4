// A share travels as the sections and hints of its store, in the order in which the store names
// them. A section is its rows, each after its size and a byte 1, and then a byte 0.
#include "hf/workers/shares.h"

#include <deque>

#include "hf/workers/team.h"

namespace hf {
namespace {

void put_row(Bytes& out, std::string_view row) {
  out.put<u8>(1);
  out.put(static_cast<u32>(row.size()));
  out.append(row);
}
void end_section(Bytes& out) { out.put<u8>(0); }
std::optional<std::string_view> take_row(Reader& in) {
  if (in.get<u8>() == 0) return {};
  return in.take(in.get<u32>());
}

void put_hint(Bytes& out, Span<u32> numbers) {
  put_sized(out, {reinterpret_cast<const char*>(numbers.first), numbers.size * sizeof(u32)});
}
std::vector<u32> take_hint(Reader& in) {
  std::vector<u32> numbers;
  for (Reader hint(take_sized(in)); !hint.done();) numbers.push_back(hint.get<u32>());
  return numbers;
}

class ShareWriter final : public Stores {
 public:
  ShareWriter() : Stores(false) { block_bytes_ = 0; }

  Bytes finish() && {
    close();
    return std::move(saved_);
  }

 private:
  void close() {
    if (std::exchange(is_open_, false)) end_section(saved_);
  }
  void select(const char* /*name*/, const char* /*identity*/) override {}
  void open(const char* /*part*/, const Shape& /*row*/) override {
    close();
    is_open_ = true;
  }
  void next_block() override {
    put_row(saved_, out_.view());
    out_.clear();
    rows_ = 0;
  }
  Span<u32> move_hint(Span<u32> numbers) override {
    close();
    put_hint(saved_, numbers);
    return {};
  }

  Bytes saved_;
  bool is_open_ = false;
};

class ShareReader final : public Stores {
 public:
  explicit ShareReader(std::string_view saved) : Stores(true), saved_(saved) {}

 private:
  void close() {
    while (is_open_) next_block();
    rows_ = 0;
  }
  void select(const char* /*name*/, const char* /*identity*/) override {}
  void open(const char* /*part*/, const Shape& /*row*/) override {
    close();
    is_open_ = true;
  }
  void next_block() override {
    const std::optional<std::string_view> row = is_open_ ? take_row(saved_) : std::nullopt;
    is_open_ = row.has_value();
    rows_ = is_open_;
    in_ = Reader(row.value_or(""));
  }
  Span<u32> move_hint(Span<u32> /*numbers*/) override {
    close();
    std::vector<u32>& numbers = hints_.emplace_back(take_hint(saved_));
    return {numbers.data(), numbers.size()};
  }

  Reader saved_;
  bool is_open_ = false;
  std::deque<std::vector<u32>> hints_;
};

class SavedShares final : public OtherShares {
 public:
  explicit SavedShares(const std::vector<Bytes>& shares) {
    for (const Bytes& share : std::span(shares).subspan(1)) shares_.emplace_back(share.view());
  }

  void end_rows(Stores& to) override {
    for (Reader& share : shares_) {
      while (const std::optional<std::string_view> row = take_row(share)) {
        to.out().append(*row);
        to.end_row();
      }
    }
  }
  void give(size_t /*worker*/, std::string_view /*row*/) override {}
  void pass_hints(Stores& stores) override {
    for (Reader& share : shares_) {
      std::vector<u32> numbers = take_hint(share);
      stores.move_hint({numbers.data(), numbers.size()});
    }
  }

 private:
  std::vector<Reader> shares_;
};

class LoadedShares final : public OtherShares {
 public:
  explicit LoadedShares(std::vector<Bytes>& shares) : shares_(shares) {}

  void end_rows(Stores& /*to*/) override {
    for (Bytes& share : shares_.subspan(1)) end_section(share);
  }
  void give(size_t worker, std::string_view row) override { put_row(shares_[worker], row); }
  void pass_hints(Stores& stores) override {
    for (Bytes& share : shares_.subspan(1)) put_hint(share, stores.move_hint({}));
  }

 private:
  std::span<Bytes> shares_;
};

void move_leaders_share(Stages& stages, u32 store, Stores& stores, Stores::Share share) {
  stores.share = share;
  stages.checkpoint_share(store, stores);
  stores.share = {};
}

}  // namespace

void move_all_shares(Team& team, Stages& stages, u32 store, Stores& stores) {
  if (!stores.loading()) {
    const std::vector<Bytes> shares = team.ask({Order::Kind::Save, store});
    SavedShares others(shares);
    return move_leaders_share(stages, store, stores, {0, team.size(), &others});
  }
  std::vector<Bytes> shares(team.size());
  LoadedShares others(shares);
  move_leaders_share(stages, store, stores, {0, team.size(), &others});
  team.ask({Order::Kind::Load, store}, shares);
}

Bytes save_share(Stages& stages, u32 store, Stores::Share share) {
  ShareWriter writer;
  writer.share = share;
  stages.checkpoint_share(store, writer);
  return std::move(writer).finish();
}

void load_share(Stages& stages, u32 store, Stores::Share share, std::string_view saved) {
  ShareReader reader(saved);
  reader.share = share;
  stages.checkpoint_share(store, reader);
}

}  // namespace hf
