#include "compiler/souffle/write_program.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "compiler/souffle/write_rule.h"
#include "compiler/souffle/write_types.h"

namespace hfc::souffle {
namespace {

// The options of an `.input` or `.output`.
struct FileOptions {
  std::string path, delimiter = "\t";
  bool has_header = false, has_quotes = false;
  std::vector<size_t> columns = {};
};

bool has_compounds(const Relation& relation, const Types& types) {
  return llvm::any_of(relation.fields,
                      [&](const Field& field) { return types.of(field).declared != nullptr; });
}

FileOptions options_of(const Directive& directive, const Relation& relation, const Types& types) {
  const bool reads = directive.kind == "input";
  FileOptions file = {relation.name + (reads ? ".facts" : ".csv")};
  for (size_t i = 0; i < relation.fields.size(); ++i) file.columns.push_back(i);
  if (directive.options.contains("rfc4180") && directive.options.at("rfc4180") == "true") {
    file.has_quotes = true;
    file.delimiter = ",";
    if (has_compounds(relation, types))
      refuse(directive.range, "the option `rfc4180` for records and algebraic types");
  }
  bool is_standard = false;
  for (const auto& [name, value] : directive.options) {
    if (name == "filename") {
      file.path = value;
    } else if (name == "delimiter" && !value.empty()) {
      file.delimiter = value;
    } else if (name == "headers") {
      file.has_header = value == "true";
    } else if (name == "IO" && (value == "file" || value == (reads ? "stdin" : "stdout"))) {
      is_standard = value != "file";
    } else if (name == "columns" && reads) {
      llvm::StringRef rest = value;
      for (size_t& column : file.columns) {
        if (rest.split(':').first.getAsInteger(10, column))
          fail(directive.range, "`columns` needs a number for each column, with `:` between them");
        rest = rest.split(':').second;
      }
    } else if (name != "rfc4180" && (name != "compress" || value != "false")) {
      refuse(directive.range,
             fmt::format("the option {}={} of `.{}`", name, string_literal(value), directive.kind));
    }
  }
  if (is_standard) file.path = "-";
  return file;
}

class ProgramWriter {
 public:
  ProgramWriter(const Component& program, const Types& types, const Options& options)
      : program_(program), options_(options), s_(types, options.wide_words) {
    for (const Relation& relation : program.relations) relations_[relation.name] = &relation;
    for (const Clause& clause : program.clauses) clauses_[clause.head.name].push_back(&clause);
    // Declared relations get their own names first.
    for (const Relation& relation : program.relations) s_.relations(relation.name);
    find_needed();
  }

  Lines run() && {
    out_.add({FileId(0), 1, 1}, "use std::souffle;");
    out_.add_blank();
    write_types(program_, s_, out_);
    for (const Relation& relation : program_.relations) {
      if (needed_.contains(relation.name)) write_relation(relation);
    }
    std::set<std::pair<std::string, std::map<std::string, std::string>>> written;
    for (const Directive& each : program_.directives) {
      if (each.kind != "input" &&
          written.emplace(each.kind + " " + each.relation, each.options).second)
        write_output(each);
    }
    write_printed();
    write_text_functions(s_, out_);
    return std::move(out_);
  }

 private:
  // Under --live, an input that nothing needs still takes its edits.
  void find_needed() {
    std::vector<std::string> work;
    const auto need = [&](const std::string& name) {
      if (needed_.insert(name).second) work.push_back(name);
    };
    for (const Directive& each : program_.directives) {
      if (each.kind != "input" || options_.live) need(each.relation);
      if (each.kind != "input") read_.insert(each.relation);
    }
    while (!work.empty()) {
      const std::string name = std::move(work.back());
      work.pop_back();
      for (const Clause* clause : clauses_[name]) {
        const auto reads = [&](const Formula& each) {
          if (each.kind == Formula::Kind::Atom) need(each.name), read_.insert(each.name);
        };
        walk_formula(clause->body, reads, kIgnore);
      }
    }
  }

