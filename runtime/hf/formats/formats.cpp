#include "hf/formats/formats.h"

#include "hf/formats/text/unicode.h"

namespace hf::io {

Format format_of_path(std::string_view path) {
  std::string name = lowercase(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const auto has = [&](auto... extensions) { return (name.ends_with(extensions) || ...); };
  if (has(".csv")) return Format::Csv;
  if (has(".tsv", ".tab", ".facts")) return Format::Tsv;
  if (has(".jsonl", ".ndjson", ".json")) return Format::JsonLines;
  if (has(".parquet")) return Format::Parquet;
  if (has(".arrow", ".arrows", ".feather")) return Format::Arrow;
  return Format::Unknown;
}

bool names_foreign_format(std::string_view path) {
  const std::string name = lowercase(path);
  const auto has = [&](auto... extensions) { return (name.ends_with(extensions) || ...); };
  return has(".avro", ".orc", ".xls", ".xlsx", ".ods", ".sqlite", ".zip", ".zst", ".xz", ".bz2",
             ".lz4");
}

std::string advice_on_comments(std::string_view row, const ReadSettings& settings) {
  for (const std::string prefix : {"#", "//", "--", "%"}) {
    if (settings.dialect.comment.empty() && row.starts_with(prefix))
      return "; if this is a comment, use --comment " + settings.name + "='" + prefix + "'";
  }
  return "";
}

std::string BadRow::message(std::string_view severity) const {
  return std::string(file) + ":" + std::to_string(line) + ":" + std::to_string(column) + ": " +
         std::string(severity) + ": " + cause;
}

}  // namespace hf::io
