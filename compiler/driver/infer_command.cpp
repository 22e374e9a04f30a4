// hfc infer: declarations that fit a data file.
#include <cstdio>

#include "compiler/driver/command.h"
#include "compiler/infer/infer.h"
#include "hf/connectors/file/files.h"
#include "hf/values/error.h"

namespace hfc {
namespace {

int run_infer(const Arguments& arguments) {
  using hf::io::Format;
  const std::string path = arguments.get("FILE"), format = arguments.get("--format");
  hf::io::ReadSettings settings;
  if (!format.empty()) {
    settings.format = format == "jsonl" ? Format::JsonLines
                      : format == "tsv" ? Format::Tsv
                                        : Format::Csv;
  }
  if (arguments.has("--header")) settings.header = arguments.get("--header") == "yes";
  if (arguments.has("--quote")) settings.dialect.quotes = arguments.get("--quote") == "double";
  settings.dialect.backslash = arguments.get("--escape") == "backslash";
  settings.dialect.comment = arguments.get("--comment");
  try {
    std::fputs(hf::io::infer_source(hf::io::read_file(path), path, settings).c_str(), stdout);
    return kSuccess;
  } catch (const hf::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return kFailure;
  }
}

}  // namespace

Command infer_command() {
  return {"infer",
          "Print a struct and an input that fit a CSV or JSON Lines file",
          {{"FILE", "", "The data; - is stdin", Parameter::Required},
           {"--format",
            "FORMAT",
            "Overrides the extension",
            Parameter::Optional,
            {"csv", "tsv", "jsonl"}},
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
