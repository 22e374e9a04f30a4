// A function's head and outline, and the means that the other files share.
#include "compiler/codegen/values/function_emitter.h"

#include <fmt/format.h>

#include "compiler/codegen/value_emitter.h"

namespace hfc::values {

std::string ConstantPool::add(std::string_view type, std::string_view value) {
  std::string& name = names_[value];
  if (name.empty()) {
    name = fmt::format("constant_{}", next_number_++);
    declarations_.line("const {} {} = {};", type, name, value);
  }
  return name;
}

FunctionEmitter::Footprint& FunctionEmitter::Footprint::operator|=(const Footprint& other) {
  effects |= other.effects;
  mentions |= other.mentions;
  writes |= other.writes;
  moves |= other.moves;
  return *this;
}

FunctionEmitter::FunctionEmitter(const Program& program, const TypeSpeller& speller,
                                 const Members& members, ConstantPool& constants, FunctionId id)
    : program_(program),
      types_(program.types),
      speller_(speller),
      members_(members),
      constants_(constants),
      function_(program.functions[id]),
      signature_(members[id]),
      usage_(function_, types_, speller),
      variables_(function_.locals.size()) {}

void FunctionEmitter::write(Writer& out) {
  std::vector<std::string> params;
  const Fragment body = capture([&] {
    if (!function_.header.empty()) {
      std::vector<std::string> arguments;
      for (const Pattern& param : function_.params) {
        arguments.push_back(names_.local("argument"));
        params.push_back(fmt::format("const {}& {}", type(param.type), arguments.back()));
      }
      out_.line("return {};", extern_call(arguments).text);
      return Code{};
    }
    if (signature_.recursive) {
      out_.line("const hf::CallDepth {}({});", names_.local("depth"), site(function_.range));
    }
    for (size_t i = 0; i < function_.params.size(); ++i) {
      params.push_back(parameter(function_.params[i], signature_.params[i]));
    }
    const bool gives_nothing = signature_.folds && function_.in_place;
    statement(function_.body, {gives_nothing ? Target::Discard : Target::Return});
    return Code{};
  });

  std::string_view statements = body.statements;
  constexpr std::string_view kIdleReturn = "\nreturn;\n";
  if (statements.ends_with(kIdleReturn)) statements.remove_suffix(kIdleReturn.size());
  out.open("{} {}({}) const", result_type(), signature_.name, fmt::join(params, ", "));
  out.lines(statements);
  out.close();
}

// Gives its declaration, and writes the bindings that take it apart.
std::string FunctionEmitter::parameter(const Pattern& pattern, Passing passing) {
  const std::string& spelled = type(pattern.type);
  if (passing == Passing::Borrowed) {
    const std::string name = name_item(pattern);
    if (!name.empty()) bind(pattern, {name, Subject::Borrow});
    const std::string head =
        is_scalar(types_.kind(pattern.type)) ? spelled : "const " + spelled + "&";
    return name.empty() ? head : head + " " + name;
  }
  const bool is_accumulator = passing == Passing::Accumulator;
  std::string name;
  if (pattern.kind == PatternKind::Bind && pattern.parts.empty()) {
    name = names_.local(function_.locals[pattern.index].name);
    variables_[pattern.index] = {name, true, is_accumulator};
  } else {
    name = names_.local(is_accumulator ? "acc" : "item");
    bind(pattern, {name, Subject::Take});
  }
  if (is_accumulator) accumulator_ = name;
  bool used = is_accumulator && signature_.folds && !function_.in_place;
  each_binding(pattern, [&](uint32_t local) { used |= usage_.mentioned[local]; });
  return spelled + (is_accumulator ? "&" : "") + (used ? " " + name : "");
}

std::string FunctionEmitter::result_type() const {
  if (signature_.folds) return "void";
  if (!signature_.iterated) return type(function_.result);
  const Expr& items = tail_of(function_.body);
  const std::string& item = type(types_.part(items.type, 0));
  return items.kind == ExprKind::List
             ? fmt::format("hf::FixedList<{}, {}>", item, items.args.size())
             : fmt::format("hf::Range<{}>", item);
}

FunctionEmitter::Code FunctionEmitter::extern_call(const std::vector<std::string>& arguments) {
  Codes codes = {{site(function_.range)},
                 {fmt::format("[](auto&&... xs) -> decltype(auto) {{ return ::{}(xs...); }}",
                              function_.name)}};
  for (const std::string& argument : arguments) codes.push_back({argument});
  return {fmt::format("hf::foreign::call<{}>({})", type(function_.result), list(codes))};
}

FunctionEmitter::Fragment FunctionEmitter::capture(llvm::function_ref<Code()> spell) {
  const LocalSet none(function_.locals.size());
  Writer outer = std::exchange(out_, {});
  Footprint around = std::exchange(footprint_, {false, none, none, none});
  Code code = spell();
  Fragment fragment{out_.text(), std::move(code), footprint_};
  out_ = std::move(outer);
  footprint_ |= around;
  return fragment;
}

FunctionEmitter::Fragment FunctionEmitter::capture(const Expr& expr, Use use) {
  return capture([&] { return expression(expr, use); });
}

FunctionEmitter::Code FunctionEmitter::place(const Fragment& fragment) {
  out_.lines(fragment.statements);
  return fragment.code;
}

// Evaluates it now, into a new variable.
std::string FunctionEmitter::save(const Code& code, std::string_view name) {
  std::string variable = names_.local(name);
  out_.line("auto {} = {};", variable, code.text);
  return variable;
}

// Only what can fail needs a site, so asking for one also records that.
std::string FunctionEmitter::site(SourceRange range) {
  footprint_.effects = true;
  if (range.file != FileId(0)) return cpp_literal(hfc::place(program_.sources, range));
  return fmt::format("HF_AT({}, {})", range.line, range.column);
}

std::string FunctionEmitter::list(const Codes& codes) {
  std::string text;
  for (const Code& code : codes) text += (text.empty() ? "" : ", ") + code.text;
  return text;
}

}  // namespace hfc::values