  std::string stream_for(const Relation& relation, std::string_view role) {
    return s_.relations(fmt::format("{} {} #{}", relation.name, role, ++streams_));
  }

  std::string declared_fields(const Relation& relation) {
    std::vector<std::string> fields = names_of(relation.fields);
    for (size_t i = 0; i < fields.size(); ++i)
      fields[i] += ": " + s_.type(s_.types.of(relation.fields[i]));
    return fmt::to_string(fmt::join(fields, ", "));
  }

  void write_relation(const Relation& relation) {
    const std::string name = s_.relations(relation.name);
    out_.add_blank();
    if (!relation.is_made_up)
      out_.add(relation.range, "relation {}({});", name, declared_fields(relation));
    if (!read_.contains(relation.name)) out_.add(relation.range, "{} -> null();", name);
    std::vector<std::string> files;
    for (const Directive& each : program_.directives) {
      if (each.kind == "input" && each.relation == relation.name)
        files.push_back(write_input(each, relation));
    }
    if (options_.live && !files.empty()) files = {write_edits(relation, files)};
    const std::string columns = fmt::to_string(fmt::join(names_of(relation.fields), ", "));
    for (const std::string& file : files)
      out_.add(relation.range, "rule {0}({1}) :- {2}({1});", name, columns, file);
    for (const Clause* clause : clauses_[relation.name]) write_rule(*clause, s_, out_);
    if (relation.is_made_up && clauses_[relation.name].empty())
      refuse(relation.range, "an aggregate of `false`");
  }

  // Gives the stream of its rows.
  std::string write_input(const Directive& directive, const Relation& relation) {
    const FileOptions file = options_of(directive, relation, s_.types);
    const std::string lines = stream_for(relation, "facts");
    std::string rows = stream_for(relation, "rows");
    std::vector<std::string> values;
    for (const auto [field, column] : llvm::zip(relation.fields, file.columns))
      values.push_back(s_.read(s_.types.of(field), fmt::format("cells[{}]", column)));
    const size_t cells = file.columns.empty() ? 0 : std::ranges::max(file.columns) + 1;
    const SourceRange at = directive.range;
    out_.add(at, "#[lines({})] input {}: String;", string_literal(file.path), lines);
    out_.add(at, "{} = source_batch({}){}", rows, lines,
             file.has_header ? " -> souffle::past_header()" : "");
    const std::string shape = fmt::format("{}, {}", string_literal(file.delimiter), cells);
    if (file.has_quotes) {
      out_.add(at, "    -> fold(|| [], |lines, line| lines.push(line))");
      out_.add(at, "    -> flat_map(|lines| souffle::rows_with_quotes(lines, {}))", shape);
    } else {
      if (cells > 1)
        out_.add(at, "    -> filter(|line| !souffle::is_blank(line, {}))",
                 string_literal(file.delimiter));
      const bool nests =
          file.delimiter.find(',') != std::string::npos && has_compounds(relation, s_.types);
      out_.add(at, "    -> map(|line| souffle::{}(line, {}))", nests ? "nested_cells" : "cells",
               shape);
    }
    out_.add(at, "    -> map(|cells| {});", row_of(values));
    return rows;
  }

  std::string write_edits(const Relation& relation, const std::vector<std::string>& files) {
    const SourceRange at = relation.range;
    const std::string name = s_.relations(relation.name),
                      edit = s_.type_names(relation.name + " edit #");
    std::string current = stream_for(relation, "now");
    std::vector<std::string> fields = names_of(relation.fields);
    for (std::string& field : fields) field.insert(0, "edit.");
    out_.add(at, "struct {} {{ {}{}_diff: Option<i64> }}", edit, declared_fields(relation),
             fields.empty() ? "" : ", ");
    out_.add(at, "#[edits] input {}: {};", name, edit);
    const std::string all = stream_for(relation, "files");
    out_.add(at, "{} = union() -> [start]{};", all, current);
    for (const std::string& file : files) out_.add(at, "{} -> {};", file, all);
    out_.add(at, "source_stream({}) -> map(|edit| ({}, edit._diff.unwrap_or(1))) -> [edits]{};",
             name, row_of(fields), current);
    out_.add(at, "{} = souffle::edited_set();", current);
    return current;
  }

