// hfc infer: declarations that fit a data file.
#include <cstdio>

#include "compiler/driver/command.h"
#include "compiler/infer/file.h"
#include "hf/connectors/postgres/postgres_library.h"
#include "hf/values/error.h"

namespace hfc {
namespace {

std::string tables_at(const std::string& url) {
  std::string source;
  for (const hf::Definition::Stream& table : hf::host::load_postgres_library().describe(url))
    source += (source.empty() ? "" : "\n") +
              hf::io::declare_table(table.shape, hf::io::input_name_for(table.name));
  return source;
}

int run_infer(const Arguments& arguments) {
  using hf::io::Format;
  const std::string path = arguments.get("FILE"), format = arguments.get("--format");
  hf::io::ReadSettings settings;
  if (!format.empty()) {
    settings.format = format == "jsonl"     ? Format::JsonLines
                      : format == "tsv"     ? Format::Tsv
                      : format == "parquet" ? Format::Parquet
                      : format == "arrow"   ? Format::Arrow
                                            : Format::Csv;
  }
  if (arguments.has("--header")) settings.header = arguments.get("--header") == "yes";
  if (arguments.has("--quote")) settings.dialect.quotes = arguments.get("--quote") == "double";
  settings.dialect.backslash = arguments.get("--escape") == "backslash";
  settings.dialect.comment = arguments.get("--comment");
  try {
    const std::string source =
        hf::host::is_postgres_url(path) ? tables_at(path) : hf::io::infer_file(path, settings);
    std::fputs(source.c_str(), stdout);
    return kSuccess;
  } catch (const hf::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return kFailure;
  }
}

}  // namespace

Command infer_command() {
  return {"infer",
          "Print declarations that fit a data file or PostgreSQL's tables",
          {{"FILE", "", "The data, or a postgres:// URL; - is stdin", Parameter::Required},
           {"--format",
            "FORMAT",
            "Overrides the extension",
            Parameter::Optional,
            {"csv", "tsv", "jsonl", "parquet", "arrow"}},
           {"--header",
            "WORD",
            "Whether the first row is a header",
            Parameter::Optional,
            {"yes", "no"}},
           {"--quote", "WORD", "What encloses a CSV cell", Parameter::Optional, {"double", "none"}},
           {"--escape",
            "WORD",
            "What escapes a character in CSV",
            Parameter::Optional,
            {"none", "backslash"}},
           {"--comment", "PREFIX", "Pass over the lines that start with it", Parameter::Optional}},
          run_infer};
}

}  // namespace hfc
