// Reading and writing rows: JSON, CSV as people really have it, and inferring types.
#include "tests/fuzz/readers.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <random>

#include "compiler/infer/infer.h"
#include "hf/connectors/file/files.h"
#include "hf/formats/csv/csv_scan.h"
#include "hf/formats/table.h"
#include "hf/formats/text/unicode.h"
#include "hf/system/fingerprint.h"
#include "tests/io/support.h"

namespace hf::io::testing {
namespace {

const Shape kTrade = record({{"symbol", kText}, {"unit_price", kFloat}, {"size", option(kInt)}});

// The items as JSON, and then any error.
std::string read(const Shape& shape, std::string_view text,
                 const ReadSettings& settings = in_format(Format::Csv)) {
  const Outcome outcome = read_all(shape, read_memory(text), settings);
  std::string all;
  for (const std::string& item : outcome.items) all.append(to_json(shape, item)) += ' ';
  return std::string(trim(all + outcome.error));
}

std::string cell(const Shape& shape, const std::string& text, Conventions conventions = {}) {
  uint64_t bits = 0;
  const Fit fit = read_scalar(shape.kind, text, conventions, bits);
  std::string out = fit == Fit::Yes ? "" : explain(fit, text, shape, "x");
  if (fit == Fit::Yes) append_scalar(out, shape.kind, bits);
  return out;
}

std::string json(const Shape& shape, const std::string& text) {
  try {
    return to_json(shape, from_json(shape, text));
  } catch (const Error& error) {
    return error.what();
  }
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) put_bits(bytes, big_endian ? __builtin_bswap16(unit) : unit, 2);
  return bytes;
}

#define EXPECT_HAS(text, part)                                                                 \
  EXPECT_PRED2([](const std::string& a, const std::string& b) { return a.find(b) != a.npos; }, \
               text, part)

TEST(Json, WritesWhatItReads) {
  const std::pair<Shape, std::string> cases[] = {
      {tuple({}), "[]"},
      {kText, R"("a\"\\\n\u0001é")"},
      {{Kind::I8}, "-128"},
      {{Kind::U64}, "18446744073709551615"},
      {vec(kFloat), R"([0.1,1e21,"NaN","-inf"])"},
      {tuple({kTime, {Kind::Duration}, {Kind::Char}}), R"(["2019-05-01T09:30:00.25Z","90s","é"])"},
      {vec(kEvent), R"(["Start",{"Move":3}])"},
      {{Kind::Map, {kInt, option(kBool)}}, "[[1,null],[2,true]]"},
      {kTrade, R"({"symbol":"A","unit_price":2,"size":null})"}};
  for (const auto& [shape, text] : cases) EXPECT_EQ(json(shape, text), text);
}

TEST(Json, MatchesKeysInAnyOrderAndSpelling) {
  EXPECT_EQ(json(kTrade, R"({"x": [{}], "unitPrice": -0.0, "symbol": "\ud83d\ude00"})"),
            R"({"symbol":"😀","unit_price":0,"size":null})");
  EXPECT_HAS(json(kTrade, R"({"Symbol": "no", "symbol": "A", "unit_price": 1})"),
             R"("symbol":"A")");
}

TEST(Json, ReadsKeysOfAnyScalarType) {
  EXPECT_EQ(json({Kind::Map, {kBool, kInt}}, R"({"true": 1})"), "[[true,1]]");
  EXPECT_EQ(json({Kind::Map, {kEvent, kInt}}, R"({"Start": 1})"), R"([["Start",1]])");
  EXPECT_HAS(json({Kind::Map, {kInt, kInt}}, R"({"one": 1})"), "\"one\" is not a valid i64");
}

TEST(Json, NamesTheCause) {
  EXPECT_EQ(json(kTrade, R"({"symbol": 1})"), "field symbol: expected String, found 1");
  EXPECT_HAS(json(kTrade, R"({"symbol": "A"})"), "unit_price of Row is missing");
  EXPECT_HAS(json(kTrade, R"({"symbol": "A", "symbol": "B"})"), "twice");
  EXPECT_HAS(json({Kind::U8}, "256"), "out of range for u8");
  EXPECT_HAS(json(kInt, "1.5"), "not a valid i64");
  EXPECT_HAS(json(kFloat, "1e999"), "out of range");
  EXPECT_HAS(json(tuple({kInt, kInt}), "[1,2,3]"), "expected (i64, i64), found [1,2,3]");
  EXPECT_HAS(json(kText, R"("\ud800")"), "bad escape");
  EXPECT_HAS(json(kText, "\"\xff\""), "invalid UTF-8");
  EXPECT_HAS(json(kEvent, R"("Move")"), "needs a value");
  EXPECT_HAS(json(kInt, std::string(100000, '[')), "limit of 256");
  EXPECT_EQ(read(kInt, "1\n\n 2 x\n", in_format(Format::JsonLines)),
            "1 f:3:4: error: invalid JSON: expected nothing more at \"x\"");
}

TEST(Scalars, NumbersAsPeopleWriteThem) {
  for (const char* text :
       {"1234.5", "1,234.50", "1.234,5", "1 234,5", "1'234.5", " +1.2345e3 ", "1\u00a0234,50"}) {
    EXPECT_EQ(cell(kFloat, text), "1234.5") << text;
  }
  for (const char* text : {"-1234", "-1,234", "(1234)", "\u22121234", "-1234.00", "-1.234e3"})
    EXPECT_EQ(cell(kInt, text), "-1234") << text;
  EXPECT_EQ(cell(kInt, "-9223372036854775808"), "-9223372036854775808");
  EXPECT_HAS(cell(kInt, "9223372036854775808"), "out of range");
  for (const char* text : {"", "-", "1.5", "12,34", "1 2", "1.23457E+17", "0x10"})
    EXPECT_HAS(cell(kInt, text), "is not a valid i64");
  EXPECT_HAS(cell(kFloat, "1,234"), "--decimal x=point|comma");
  EXPECT_HAS(cell(kInt, "1.000"), "ambiguous");
  EXPECT_EQ(cell(kFloat, "1,234", {Decimal::Comma}), "1.234");
  EXPECT_EQ(cell(kFloat, "1,234", {Decimal::Point}), "1234");
}

TEST(Scalars, TimesAsPeopleWriteThem) {
  for (const char* text :
       {"2019-05-14T21:30:00Z", "2019-05-14 21:30", "2019/5/14 9:30:00 PM", "14/05/2019 21:30",
        "5/14/2019, 9:30 pm", "14.05.2019 21:30:00,000", "14 May 2019 21:30 UTC",
        "May 14, 2019 21:30", "Tue, 14 May 2019 23:30:00 +0200", "14/May/2019:14:30:00 -0700",
        "20190514T213000Z", "2019-05-15 03:00:00+05:30", "1557869400", "1557869400000",
        "1557869400.0", "1557869400000000000"}) {
    EXPECT_EQ(cell(kTime, text), "2019-05-14T21:30:00Z") << text;
  }
  for (const char* text :
       {"2019-02-29", "2019-05-14 24:00", "2019-05-14 21:30 EST", "13/13/2019", "2019-05-14T"})
    EXPECT_HAS(cell(kTime, text), "not a valid");
  EXPECT_HAS(cell(kTime, "2999-12-31"), "out of range");
  EXPECT_EQ(cell(kTime, "9999-12-31"), "2262-04-11T23:47:16.854775807Z");
  EXPECT_HAS(cell(kTime, "03/04/2019"), "--dates x=dmy|mdy");
  EXPECT_HAS(cell(kTime, "43586"), "--epoch x=");
  EXPECT_EQ(cell(kTime, "03/04/19", {.dates = DateOrder::Mdy}), "2019-03-04T00:00:00Z");
  EXPECT_EQ(cell(kTime, "-1.5", {.epoch_unit = 1'000'000'000}), "1969-12-31T23:59:58.5Z");
}

TEST(Scalars, RareTimesAndTheirNearMisses) {
  EXPECT_EQ(cell(kTime, "2016-12-31 18:59:60-05:00"), "2016-12-31T23:59:59.999999999Z");
  EXPECT_HAS(cell(kTime, "2016-12-31 12:00:60"), "not a valid");
  EXPECT_EQ(cell(kTime, "20220405163059", {.dates = DateOrder::Ymd}), "2022-04-05T16:30:59Z");
  EXPECT_EQ(cell(kTime, "1557869400", {.dates = DateOrder::Ymd}), "2019-05-14T21:30:00Z");
  EXPECT_EQ(cell({Kind::Duration}, "-100:00:00.5"), cell({Kind::Duration}, "-360000500ms"));
  for (const char* text : {"1:30", "1:60:00", "1:2:3"})
    EXPECT_HAS(cell({Kind::Duration}, text), "not a valid");
}

TEST(Csv, OrdinaryFilesReadLikeCleanOnes) {
  const std::string expected =
      R"({"symbol":"é","unit_price":1234.5,"size":7} {"symbol":"B","unit_price":2,"size":null})";
  const std::string files[] = {
      "symbol,unit_price,size\né,1234.5,7\nB,2,\n",
      "\ufeffsymbol,unit_price,size\r\né,1234.5,7\r\nB,2,NULL",
      "symbol,unit_price,size\ré,1234.5,7\rB,2,NA\r",
      "symbol;unit_price;size\n\xe9;1.234,5;7\nB;2;\n",
      "sep=|\nsymbol|unit_price|size\né|1234.5|7\nB|2|\n",
      "Size\tnote\t Unit Price \tSYMBOL\n7\t\"a\nb\"\t1234.5\té\n\t5\" nail\t2\tB\n",
      "Trades, May\n\n,,\nsymbol,unit_price,size,\né,\"1,234.5\",7,\n,,,\n  \nB,2,,\n\n",
      "\"symbol\",\"unit_price\",\"size\"\n\"é\",\"1234.5\",\"7\"\n\"B\",\"2\",\"\"\n",
      "symbol, unit_price, size\n é, 1234.5, 7\nsymbol, unit_price, size\n\"B\", 2, \n",
      utf16(u"\ufeffsymbol\tunit_price\tsize\r\né\t1234.5\t7\r\nB\t2\t\r\n", false),
      utf16(u"symbol,unit_price,size\né,1234.5,7\nB,2,", true)};
  for (const std::string& file : files) {
    EXPECT_EQ(read(kTrade, file), expected) << file;
    for (const size_t piece : {1, 5}) {
      EXPECT_EQ(read_all(kTrade, std::make_unique<Trickle>(file, piece), {}).items,
                read_all(kTrade, read_memory(files[0]), {}).items)
          << file;
    }
  }
}

TEST(Csv, TuplesGoByPosition) {
  const Shape pair = tuple({kText, kInt});
  for (const char* text : {"a,1\n", "name,count\na,1\n", "A title\nname;count;extra\na;1;x\n"})
    EXPECT_EQ(read(pair, text), R"(["a",1])");
  EXPECT_HAS(read(pair, "a,x\n"), "f:1:2: error: column 2: \"x\" is not a valid i64");
  EXPECT_HAS(read(pair, "a,1,2\n"), "expected 2 columns, found 3");
  ReadSettings settings = in_format(Format::Csv);
  EXPECT_EQ(read(tuple({kText, kText}), "k,v\na,b\n", settings), R"(["k","v"] ["a","b"])");
  settings.header = true;
  EXPECT_EQ(read(tuple({kText, kText}), "k,v\na,b\n", settings), R"(["a","b"])");
  EXPECT_HAS(read_all(tuple({kInt, kInt}), read_memory("1,x\n2,3\n"), {}).warnings,
             "taken as a header");
}

TEST(Csv, AmbiguityIsSettledByOtherRowsOrRefused) {
  const Shape row = tuple({kFloat, kTime});
  EXPECT_EQ(read(row, "1,234;03/04/2019\n2,5;13/04/2019\n"),
            R"([1.234,"2019-04-03T00:00:00Z"] [2.5,"2019-04-13T00:00:00Z"])");
  EXPECT_HAS(read(row, "\"1,234\",2019-01-01\n"), "f:1:1: error: column 1: \"1,234\" is ambiguous");
  EXPECT_HAS(read(row, "1.234;2019-01-01\n"), "ambiguous");
  EXPECT_HAS(read(row, "1,03/04/2019\n"), "--dates x=");
  EXPECT_HAS(read(row, "1,13/04/2019\n1,04/14/2019\n"), "f:2:2: error");
  EXPECT_HAS(read(row, "1.5;2019-01-01\n1,5;2019-01-01\n"), "does not use the decimal mark");
}

TEST(Csv, FaultsNameLineColumnAndValue) {
  const std::string head = "symbol,unit_price,size\n\"two\nlines\",1,1\n";
  EXPECT_HAS(read(kTrade, head + "A,oops,1\n"),
             "f:4:2: error: column 2 (unit_price): \"oops\" is not a valid f64");
  EXPECT_HAS(read(kTrade, head + "A,1\n"), "f:4:3: error: column 3 (size) is missing");
  EXPECT_HAS(read(kTrade, head + "A,,1\n"), "Option<f64>");
  EXPECT_HAS(read(kTrade, head + "A,\"1,1\nB,2,2\n"),
             "f:4:2: error: column 2 (unit_price): the quote that opens here is unclosed");
  EXPECT_HAS(read(kTrade, head + "é,1,1\n\xe9,1,1\n"),
             "f:5:1: error: column 1 (symbol): invalid UTF-8 in \"\\xe9\"");
  EXPECT_HAS(read(kTrade, "symbol,cost\nA,1\n"), "has no column unit_price");
  EXPECT_HAS(read(kTrade, "symbol,unit_price,Size,SIZE\n"), "twice");
  EXPECT_HAS(read(kTrade, "PK\3\4...."), "Excel");
  EXPECT_EQ(read(kTrade, ""), "");
}

TEST(Csv, SkipsBadAndOverlongRows) {
  std::vector<uint64_t> lines;
  ReadSettings settings = in_format(Format::Csv);
  settings.row_limit = 100;
  settings.on_bad_row = [&](const BadRow& row) { lines.push_back(row.line); };
  EXPECT_EQ(read(tuple({kInt, kInt}), "1,1\nx,2\n" + std::string(500'000, '7') + "\n\"4,4\n5,5\n",
                 settings),
            "[1,1] [5,5]");
  EXPECT_EQ(lines, (std::vector<uint64_t>{2, 3, 4}));
}

ReadSettings in_dialect(CsvDialect dialect) {
  ReadSettings settings = in_format(Format::Csv);
  settings.dialect = std::move(dialect);
  return settings;
}

TEST(Csv, Dialects) {
  const Shape row = tuple({kInt, option(kText)});
  const ReadSettings postgres = in_dialect({false, true, ""});
  EXPECT_EQ(read(row, "1\t\n2\tNA\n3\t\\N\n4\t\\101\\x42\\\t\"\n\\.\n", postgres),
            R"([1,""] [2,"NA"] [3,null] [4,"AB\t\""])");
  EXPECT_HAS(read(row, "1\ta\n2\t\\377\n", postgres), "f:2:2: error: column 2: invalid UTF-8");
  EXPECT_HAS(read(row, "1\ta\n2\ta\\", postgres), "ends with a backslash");
  EXPECT_EQ(read(row, "1,\"a\\\\\"\n2,b\\,c\n", in_dialect({{}, true, ""})),
            R"([1,"a\\"] [2,"b,c"])");
  EXPECT_EQ(read(row, "// it's \"x\n1,\"a\n// b\"\n//2,c\n3,//\n", in_dialect({{}, false, "//"})),
            R"([1,"a\n// b"] [3,"//"])");
}

TEST(Csv, FaultsNameTheDialect) {
  const Shape row = tuple({kInt, kText});
  EXPECT_HAS(read(row, "1,a\n# note\n"), "--comment x='#'");
  EXPECT_HAS(read(row, "1,a\n2,\"b \\\"c\\\"\"\n"), "--escape x=backslash");
  EXPECT_HAS(read(row, "1,a\n2,b\\,c\n"), "--escape x=backslash");
  EXPECT_HAS(read(row, "1,a\n2,\"Big\" nail\n"), "--quote x=none");
  const auto warnings = [&](const char* text, const ReadSettings& settings) {
    return read_all(row, read_memory(text), settings).warnings;
  };
  EXPECT_HAS(warnings("1,\"a\n2,b\"\n", in_dialect({})), "--quote x=none");
  EXPECT_EQ(warnings("1,\"a\n2,b\"\n", in_dialect({true, false, ""})), "");
  EXPECT_EQ(warnings("1,\"a\nb\"\n", in_dialect({})), "");
}

TEST(Csv, WhatSpreadsheetsAddIsNotSilent) {
  const auto warnings = [](const std::string& text, CsvDialect dialect = {}) {
    return read_all(tuple({option(kText), kInt}), read_memory(text), in_dialect(std::move(dialect)))
        .warnings;
  };
  for (const size_t count : {size_t{2}, kCellRows - 1, kCellRows, 3 * kCellRows}) {
    std::string rows;
    for (size_t i = 0; i < count; ++i) rows += "\"a\",\"1\"\n";
    const std::string place = "f:" + std::to_string(count + 1) + ": warning: ";
    EXPECT_HAS(warnings(rows + "Total:,2\n"), place + "this last row looks like the totals");
    EXPECT_HAS(warnings(rows + "\"Grand Total\",2\n,\n\n"), place + "this last row");
    EXPECT_EQ(warnings(rows + "Total,2\nb,3\n"), "");
    EXPECT_EQ(warnings(rows + "Total SE,2\n"), "");
    EXPECT_HAS(warnings(rows + "\"\",\"2\"\n"), place + "\"\" in column 1 is read as empty text");
    EXPECT_EQ(warnings(rows + "\"\",\"2\"\n", {true, false, ""}), "");
  }
  EXPECT_EQ(warnings("\"a\",1\n\"\",2\n"), "");
  EXPECT_HAS(read(tuple({kText, kInt}), "Report,\n,\na,1\nb,2\n"), "if this is a title");
  EXPECT_HAS(read(tuple({kText, kTime}), "a,2019-05-14\nTotal,\n"), "if this is a row of totals");
  EXPECT_HAS(cell(kTime, "43599.5"), "a spreadsheet's day number");
}

TEST(Json, CommentLines) {
  ReadSettings settings;
  EXPECT_HAS(read(vec(kInt), "[1]\n// note\n", settings), "--comment x='//'");
  settings.dialect.comment = "//";
  EXPECT_EQ(read(vec(kInt), "// note\n[1]\n//\n[2]\n", settings), "[1] [2]");
  settings.dialect.comment = "[1";
  EXPECT_EQ(read(vec(kInt), "[2]\n[1]\n", settings), "[2]");
}

TEST(Csv, ARowThatEqualsTheHeaderIsWrittenSoThatItReadsBack) {
  const Shape row = record({{"a", kText}, {"b", kText}});
  EXPECT_EQ(check_round_trip(row, {from_json(row, R"({"a":"a","b":"b"})")}, Format::Csv), "");
}

TEST(Csv, RegularRowsStayOnTheFastPath) {
  std::string text = "extra,size,\"symbol\",unit_price\r\n";
  for (int i = 0; i < 20000; ++i)
    text += i % 2 ? "\"a,b\",NA,\"é \"\"x\"\"\",1.5\r\n" : ",-12345678901,A,2e3\r\n";
  const Outcome outcome = read_all(kTrade, read_memory(text), {});
  ASSERT_EQ(outcome.items.size(), 20000);
  EXPECT_GT(outcome.in_cells, 19900);
  EXPECT_EQ(to_json(kTrade, outcome.items[999]),
            R"({"symbol":"é \"x\"","unit_price":1.5,"size":null})");
}

TEST(Csv, ThreadsChangeNeitherItemsNorFaults) {
  const std::string path = ::testing::TempDir() + "hf_threads_" + std::to_string(getpid()) + ".csv";
  {
    std::ofstream file(path);
    file << "symbol,unit_price,size,note\n";
    for (int i = 0; i < 30000; ++i) {
      file << "\"é\"\"" << i << "\"," << i << ".5," << i << "," << std::string(80, '-') << "\n";
      if (i == 9000) file << "\"" << std::string(300'000, '\n') << "\",1,1,\n";
      if (i == 20000) file << "A,oops,1,\n";
    }
  }
  ReadSettings settings = in_format(Format::Csv);
  std::string faults;
  settings.on_bad_row = [&](const BadRow& row) { faults += std::to_string(row.line) + " "; };
  const Outcome alone = read_all(kTrade, read_file(path), settings);
  ThreadPool threads(3);
  settings.threads = &threads;
  EXPECT_TRUE(read_all(kTrade, read_file(path), settings).items == alone.items);
  EXPECT_EQ(alone.items.size(), 30001);
  EXPECT_EQ(faults, "320004 320004 ");
  unlink(path.c_str());
}

TEST(Json, ThreadsChangeNeitherItemsNorFaults) {
  const std::string path =
      ::testing::TempDir() + "hf_threads_" + std::to_string(getpid()) + ".jsonl";
  {
    std::ofstream file(path);
    for (int i = 0; i < 30000; ++i) {
      file << R"({"note": [")" << std::string(60, '-') << R"("], "Unit Price": )" << i
           << R"(.5, "symbol": "é)" << (i % 7 ? "" : "\\n")
           << (i % 5 ? R"(", "size": 3})" : R"("})") << (i % 1000 ? "\n" : "\r\n\n");
      if (i == 20000) file << "{\"symbol\": 1}\n";
    }
  }
  for (const Shape& shape : {kTrade, record({{"symbol", kText}, {"note", vec(kText)}})}) {
    ReadSettings settings = in_format(Format::JsonLines);
    std::string faults;
    settings.on_bad_row = [&](const BadRow& row) { faults += std::to_string(row.line) + " "; };
    settings.use_cells = false;
    const Outcome general = read_all(shape, read_file(path), settings);
    settings.use_cells = true;
    EXPECT_TRUE(read_all(shape, read_file(path), settings).items == general.items);
    ThreadPool threads(3);
    settings.threads = &threads;
    EXPECT_TRUE(read_all(shape, read_file(path), settings).items == general.items);
    EXPECT_EQ(general.items.size(), 30000);
    EXPECT_EQ(faults, "20023 20023 20023 ");
  }
  unlink(path.c_str());
}

TEST(Csv, FastFloatsRoundAsStrtodDoes) {
  std::mt19937_64 random(1);
  std::string text;
  std::vector<std::string> expected;
  for (int i = 0; i < 20000; ++i) {
    std::string number = std::to_string(random()).substr(0, 1 + random() % (i < 10000 ? 6 : 19));
    number.insert(random() % (number.size() + 1), ".");
    if (random() % 2) number.insert(0, "-");
    put_bits(expected.emplace_back(),
             std::bit_cast<uint64_t>(std::strtod(number.c_str(), nullptr) + 0.0));
    text.append(number) += '\n';
  }
  EXPECT_TRUE(read_all(kFloat, read_memory(text), in_format(Format::Csv)).items == expected);
}

TEST(Csv, EveryInstructionSetFindsTheSameDelimiters) {
  std::string text;
  for (int i = 0; i < 100; ++i)
    text += std::string(i % 7, 'x') + (i % 5 ? ",\"a,\"\"\"" : ",") + ",é\r\n";
  text += "a\"b,c\n";
  const size_t size = text.size();
  text.append(64, ',');
  std::vector<uint32_t> found[3];
  for (int i = 0; i < 3; ++i) {
    found[i].resize(1000 + kScanSlack);
    found[i].resize(
        scan_csv({text.data(), size}, ',', 1000, found[i].data(), static_cast<Instructions>(i))
            .delimiters);
    EXPECT_EQ(found[i].size(), 300);
    EXPECT_EQ(found[i], found[0]);
  }
}

TEST(Writer, QuotesJustWhatWouldBeMisread) {
  const Shape shape =
      record({{"a", option(kText)}, {"b", record({{"e", kEvent}, {"v", vec(kInt)}})}});
  std::vector<std::string> items;
  for (const std::string a : {"null", R"("")", R"("NA")", R"(" x")", R"("=1+1")"}) {
    items.push_back(from_json(shape, R"({"a":)" + a + R"(,"b":{"e":"Start","v":[1,2]}})"));
  }
  const std::string rest = ",Start,\"[1,2]\"\n";
  EXPECT_EQ(
      write_all(shape, items, {Format::Csv}),
      "a,b.e,b.v\n" + rest + "\"\"" + rest + "\"NA\"" + rest + "\" x\"" + rest + "=1+1" + rest);
  EXPECT_EQ(check_round_trip(shape, items, Format::Csv), "");
  EXPECT_HAS(write_all(shape, items, {.format = Format::Csv, .escape_formulas = true}), "\n'=1+1,");
}

TEST(Writer, TextThatStartsLikeAnotherFormatReadsBack) {
  for (const char* text :
       {R"("PK\u0003\u0004")", R"("PAR1\u0015")", R"("BZh91AY&SY")", R"("\u0000.\u0000")"})
    EXPECT_EQ(check_round_trip(kText, {from_json(kText, text)}, Format::Csv), "") << text;
}

TEST(Table, AlignsByDisplayWidth) {
  TextTable table({{"name"}, {"n", true}});
  for (const char* text : {"日本語", "1", "a\x1b", "100"}) table.add_cell(text);
  std::string out;
  table.render(out, 2, true);
  EXPECT_EQ(out, "name      n\n------  ---\n日本語    1\na\\x1b   100\n");
}

TEST(Infer, Csv) {
  EXPECT_EQ(
      infer_source(
          read_memory(
              "Report\nZip "
              "Code;unitPrice;when;ok;n\n08123;1,5;03/04/2019;yes;1\n9;2;04/05/2019;no;NA\n"),
          "dir/My Sales.csv"),
      "// \"03/04/2019\" is an ambiguous date; give its order with --dates my_sales=dmy|mdy|ymd\n"
      "struct MySalesRow {\n    zip_code: String,\n    unit_price: f64,\n    when: Date,\n    "
      "ok: bool,\n    n: Option<i64>,\n}\n\n"
      "input my_sales: MySalesRow;\n");
  EXPECT_EQ(infer_source(read_memory("1\t2.0\n3\t4\n"), "in.tsv"), "input in_rows: (i64, f64);\n");
}

TEST(Infer, JsonLines) {
  EXPECT_EQ(infer_source(read_memory(R"({"n":1,"at":{"t":"2019-05-01"},"tags":[],"odd":1})"
                                     "\n"
                                     R"({"n":1.5,"tags":["a"],"odd":"x","p":[1,"a"]})"),
                         "-"),
            "struct RowsRowAt {\n    t: Date,\n}\n\nstruct RowsRow {\n    n: f64,\n    at: "
            "Option<RowsRowAt>,\n    tags: Vec<String>,\n"
            "    odd: Json,\n    p: Option<(i64, "
            "String)>,\n}\n\ninput rows: RowsRow;\n");
}

TEST(Fingerprint, IsXxh64HoweverTheBytesAreCut) {
  EXPECT_EQ(Fingerprinter().result().checksum, 0xef46db3751d8e999);
  const std::string_view text = "Nobody inspects the spammish repetition";
  for (size_t cut = 0; cut <= text.size(); ++cut) {
    Fingerprinter pieces;
    pieces.add(text.substr(0, cut));
    pieces.add(text.substr(cut));
    EXPECT_EQ(pieces.result().checksum, 0xfbcea83c8a378bf1);
  }
}

}  // namespace
}  // namespace hf::io::testing
