// What must hold of the readers on any bytes. The first byte chooses the type of the rows,
// and the length chooses the dialect of CSV.
// Each function gives a description of what went wrong, or nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/infer/infer.h"
#include "hf/checkpoint/file.h"
#include "hf/values/text.h"
#include "tests/io/support.h"

namespace hf::io::testing {

inline const std::vector<Shape>& fuzz_shapes() {
  static const std::vector<Shape> shapes = {
      record({{"s", kText}, {"t", kTime}, {"f", kFloat}, {"n", kInt}}),
      tuple({kInt, kFloat}),
      tuple({kText, kText}),
      record({{"s", option(kText)}, {"n", option({Kind::U8})}, {"f", option(kFloat)}}),
      tuple({kBool, {Kind::Char}, {Kind::Duration}, {Kind::I16}, {Kind::U64}}),
      record({{"e", kEvent}, {"v", vec(option(kText))}, {"m", {Kind::Map, {kText, kTime}}}}),
      option(kText),
      kTime,
  };
  return shapes;
}

inline std::string check_round_trip(const Shape& shape, const std::vector<std::string>& items,
                                    Format format) {
  const std::string text = write_all(shape, items, {format});
  if (!text::is_utf8(text)) return "wrote invalid UTF-8";
  ReadSettings settings = in_format(format);
  // A quote and a NUL are also how UTF-16 may start.
  if (text.starts_with(std::string_view("\"\0", 2))) settings.encoding = Encoding::Utf8;
  const Outcome back = read_all(shape, read_memory(text), settings);
  return back.items == items && back.error.empty()
             ? ""
             : "this does not read back: " + text + back.error;
}

inline void try_to_infer(std::string_view bytes, Format format) {
  try {
    infer_source(read_memory(bytes), "f", in_format(format));
  } catch (const Error&) {
    return;  // A refusal is as good as an answer.
  }
}

// The bulk parser agrees with the general one, and what is read can be written and read again.
inline std::string check_rows(std::string_view bytes, Format format) {
  if (bytes.empty()) return "";
  const uint8_t choice = bytes[0];
  const Shape& shape = fuzz_shapes()[choice % fuzz_shapes().size()];
  bytes.remove_prefix(1);
  Outcome outcomes[2];
  std::string rejected[2];
  for (const bool use_cells : {false, true}) {
    ReadSettings settings = in_format(format);
    settings.use_cells = use_cells;
    if (choice & 8)
      settings.on_bad_row = [&](const BadRow& row) { rejected[use_cells] += row.message(""); };
    if (choice & 16) settings.row_limit = 64;
    if (const size_t dialect = bytes.size() % 16; dialect < 8) {
      if (dialect & 1) settings.dialect.quotes = false;
      settings.dialect.backslash = dialect & 2;
      settings.dialect.comment = dialect & 4 ? "-" : "";
    }
    outcomes[use_cells] = read_all(shape, read_memory(bytes), settings);
  }
  if (choice >= 224)
    read_all(shape, std::make_unique<Trickle>(bytes, 7), in_format(Format::Unknown));
  if (outcomes[0].items != outcomes[1].items) return "the parsers give different items";
  if (outcomes[0].error != outcomes[1].error || rejected[0] != rejected[1]) {
    return "the parsers find different faults: " + outcomes[0].error + rejected[0] + " and " +
           outcomes[1].error + rejected[1];
  }
  if (choice >= 192) try_to_infer(bytes, format);
  const bool with_tabs = format == Format::Csv && (choice & 32);
  return check_round_trip(shape, outcomes[0].items, with_tabs ? Format::Tsv : format);
}
inline std::string check_csv(std::string_view bytes) { return check_rows(bytes, Format::Csv); }
inline std::string check_json(std::string_view bytes) {
  return check_rows(bytes, Format::JsonLines);
}

// The bytes are tried as they are, and with a right checksum, which a fuzzer would never hit on.
// With one bit flipped, that checksum must no longer hold.
inline std::string check_checkpoint(std::string_view bytes) {
  std::string sealed = "hf-state" + std::string(bytes);
  Fingerprinter content;
  content.add(sealed);
  content.result().save(sealed);
  const auto is_whole = [](std::string_view file) {
    try {
      const auto parsed = checkpoint::parse(file, "f");
      return parsed && !parsed->cut_short;
    } catch (const Error&) {
      return false;
    }
  };
  is_whole(bytes);
  if (!is_whole(sealed)) return "";
  const uint64_t bit = content.result().checksum % (8 * sealed.size());
  sealed[bit / 8] = static_cast<char>(sealed[bit / 8] ^ 1 << bit % 8);
  return is_whole(sealed) ? "damage goes unnoticed" : "";
}

// Texts for mutation to start from, without the first byte.
inline std::vector<std::string> fuzz_seeds(bool json) {
  if (json) {
    return {
        // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): a raw string cannot end its line.
        R"({"s":"a\u00e9\ud83d\ude00\n","t":"2019-05-01T09:30:00.25Z","f":-1.5e3,"n":7,"x":[{}]})"
        "\n",
        "[1,2.5]\n[-9223372036854775808,\"NaN\"]\n",
        "[\"a\",\"\"]\n",
        R"({"n":255,"s":null})"
        "\n",
        R"([true,"é","90s",-32768,18446744073709551615])"
        "\n",
        R"({"e":{"Move":3},"v":["a",null],"m":[["k",1556703000]]})"
        "\n",
        "null\n\"NA\"\n",
        "\"03/14/2019 9:30 PM\"\n"};
  }
  const auto rows = [](const char* header, const std::string& row) {
    return header + row + row + row + row + row + row;
  };
  return {rows("s,t,f,n\n",
               "a,2019-05-01 09:30:00.002340,197.19,591\nb,2019-05-01 23:59:59,-.5,-12345\n"),
          rows("", "1,2.5\n-20,3\n"),
          rows("", "\"a,\"\"b\",é\r\nc,\"\"\r\n"),
          rows("f;x;n;s\n", "1,5;;255;NA\n;;;\"\"\n"),
          rows("", "true,c,90s,-32768,18446744073709551615\nno,\",\",1h,7,12\n"),
          rows("e,v,m\n", "Start,\"[\"\"a\"\",null]\",[]\n"),
          rows("", "a\nNA\n\"\"\n"),
          rows("", "2019-05-01T09:30:00.123456789Z\n2019-05-01T09:30:00Z\n") +
              "14/03/2019 09:30 +02:00\n1556703000\n"};
}

}  // namespace hf::io::testing
