#include "compiler/codegen/path_emitter.h"

#include <fmt/format.h>

#include "compiler/analysis/columns.h"
#include "compiler/plan/sharing.h"
#include "compiler/plan/shown_item.h"

namespace hfc::codegen {

PathEmitter::PathEmitter(const plan::Plan& plan, Spelling& spelling, const StoreEmitter& stores,
                         PathId id)
    : plan_(plan),
      s_(spelling),
      stores_(stores),
      id_(id),
      path_(spelling.flow.paths[id]),
      row_(plan::first_variables(path_.row ? column_count(spelling.program.types, path_.row) : 0)),
      bindings_(spelling),
      spare_variable_(path_.variables.size()) {}

PathCode PathEmitter::emit(bool out_of_line) && {
  Writer body;
  std::string parameters;
  const bool waits = path_.queue && s_.flow.stores[path_.queue].kind == StoreKind::Waiting;
  const bool takes_rows = path_.row && (!path_.queue || waits);
  if (takes_rows) {
    parameters = row_parameters();
  } else {
    body.line("const hf::Profile::Scope timed(profile_, {});", path_.origin.index);
  }
  takes_rows || !path_.queue ? write(body, 0) : drain_queue(body);
  if (path_.queue && s_.flow.stores[path_.queue].combines)
    body.line("if ({0}.has_many_partials()) {0}.hand_over();", s_.member(path_.queue));
  if (code_.takes_round) parameters = "hf::i64 round";
  if (path_.phased && !path_.queue) parameters = "hf::Phase phase";
  Writer& out = code_.methods;
  out.open("{}void {}({})", !takes_rows || out_of_line ? "[[gnu::noinline]] " : "", s_.method(id_),
           parameters);
  out.lines(body.text());
  out.close();
  return std::move(code_);
}

Writer PathEmitter::emit_arrivals(StoreId transit, PathId clock) && {
  Writer out;
  if (clock) {
    out.open("{}.receive(parcel, [&](hf::Timestamp latest)", s_.member(transit));
    send(out, clock, "latest");
    out.close(",");
    out.open("[&]({})", row_parameters());
    send(out, id_, row_);
  } else {
    out.open("parcel.for_each<{}{}>([&]({})", s_.type(path_.row),
             path_.weight.counted ? ", " + s_.weight(path_.weight) : "", row_parameters());
    send(out, id_, row_);
  }
  out.close(");");
  return out;
}

void PathEmitter::write(Writer& out, size_t position) {
  if (position == path_.steps.size()) return;
  const plan::Step& step = path_.steps[position];
  const Current at = {position, step, signature(plan_, s_.flow, path_, position, step)};
  const auto only_if = [&](std::string_view condition) {
    enclose(out, at, fmt::format("if ({})", condition));
  };
  switch (step.kind) {
    case StepKind::Evaluate:
      return evaluate(out, at);
    case StepKind::Filter:
      return only_if(arguments(at)[0]);
    case StepKind::Require:
      out.line(
          "if (!{}) {}", arguments(at)[0],
          failure(at, fmt::format("hf::fail({}, \"assertion failed\");", s_.site(step.origin))));
      return enclose(out, at, "else");
    case StepKind::Each:
      return each(out, at);
    case StepKind::Atoms: {
      const std::string atom = fresh('v');
      out.open("hf::for_each_atom({}, [&]({})", arguments(at)[0],
               parameter(at.signature.takes[0], atom));
      send(out, step.paths[0], atom);
      out.close(");");
      break;
    }
    case StepKind::BranchOnNumber:
      branch_on_number(out, at);
      break;
    case StepKind::BranchOnVariant:
      branch_on_variant(out, at);
      break;
    case StepKind::Send:
      send(out, step.paths[0], step.in);
      break;
    case StepKind::Count:
      out.line("++items_[{}];", step.origin.index);
      break;
    case StepKind::Weigh:
    case StepKind::Negate:
    case StepKind::Admit:
      weigh(out, at);
      break;
    case StepKind::Repeat:
      return enclose(out, at,
                     fmt::format("for (hf::i64 {0} = {1}; {0} > 0; --{0})", fresh('n'),
                                 std::exchange(weight_, "")));
    case StepKind::Unweigh:
      give(at, {std::exchange(weight_, "")});
      break;
    case StepKind::Read:
      return read(out, at);
    case StepKind::Emit:
      out.line("{}.write({});", s_.member(step.endpoints[0]), arguments(at)[0]);
      break;
    case StepKind::Exchange:
      exchange(out, at);
      break;
    case StepKind::IfFirstTick:
      return only_if("host.tick() == 0");
    case StepKind::IfEnded:
      if (path_.on_all_workers) break;  // Only the leader can tell, and it has.
      return only_if(s_.ended(step.endpoints, step.stores));
    case StepKind::Once:
      return only_if(fmt::format("!std::exchange({}, true)", member(at)));
    case StepKind::Insert:
      return insert(out, at);
    case StepKind::Append:
      append(out, at);
      break;
    case StepKind::Probe:  // That of a join is written with its queue.
      return give_value(out, at,
                        fmt::format("{}.find({})", member(at), fmt::join(arguments(at), ", ")));
    case StepKind::Intersect:
      return intersect(out, at);
    case StepKind::Accumulate:
      return accumulate(out, at);
    case StepKind::Advance:
      return advance(out, at);
    case StepKind::Flush:
      return flush(out, at);
    case StepKind::Scan:
      return scan(out, at);
    case StepKind::Derive:
      return out.lines(stores_.rules().derive(step));
    case StepKind::Zip: {
      const std::string i = fresh('n'), left = member(at), right = s_.member(step.stores[1]);
      give(at, {left + "[" + i + "]", right + "[" + i + "]"});
      return enclose(
          out, at,
          fmt::format("for (size_t {0} = 0; {0} < {1}.size() && {0} < {2}.size(); ++{0})", i, left,
                      right));
    }
  }
  write_rest(out, at);
}

PathEmitter::Values PathEmitter::arguments(const Current& at) const {
  return bindings_.each(at.signature.takes, at.step.in);
}

void PathEmitter::give(const Current& at, const Values& values) {
  Bindings::Columns columns = at.step.out;
  for (size_t i = 0; i < values.size(); ++i)
    bindings_.bind(at.signature.gives[i], values[i], columns);
}

void PathEmitter::give_value(Writer& out, const Current& at, std::string_view value) {
  if (at.step.out.empty()) {
    out.line("(void){};", value);
  } else {
    const std::string name = fresh('v');
    out.line("const auto {} = {};", name, value);
    give(at, {name});
  }
  write_rest(out, at);
}

std::string PathEmitter::parameter(TypeId type, const std::string& name) const {
  return fmt::format("const {}& {}", s_.type(type), name);
}

std::string PathEmitter::weight_parameter(plan::Weight weight) {
  weight_ = weight.counted ? fresh('w') : "";
  return weight.counted ? fmt::format(", {} {}", s_.weight(weight), weight_) : "";
}

std::string PathEmitter::parameters(const Current& at) {
  Values names, declared;
  for (const TypeId type : at.signature.gives) {
    declared.push_back(parameter(type, names.emplace_back(fresh('v'))));
  }
  give(at, names);
  return fmt::format("{}{}", fmt::join(declared, ", "), weight_parameter(at.step.weight));
}

std::string PathEmitter::row_parameters() {
  const std::string row = fresh('v');
  bindings_.bind_all(path_.row, row, row_);
  return parameter(path_.row, row) + weight_parameter(path_.weight);
}

void PathEmitter::enclose(Writer& out, const Current& at, std::string_view head,
                          std::string_view tail) {
  out.open("{}", head);
  write_rest(out, at);
  out.close(tail);
}

void PathEmitter::call_with_rest(Writer& out, const Current& at, std::string_view call) {
  enclose(out, at, fmt::format("{}[&]({})", call, parameters(at)), ");");
}

void PathEmitter::evaluate(Writer& out, const Current& at) {
  const std::string call =
      fmt::format("{}({})", s_.function(at.step.function), fmt::join(arguments(at), ", "));
  if (!at.step.weight.time) return give_value(out, at, blaming(at, call));
  const std::string result = fresh('v');
  give(at, {"(*" + result + ")"});
  enclose(
      out, at,
      fmt::format("if (const auto {0} = {1}.attempt({2}, [&] {{ return {3}; }}); {0}.has_value())",
                  result, member(at), weight_, call));
}

std::string PathEmitter::blaming(const Current& at, const std::string& call) const {
  const Program& program = s_.program;
  if (at.signature.takes.size() != 1 || !can_fail(program, at.step.function)) return call;
  if (follows_from_input_row(s_.flow, path_, at.position))
    return fmt::format("HF_BLAMING((), {})", call);
  const plan::ShownItem shown = shown_item(program, path_, at.position, at.signature.takes[0]);
  const std::vector<TypeId> types = column_types(program.types, at.signature.takes[0]);
  std::string arguments = cpp_literal(shown.pattern);
  for (const uint32_t column : shown.columns)
    arguments += fmt::format(", hf::copy_of<{}>({})", s_.type(types[column]),
                             bindings_.value(types[column], {&at.step.in[column], 1}));
  return fmt::format("HF_BLAMING(({}), {})", arguments, call);
}

std::string PathEmitter::failure(const Current& at, std::string_view statement) const {
  if (!at.step.weight.time) return std::string(statement);
  return fmt::format("{}.attempt({}, [&]() -> hf::Unit {{ {} }});", member(at), weight_, statement);
}

void PathEmitter::each(Writer& out, const Current& at) {
  const std::string element = fresh('v');
  give(at,
       at.signature.gives.size() == 1 ? Values{element} : Values{element + "._0", element + "._1"});
  enclose(out, at, fmt::format("for (const auto& {} : {})", element, arguments(at)[0]));
}

void PathEmitter::branch_on_number(Writer& out, const Current& at) {
  const std::string number = arguments(at)[0];
  out.open("switch ({})", number);
  for (size_t i = 0; i < at.step.paths.size(); ++i) {
    out.open("case {}:", i);
    send(out, at.step.paths[i], plan::Variables(at.step.in.begin() + 1, at.step.in.end()));
    out.close(" break;");
  }
  out.line("default: {}", failure(at, fmt::format("hf::fail_partition({}, {});",
                                                  s_.site(at.step.origin), number)));
  out.close();
}

void PathEmitter::branch_on_variant(Writer& out, const Current& at) {
  const std::string subject = arguments(at)[0];
  out.open("switch ({}.tag)", subject);
  for (size_t i = 0; i < at.step.paths.size(); ++i) {
    out.open("case {}:", i);
    send(out, at.step.paths[i], subject + "." + s_.values.field(at.signature.takes[0], i));
    out.close(" break;");
  }
  out.close();
}

void PathEmitter::weigh(Writer& out, const Current& at) {
  const plan::Weight before = weight_before(path_, at.position), after = at.step.weight;
  std::string value;
  if (at.step.kind == StepKind::Admit) {
    value = fmt::format("{{{}.admit({}, {}, {}), {}}}", member(at), at.step.side, arguments(at)[0],
                        s_.site(at.step.origin), weight_);
  } else if (at.step.kind == StepKind::Negate) {
    value = before.time     ? fmt::format("{{{0}.time, -{0}.diff}}", weight_)
            : before.ranked ? fmt::format("{{-{0}.diff, {0}.rank}}", weight_)
                            : "-" + weight_;
  } else if (!before.counted) {
    value = at.step.in.empty() ? "1" : arguments(at)[0];
  } else if (before.time) {
    value = fmt::format("hf::{}({})", after.ranked ? "enter" : "leave", weight_);
  } else {
    value = after.ranked ? "{" + weight_ + ", 0}" : weight_ + ".diff";
  }
  weight_ = fresh('w');
  out.line("const {} {} = {};", s_.weight(after), weight_, value);
}

void PathEmitter::read(Writer& out, const Current& at) {
  const std::string source = s_.member(at.step.endpoints[0]);
  if (s_.flow.endpoints[at.step.endpoints[0]].kind != plan::EndpointKind::Timer) {
    return call_with_rest(out, at, source + ".read(");
  }
  const std::string time = fresh('v');
  give(at, {"hf::Timestamp{*" + time + "}"});
  enclose(out, at, fmt::format("while (const auto {} = {}.take())", time, source));
}

void PathEmitter::exchange(Writer& out, const Current& at) {
  if (!at.step.stores.empty() && store(at).time) {
    out.open("if ({}.is_used())", member(at));
    at.step.side == 1 ? out.line("{}.advance({});", member(at), arguments(at)[0])
                      : out.line("{}.send({}, {});", member(at),
                                 bindings_.key_of(store(at), at.step.in), arguments(at)[0]);
    out.reopen("else");
    send(out, at.step.paths[0], at.step.in);
    return out.close();
  }
  if (!at.step.stores.empty()) {
    const std::string transit = member(at), key = bindings_.key_of(store(at), at.step.in);
    const std::string row =
        arguments(at)[0] +
        (weight_.empty() ? "" : fmt::format(", {}{{{}}}", s_.weight(at.step.weight), weight_));
    std::string stays = fmt::format("{}.keeps<{}, {}>({}, {})", transit,
                                    s_.type(store(at).key_type), s_.type(store(at).row), key, row);
    if (store(at).copied) stays = fmt::format("({}.send_to_all(0, {}), false)", transit, row);
    if (store(at).evens_out) {
      const PathId to = at.step.paths[0];
      stays = fmt::format(
          "({}.stays({}{}) ? {}.keeps_anyway() : {})", s_.helper("hot", at.step.stores[0]), key,
          looked_up_by(s_.flow, s_.flow.paths[to]) ? ", " + s_.open_flag(to) : "", transit, stays);
    }
    if (const plan::Path& to = s_.flow.paths[at.step.paths[0]]; scattered_by(s_.flow, to)) {
      const plan::Store& side = s_.flow.stores[to.queue];
      stays = fmt::format("{}.keeps<{}, {}>({}, {}, {}, {})",
                          s_.helper("scattering", scattered_by(s_.flow, to)),
                          side_of(s_.flow, to.queue), s_.type(side.row), transit, key,
                          bindings_.value_of(side, at.step.in), row);
    }
    if (store(at).for_strays) stays = fmt::format("!{}.has_strays() || {}", transit, stays);
    out.open("if (!{}.is_used() || {})", transit, stays);
    send(out, at.step.paths[0], at.step.in);
    return out.close();
  }
  const plan::Endpoint& outlet = s_.flow.endpoints[at.step.endpoints[0]];
  out.line("{}.{}{}{});", s_.member(at.step.endpoints[0]),
           outlet.key_type
               ? "write_by(" + bindings_.value(outlet.key_type, pick(at.step.in, outlet.key)) + ", "
               : "write(",
           arguments(at)[0], with_weight());
}

void PathEmitter::send(Writer& out, PathId to, const std::string& row) {
  const TypeId type = s_.flow.paths[to].row;
  plan::Variables columns(column_count(s_.program.types, type));
  for (plan::Variable& column : columns) column = plan::Variable(spare_variable_++);
  bindings_.bind_all(type, row, columns);
  send(out, to, columns);
}

void PathEmitter::send(Writer& out, PathId to, const plan::Variables& row) {
  const plan::Path& target = s_.flow.paths[to];
  const std::string call =
      s_.method(to) + "(" + bindings_.value(target.row, row) + with_weight() + ");";
  if (!target.queue) return out.lines(call);
  const plan::Store& queue = s_.flow.stores[target.queue];
  const std::string pushed = push(target.queue, row);
  if (queue.kind == StoreKind::Waiting) {
    return out.line("if ({}) {}\nelse {};", s_.open_flag(to), call, pushed);
  }
  if (notes_keys(s_.flow, target.queue)) {
    out.line("{}.note({});", s_.member(target.queue), bindings_.key_of(queue, row));
  }
  if (target.pace == plan::Pace::Rounds) return out.line("{};", pushed);
  out.line("if ({}{}) {}();", pushed,
           target.pace == plan::Pace::Opened ? " && " + s_.open_flag(to) : "", s_.method(to));
}

}  // namespace hfc::codegen
