#include "compiler/codegen/rules_emitter.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "compiler/codegen/bindings.h"
#include "compiler/plan/signature.h"

namespace hfc::codegen {
namespace {

using plan::Call;

bool is_its_own_number(TypeKind kind) {
  return kind == TypeKind::Bool ||
         (is_integer(kind) && kind != TypeKind::I64 && kind != TypeKind::U64);
}

std::string braced(const auto& items) { return fmt::format("{{{}}}", fmt::join(items, ", ")); }

std::string traits_of(const plan::Store& store) {
  if (store.lifetime != plan::Lifetime::Forever) return "kForgets";
  if (store.weight.ranked) return "kRanked";
  return store.weight.counted && store.rules.empty() ? "kCounted" : "kPlain";
}

// An expression for each column of some values.
std::vector<std::string> columns_of(const Spelling& s, const std::vector<TypeId>& types,
                                    const std::vector<std::string>& values) {
  const std::vector<TypeId> columns = plan::column_types(s.program.types, types);
  const plan::Variables all = plan::first_variables(columns.size());
  Bindings bindings(s);
  Bindings::Columns unbound = all;
  for (const auto [type, value] : llvm::zip(types, values)) bindings.bind(type, value, unbound);
  return bindings.each(columns, all);
}

// The other way round.
std::string value_of(const Spelling& s, TypeId type, const std::vector<std::string>& columns) {
  const plan::Variables all = plan::first_variables(columns.size());
  Bindings bindings(s);
  Bindings::Columns unbound = all;
  for (const auto [its_type, column] : llvm::zip(column_types(s.program.types, type), columns)) {
    bindings.bind(its_type, column, unbound);
  }
  return bindings.value(type, all);
}

}  // namespace

RulesEmitter::RulesEmitter(Spelling& spelling, Upkeep& upkeep)
    : s_(spelling), flow_(spelling.flow) {
  for (const StoreId id : flow_.stores.ids()) {
    const plan::Store& store = flow_.stores[id];
    if (store.kind != StoreKind::Tuples) continue;
    relations_.emplace(id, relations_.size());
    forms_.emplace(form_of(id), forms_.size());
    number_values(column_types(store.row), store.origin);
    for (const plan::Rule& rule : store.rules) {
      for (const Call& call : rule.calls) {
        number_values(
            pick(plan::column_types(s_.program.types, values_given(s_.program, call)), call.gives),
            store.origin);
      }
    }
  }
  if (relations_.empty()) return;
  s_.headers.insert("hf/datalog/database.h");
  Writer& out = s_.types;
  out.open("struct Rules final : hf::datalog::Database");
  out.line("const Functions& in;");
  for (const auto& [type, origin] : numbered_)
    out.line("hf::datalog::Numbers<{}> numbers{};", s_.type(type), type.index);
  out.blank();
  describe(out);
  for (const auto& [form, index] : forms_) write_form(out, form, index);
  out.blank();
  out.open(
      "size_t call(hf::u32 which, const hf::u32* arguments, hf::Array<hf::u32>& out) override");
  for (size_t which = 0; which < calls_.size(); ++which) {
    out.open("if (which == {})", which);
    write_call(out, *calls_[which]);
    out.close();
  }
  out.line("return 0;");
  out.close();
  out.close(";");
  out.blank();
  write_upkeep(upkeep);
}

std::vector<TypeId> RulesEmitter::column_types(TypeId row) const {
  return hfc::column_types(s_.program.types, row);
}

void RulesEmitter::number_values(const std::vector<TypeId>& columns, plan::OriginId origin) {
  for (const TypeId type : columns) {
    if (!is_its_own_number(s_.program.types.kind(type))) numbered_.emplace(type, origin);
  }
}

std::string RulesEmitter::number(TypeId type, const std::string& value) const {
  return numbered_.contains(type) ? fmt::format("numbers{}.of({})", type.index, value)
                                  : fmt::format("hf::u32({})", value);
}

std::string RulesEmitter::value(TypeId type, const std::string& number) const {
  return numbered_.contains(type) ? fmt::format("numbers{}[{}]", type.index, number)
                                  : fmt::format("{}({})", s_.type(type), number);
}

std::string RulesEmitter::tuple(const Form& form, const std::vector<std::string>& columns,
                                std::string_view database) const {
  std::vector<std::string> numbers;
  for (const auto [type, column] : llvm::zip(column_types(form.first), columns)) {
    numbers.push_back(std::string(numbered_.contains(type) ? database : "") + number(type, column));
  }
  return braced(pick(numbers, form.second));
}

void RulesEmitter::describe(Writer& out) {
  out.open(
      "[[gnu::cold]] Rules(hf::Host& host, const Functions& in, hf::u64* items) : Database(host, "
      "items, {{}}), in(in)");
  for (const auto& [type, origin] : numbered_)
    out.line("add_values(numbers{}, {});", type.index, origin.index);
  for (const auto& [id, index] : relations_) {
    const plan::Store& store = flow_.stores[id];
    std::vector<std::string> columns;
    for (const TypeId type : pick(column_types(store.row), store.layout)) {
      columns.push_back(numbered_.contains(type) ? fmt::format("&numbers{}", type.index)
                                                 : "nullptr");
    }
    out.line("add_relation({}, {}, {}, {});  // {}: {}", braced(columns), traits_of(store),
             store.origin.index, s_.site(store.origin), index, store.name);
  }
  for (const plan::Path& path : flow_.paths) {
    for (const plan::Step& step : path.steps) {
      if (step.kind != StepKind::Derive) continue;
      strata_.emplace(step.stores[0], strata_.size());
      std::vector<size_t> derived;
      for (const StoreId id : step.stores) derived.push_back(relations_.at(id));
      out.line("add_stratum({});", braced(derived));
      for (const StoreId id : step.stores) {
        for (const plan::Rule& rule : flow_.stores[id].rules) out.lines(describe(id, rule));
      }
    }
  }
  out.close();
}

std::string RulesEmitter::describe(StoreId head, const plan::Rule& rule) {
  const auto spell = [&](const plan::Atom& atom) {
    return fmt::format("{{{}, {}{}}}", relations_.at(atom.store),
                       braced(pick(atom.variables, flow_.stores[atom.store].layout)),
                       atom.negated ? ", true" : "");
  };
  std::vector<std::string> body, calls;
  for (const plan::Atom& atom : rule.body) body.push_back(spell(atom));
  for (const Call& call : rule.calls) {
    calls.push_back(fmt::format("{{{}, {}, {}, {}}}", calls_.size(), braced(call.arguments),
                                braced(call.results), call.kind == Call::Kind::EarlyTest));
    calls_.push_back(&call);
  }
  return fmt::format("add_rule({}, {}, {}, {});", rule.origin.index, spell({head, rule.head}),
                     braced(body), braced(calls));
}

void RulesEmitter::write_form(Writer& out, const Form& form, size_t index) const {
  const std::string row = s_.type(form.first);
  const std::vector<TypeId> types = column_types(form.first);
  std::vector<std::string> columns(types.size());
  for (size_t at = 0; at < types.size(); ++at) {
    columns[form.second[at]] = value(types[form.second[at]], fmt::format("tuple[{}]", at));
  }
  out.blank();
  out.line("{} row{}(const hf::u32* tuple) const {{ return {}; }}", row, index,
           value_of(s_, form.first, columns));
  out.open("[[gnu::cold, gnu::noinline]] void checkpoint{}(hf::Stores& stores, hf::u32 relation)",
           index);
  out.open("const auto list = [&](const auto& put)");
  out.line("for_each(relation, [&](const hf::u32* tuple, hf::i64 n) {{ put(row{}(tuple), n); }});",
           index);
  out.close(";");
  out.line("const auto take = [&](const {}& row, hf::i64 n) {{ load(relation, {}, n); }};", row,
           tuple(form, columns_of(s_, {form.first}, {"row"}), ""));
  out.line("stores.rows(\"\", hf::Schema<{}, hf::i64>{{\"row,number\"}}, list, take);", row);
  out.close();
}

// A column that the function does not read gets any value.
void RulesEmitter::write_call(Writer& out, const Call& call) const {
  const TypeId parameter = s_.program.functions[call.function].params[0].type;
  const std::vector<TypeId> types = column_types(parameter);
  std::vector<std::string> columns;
  columns.reserve(types.size());
  for (const TypeId type : types) columns.push_back(s_.type(type) + "{}");
  for (size_t at = 0; at < call.takes.size(); ++at) {
    columns[call.takes[at]] = value(types[call.takes[at]], fmt::format("arguments[{}]", at));
  }
  const std::string result = fmt::format("in.{}(row)", s_.function(call.function));
  out.line("const {} row = {};", s_.type(parameter), value_of(s_, parameter, columns));
  if (call.kind == Call::Kind::Test || call.kind == Call::Kind::EarlyTest)
    return out.line("return {};", result);
  const std::vector<TypeId> given = values_given(s_.program, call);
  const std::vector<std::string> results =
      columns_of(s_, given,
                 given.size() == 1 ? std::vector<std::string>{"value"}
                                   : std::vector<std::string>{"value._0", "value._1"});
  out.line("size_t rows = 0;");
  call.kind == Call::Kind::Each ? out.open("for (const auto& value : {})", result)
                                : out.open("if (const auto value = {}; true)", result);
  for (const uint32_t column : call.gives) {
    out.line("out.push({});",
             number(plan::column_types(s_.program.types, given)[column], results[column]));
  }
  out.line("++rows;");
  out.close();
  out.line("return rows;");
}

void RulesEmitter::write_upkeep(Upkeep& upkeep) const {
  upkeep.members.line("Rules rules_{{host, *this, items_}};");
  upkeep.end.line("rules_.end_tick();");
  upkeep.sizes.line("rules_.measure(bytes);");
  for (const auto& [id, index] : relations_) {
    const plan::Store& store = flow_.stores[id];
    if (store.lifetime != plan::Lifetime::Forever) continue;
    upkeep.checkpoint.line("stores.select({}, {});", cpp_literal(store.name),
                           cpp_literal(store.identity));
    upkeep.checkpoint.line("rules_.checkpoint{}(stores, {});", forms_.at(form_of(id)), index);
    if (!store.warns) continue;
    upkeep.finish.open("if (hf::NegativeSums warn(host, {}); true)", s_.site(store.warns));
    upkeep.finish.line(
        "rules_.for_each_count({}, [&](const hf::u32* tuple, hf::i64 sum) {{ warn({}, sum); }});",
        index, row(id, "tuple"));
    upkeep.finish.close();
  }
}

std::string RulesEmitter::append(StoreId id, const std::vector<std::string>& columns,
                                 const std::string& difference) const {
  const std::string numbers = tuple(form_of(id), columns, "rules_.");
  return difference.empty()
             ? fmt::format("rules_.insert({}, {});", relations_.at(id), numbers)
             : fmt::format("rules_.change({}, {}, {});", relations_.at(id), numbers, difference);
}

std::string RulesEmitter::derive(const plan::Step& step) const {
  return fmt::format("rules_.derive({});", strata_.at(step.stores[0]));
}

std::string RulesEmitter::flush(StoreId id) const {
  return fmt::format("rules_.flush({}, ", relations_.at(id));
}

std::string RulesEmitter::row(StoreId id, const std::string& tuple) const {
  return fmt::format("rules_.row{}({})", forms_.at(form_of(id)), tuple);
}

}  // namespace hfc::codegen
