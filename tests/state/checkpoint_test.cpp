// The format of checkpoints: increments, and what loading refuses.
#include <gtest/gtest.h>

#include "hf/checkpoint/schema.h"
#include "hf/checkpoint/state.h"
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
  void add(const std::vector<Entry>& rows, uint32_t key_columns = 0, Block changed_keys = {}) {
    const std::string row_bytes = encoded(rows);
    Section section{"entries", "id", kEntrySchema, key_columns};
    if (changed_keys.rows != 0) section.changed_keys = {changed_keys};
    section.rows = {{rows.size(), row_bytes}};
    add_sections({section});
  }
  void add_sections(const std::vector<Section>& sections) {
    writer_.begin_layer({{"layer", std::to_string(++count_)}});
    for (const Section& section : sections) {
      writer_.begin_section(section);
      writer_.end_section();
    }
    writer_.end_layer();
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
  Writer writer_{[this](std::string_view more) { bytes += more; }, {}};
  int count_ = 0;
};

TEST(Increments, AppendReplaceAndRemoveRows) {
  Layers file;
  file.add({{1, String("a")}, {2, String("b")}, {3, String("c")}, {2, String("d")}});
  file.add({{1, String("e")}});
  EXPECT_EQ(file.load(), "1a 2b 3c 2d 1e ");
  file.add({{4, String("f")}, {2, String("g")}, {5, String("h")}}, 1, {3, encoded<i64>({2, 3, 5})});
  EXPECT_EQ(file.load(), "1a 2g 1e 4f 5h ");
  file.add_sections({});
  file.add({}, 2, {1, encoded<Entry>({{1, String("e")}})});
  EXPECT_EQ(file.load(), "1a 2g 4f 5h ");
  file.add({{9, String("z")}}, 0, {1, ""});
  EXPECT_EQ(file.load(), "9z ");
}

TEST(Increments, OneThatIsTornLeavesTheStateBefore) {
  Layers file;
  file.add({{1, String("a")}});
  file.add({{2, String("b")}});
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
  const auto entries = [](Block rows) {
    return Section{"entries", "id", kEntrySchema, 0, {}, {rows}};
  };
  const std::pair<std::vector<Section>, std::string> cases[] = {
      {{}, "the store entries: it is missing"},
      {{{"entries", "id", "{key: i64}"}}, "its rows are not {key: i64, text: String}"},
      {{entries({2, row})}, "it ends too soon"},
      {{entries({1, two_rows})}, "longer than its rows"},
      {{entries({1, bad_text})}, "not UTF-8"},
      {{{"entries", "id", kEntrySchema, 3, {{1, ""}}}}, "too many columns"},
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
  EXPECT_EQ(schema_text(shape_of<Nested>()),
            "(Option<(u8,)>, Map<char, Vec<f64>>, Set<Timestamp>, (i64, u64), ())");
  const Shape variants = {
      Shape::Kind::Enum, {shape_of<Unit>(), shape_of<bool>()}, "Name", {"A", "B"}};
  EXPECT_EQ(schema_text({Shape::Kind::Struct, {variants}, "Other", {"tag"}}),
            "{tag: enum {A: (), B: bool}}");
}

}  // namespace
}  // namespace hf::checkpoint
