// Diagnostics as text for a person: the place, the message, the source line, a caret and a fix.
#include "compiler/support/diagnostics.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Unicode.h>

#include <map>

#include "compiler/support/utf8.h"

namespace hfc {
namespace {

constexpr size_t kMaxShownDiagnostics = 50;
constexpr size_t kMaxShownColumns = 140;
constexpr size_t kColumnsBeforeCaret = 60;

// Source text must not be able to steer the terminal.
std::string printable(std::u32string text) {
  for (char32_t& point : text) {
    if (point == U'\t') point = U' ';
    const bool control = point < 0x20 || (point >= 0x7F && point < 0xA0);
    if (control && point != U'\n') point = U'\uFFFD';
  }
  return encode_utf8(text);
}

size_t screen_width(const std::u32string& text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(printable(text));
  return width < 0 ? text.size() : static_cast<size_t>(width);
}

class Renderer {
 public:
  Renderer(const Sources& sources, bool colour) : sources_(sources), colour_(colour) {}

  std::string render(const Diagnostic& diagnostic) {
    const bool error = diagnostic.kind.severity == Severity::Error;
    std::string text = entry(diagnostic.range, error ? "error" : "warning", error ? kRed : kYellow,
                             fmt::format("{} [{}]", diagnostic.message, diagnostic.kind.name));
    for (const Diagnostic::Note& note : diagnostic.notes) {
      text += entry(note.range, "note", kCyan, note.message);
    }
    if (diagnostic.fix.empty()) return text;
    return text + fmt::format("      = {} {}\n", paint(kGreen, "help:"),
                              printable(decode_utf8(diagnostic.fix)));
  }

 private:
  static constexpr std::string_view kBold = "1";
  static constexpr std::string_view kRed = "1;31";
  static constexpr std::string_view kGreen = "1;32";
  static constexpr std::string_view kYellow = "1;33";
  static constexpr std::string_view kCyan = "1;36";

  std::string paint(std::string_view style, const std::string& text) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : text;
  }

  std::string entry(SourceRange range, const std::string& label, std::string_view style,
                    const std::string& message) {
    std::string heading =
        paint(style, label + ":") + " " + paint(kBold, printable(decode_utf8(message))) + "\n";
    if (!range.file) return heading;
    return paint(kBold, place(sources_, range) + ":") + " " + heading + excerpt(range, style);
  }

  std::string excerpt(SourceRange range, std::string_view style) {
    const std::vector<std::string_view>& all = lines(range.file);
    if (range.line == 0 || range.line > all.size()) return "";
    std::u32string line = decode_utf8(all[range.line - 1]);
    size_t start = std::min<size_t>(std::max(range.column, 1U) - 1, line.size());
    if (line.size() > kMaxShownColumns && start > kColumnsBeforeCaret) {
      line.replace(0, start - kColumnsBeforeCaret, U"…");
      start = kColumnsBeforeCaret + 1;
    }
    if (line.size() > kMaxShownColumns) line.replace(kMaxShownColumns, line.size(), U"…");
    const size_t width = std::max<size_t>(screen_width(line.substr(start, range.length)), 1);
    return fmt::format("{:>5} | {}\n      | {}{}\n", range.line, printable(line),
                       std::string(screen_width(line.substr(0, start)), ' '),
                       paint(style, "^" + std::string(width - 1, '~')));
  }

  const std::vector<std::string_view>& lines(FileId file) {
    const auto [at, added] = lines_.try_emplace(file);
    if (!added) return at->second;
    const std::string_view text = without_byte_order_mark(sources_[file].text);
    for (size_t start = 0; start <= text.size();) {
      const size_t end = std::min(text.find('\n', start), text.size());
      const std::string_view line = text.substr(start, end - start);
      at->second.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
      start = end + 1;
    }
    return at->second;
  }

  const Sources& sources_;
  bool colour_;
  std::map<FileId, std::vector<std::string_view>> lines_;
};

}  // namespace

std::string render(const Diagnostics& diagnostics, const Sources& sources, bool colour) {
  // A flood of warnings must not hide an error, so each severity has its own allowance.
  Renderer renderer(sources, colour);
  std::map<Severity, size_t> shown;
  size_t hidden = 0;
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    if (++shown[diagnostic.kind.severity] > kMaxShownDiagnostics) {
      ++hidden;
    } else {
      text += renderer.render(diagnostic);
    }
  }
  return hidden == 0 ? text : text + fmt::format("and {} more\n", hidden);
}

}  // namespace hfc