  void write_output(const Directive& directive) {
    const Relation& relation = *relations_.at(directive.relation);
    const std::string name = s_.relations(relation.name);
    const SourceRange at = directive.range;
    out_.add_blank();
    if (directive.kind == "printsize") {
      if (options_.live)
        return out_.add(at, "view {0}; {0} = {1} -> aggregate(|_| count());",
                        stream_for(relation, "size"), name);
      return print(
          at, fmt::format("{} -> aggregate(|_| count()) -> map(|n| format!(\"{{}}\\t{{n}}\", {}))",
                          name, string_literal(relation.name)));
    }
    const FileOptions file = options_of(directive, relation, s_.types);
    if (options_.live && viewed_.insert(name).second) out_.add(at, "view {};", name);
    const bool prints = file.path == "-" || options_.prints_outputs;
    if (options_.live && (prints || !options_.writes_files)) return;

    std::vector<std::string> labels;
    for (const Field& field : relation.fields) labels.push_back(field.name);
    const std::string header = fmt::to_string(fmt::join(labels, file.delimiter));
    const std::string rows = fmt::format(
        "{}{} -> map(|row| {})", name, options_.live ? " -> seal()" : "", line_of(relation, file));
    const auto constant = [](const std::string& line) {
      return fmt::format("source_iter([{}])", string_literal(line));
    };
    if (prints) {
      print(at, constant(fmt::format("---------------\n{}{}\n===============", relation.name,
                                     file.has_header ? "\n" + header : "")));
      print(at, rows);
      return print(at, constant("==============="));
    }
    const std::string lines = stream_for(relation, "file");
    out_.add(at, "#[lines({})] output {};", string_literal(file.path), lines);
    if (!file.has_header) return out_.add(at, "{} -> {};", rows, lines);
    const std::string both = stream_for(relation, "lines");
    out_.add(at, "{} -> [0]{};", constant(header), both);
    out_.add(at, "{} -> [1]{};", rows, both);
    out_.add(at, "{} = chain() -> {};", both, lines);
  }

  std::string line_of(const Relation& relation, const FileOptions& file) {
    if (relation.fields.empty()) return "\"()\"";
    std::vector<std::string> fields = names_of(relation.fields);
    for (auto [field, value] : llvm::zip(relation.fields, fields)) {
      const bool is_quoted = file.has_quotes && s_.types.of(field).kind == Type::Kind::Symbol;
      value = is_quoted ? fmt::format("souffle::in_quotes(row.{})", value) : "row." + value;
    }
    return formatted(relation.fields, fields, "", file.delimiter, "", s_);
  }

  void print(SourceRange at, const std::string& lines) {
    out_.add(at, "{} -> map(|line| ({}, line)) -> {};", lines, printed_++,
             s_.relations("printed #all"));
  }

  void write_printed() {
    if (printed_ == 0) return;
    const SourceRange at = out_.origins.back();
    out_.add_blank();
    out_.add(at, "#[lines(\"-\")] output {};", s_.relations("stdout #"));
    out_.add(at, "{} = union() -> sort_by_key(|(place, _)| place) -> map(|(_, line)| line) -> {};",
             s_.relations("printed #all"), s_.relations("stdout #"));
  }

  const Component& program_;
  const Options& options_;
  Spelling s_;
  Lines out_;
  std::map<std::string, const Relation*> relations_;
  std::map<std::string, std::vector<const Clause*>> clauses_;
  std::set<std::string> needed_, read_, viewed_;
  size_t streams_ = 0, printed_ = 0;
};

}  // namespace

void write_program(const Component& program, const Types& types, const Options& options,
                   SourceFile& file) {
  Lines lines = ProgramWriter(program, types, options).run();
  file.translation = std::move(lines.text);
  file.origins = std::move(lines.origins);
}

}  // namespace hfc::souffle
