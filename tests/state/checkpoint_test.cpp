// The format of checkpoints: increments, and what loading refuses.
#include <gtest/gtest.h>

#include <deque>

#include "hf/checkpoint/state.h"
#include "hf/formats/schema.h"
#include "hf/runtime.h"
#include "tests/state/stores_flow.h"

namespace hf::checkpoint {
namespace {

using Entry = Pair<i64, String>;
constexpr std::string_view kEntrySchema = "{key: i64, text: String}";

template <class T>
std::string encoded(const std::vector<T>& values) {
  Bytes bytes;
  for (const T& value : values) hf::encode(bytes, value);
  return std::string(bytes.view());
}

// A file with one store of entries, to which layers are added.
class Layers {
 public:
  // Each entry is a block.
  void add(const std::vector<Entry>& rows) {
    std::deque<std::string> blocks;
    Section section{"entries", "id", kEntrySchema};
    for (const Entry& row : rows)
      section.rows.push_back({1, blocks.emplace_back(encoded<Entry>({row}))});
    add_sections({section});
  }
  void add_sections(const std::vector<Section>& sections) {
    const std::string old_bytes = bytes;
    const std::optional<Checkpoint> before = parse(old_bytes, "F");
    const auto output = [this](std::string_view more) { bytes += more; };
    Writer writer = before ? Writer(output, *before) : Writer(output, Header{});
    writer.begin_layer({{"layer", std::to_string(++count_)}});
    for (const Section& section : sections) {
      writer.begin_section(section);
      writer.end_section();
    }
    writer.end_layer();
  }

  // The rows as text, or the message that refuses them.
  std::string load() const {
    std::string text;
    testing::StoresFlow flow([&](Stores& stores) {
      stores.select("entries", "id");
      stores.rows(
          "", Schema<i64, String>{"key, text"}, [](auto) {},
          [&](i64 key, const String& word) { text += std::to_string(key) + word.str() + " "; });
    });
    try {
      load_stores(flow, parse(bytes, "F").value());  // NOLINT(bugprone-unchecked-optional-access)
    } catch (const Error& error) {
      return error.what();
    }
    return text;
  }

  std::string bytes;

 private:
  int count_ = 0;
};

TEST(Increments, NameTheBlocksThatAreThereAlready) {
  const String large(std::string(10'000, 'x'));
  const std::string text = large.str();
  Layers file;
  file.add({{1, large}, {2, large}, {3, String("c")}});
  const size_t base = file.bytes.size();
  file.add({{2, large}, {4, String("d")}, {1, large}});
  EXPECT_EQ(file.load(), "2" + text + " 4d 1" + text + " ");
  file.add({{4, String("d")}, {1, large}, {5, String("e")}});
  EXPECT_EQ(file.load(), "4d 1" + text + " 5e ");
  EXPECT_LT(file.bytes.size() - base, 1000);
}

TEST(Increments, OneThatIsTornLeavesTheStateBefore) {
  Layers file;
  file.add({{1, String("a")}});
  file.add({{1, String("a")}, {2, String("b")}});
  const size_t whole = file.bytes.size();
  file.add({{3, String("c")}});
  EXPECT_EQ(parse(file.bytes, "F").value_or(Checkpoint{}).host["layer"], "3");
  while (file.bytes.pop_back(), file.bytes.size() >= whole) {
    Checkpoint read = parse(file.bytes, "F").value_or(Checkpoint{});
    ASSERT_EQ(read.host["layer"], "2");
    ASSERT_EQ(read.cut_short, file.bytes.size() > whole);
    ASSERT_EQ(file.load(), "1a 2b ");
  }
}

TEST(Loading, NamesTheStoreThatDoesNotFit) {
  const std::string row = encoded<Entry>({{1, String("a")}}), bad_text = row.substr(0, 12) + "\xff";
  const std::string two_rows = row + row;
  const auto entries = [](Block rows) { return Section{"entries", "id", kEntrySchema, {rows}}; };
  const std::pair<std::vector<Section>, std::string> cases[] = {
      {{}, "the store entries: it is missing"},
      {{{"entries", "id", "{key: i64}"}}, "its rows are not {key: i64, text: String}"},
      {{entries({2, row})}, "it ends too soon"},
      {{entries({1, two_rows})}, "longer than its rows"},
      {{entries({1, bad_text})}, "not UTF-8"},
      {{entries({1, row}), {"other", "other", "{}"}}, "stores that this program lacks"},
  };
  for (const auto& [sections, cause] : cases) {
    Layers file;
    file.add_sections(sections);
    EXPECT_TRUE(file.load().starts_with("error: the checkpoint F cannot be used: ")) << file.load();
    EXPECT_NE(file.load().find(cause), std::string::npos) << file.load();
  }
}

TEST(Loading, FindsStoresByIdentityAndNotByOrderOrName) {
  i64 a = 1, b = 2;
  testing::StoresFlow before([&](Stores& stores) {
    stores.add("first", "A", a);
    stores.add("second", "B", b);
  });
  const std::string saved = save_to_bytes(before);
  a = b = 0;
  testing::StoresFlow after([&](Stores& stores) {
    stores.add("first", "B", b);
    stores.add("second", "A", a);
  });
  load_from_bytes(after, saved);
  EXPECT_EQ(std::pair(a, b), std::pair(i64{1}, i64{2}));
}

TEST(Loading, TakesMoreRowsThanABlockHoldsEvenIfTheyHaveNoBytes) {
  Log<Unit> before, after;
  for (size_t i = 0; i < 3 * Stores::kMostRowsInBlock; ++i) before.push({});
  testing::StoresFlow saved([&](Stores& stores) { stores.add("log", "log", before); });
  testing::StoresFlow loaded([&](Stores& stores) { stores.add("log", "log", after); });
  load_from_bytes(loaded, save_to_bytes(saved));
  EXPECT_EQ(after.bytes(), before.bytes());
}

// Stored checkpoints hold this text, and loading compares it.
TEST(Schema, IsSpelledAsProgramsSpellTypes) {
  using Nested =
      Tuple<Option<Tuple<u8>>, Map<char32_t, Vec<f64>>, SetUnion<Timestamp>, Ranked, Unit>;
  EXPECT_EQ(io::schema_text(shape_of<Nested>()),
            "(Option<(u8,)>, Map<char, Vec<f64>>, Set<Timestamp>, (i64, u64), ())");
  const Shape variants = {
      Shape::Kind::Enum, {shape_of<Unit>(), shape_of<bool>()}, "Name", {"A", "B"}};
  EXPECT_EQ(io::schema_text({Shape::Kind::Struct, {variants}, "Other", {"tag"}}),
            "{tag: enum {A: (), B: bool}}");
}

}  // namespace
}  // namespace hf::checkpoint
