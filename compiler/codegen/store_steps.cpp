// The steps of a path that work on a store, as calls of the structure behind it.
#include <fmt/format.h>

#include "compiler/codegen/path_emitter.h"

namespace hfc::codegen {

using plan::Report;
using plan::Store;

// An expression that makes a row wait in a store. Most give whether a block is ready.
std::string PathEmitter::push(StoreId queue, const plan::Variables& row) const {
  const Store& into = s_.flow.stores[queue];
  std::string call = "push";
  std::string fields = into.key_type ? bindings_.key_of(into, row) : bindings_.value(into.row, row);
  if (into.key_type && into.kind != StoreKind::Keys) fields += ", " + bindings_.value_of(into, row);
  if (into.kind == StoreKind::Sums) fields += ", {}";
  if (into.kind == StoreKind::Unmatched || into.kind == StoreKind::Keys) {
    call = into.kind == StoreKind::Keys ? "push_key" : "push_row";
  } else if (is_side(into)) {
    call = fmt::format("push<{}>", side_of(s_.flow, queue));
  }
  return fmt::format("{}.{}({}{})", s_.member(queue), call, fields, with_weight());
}

void PathEmitter::drain_queue(Writer& out) {
  const Store& queue = s_.flow.stores[path_.queue];
  if (is_side_of_join(queue)) return join(out);
  if (queue.kind != StoreKind::Queue) return write(out, 0);
  code_.takes_round = static_cast<bool>(queue.weight.time);
  out.open("{}.run({}[&]({})", s_.member(path_.queue), code_.takes_round ? "round, " : "",
           row_parameters());
  write(out, 0);
  out.close(");");
}

// One call both inserts a block of rows and looks up the other side, since they share their keys.
void PathEmitter::join(Writer& out) {
  const Store& own = s_.flow.stores[path_.queue];
  const uint32_t side = side_of(s_.flow, path_.queue);
  const size_t probe =
      std::ranges::find(path_.steps, StepKind::Probe, &plan::Step::kind) - path_.steps.begin();
  std::string pairs = "[](const auto&...) {}";
  if (probe < path_.steps.size()) {
    const plan::Step& step = path_.steps[probe];
    const Current at = {probe, step, signature(plan_, s_.flow, path_, probe, step)};
    bindings_.bind_row(own, "key", "own", row_);
    give(at, {"found"});
    std::string values[] = {parameter(own.value_type, "own"),
                            parameter(at.signature.gives[0], "found")};
    const std::string weight = weight_parameter(step.weight);
    Writer body;
    enclose(body, at,
            fmt::format("return [this]({}, {}, {}{})", parameter(own.key_type, "key"), values[side],
                        values[1 - side], weight.empty() ? ", hf::One" : weight),
            ";");
    pairs = s_.define_helper("pairs", path_.queue, body.text());
  }
  const std::string call = fmt::format("{}.{{}}<{}>(", s_.member(path_.queue), side);
  const auto named = [&](std::string_view member) {
    return fmt::format(fmt::runtime(call), member);
  };
  if (path_.phased) {
    out.line("{}{});", named("hold"), pairs);
    Writer& release = code_.methods;
    release.open("[[gnu::noinline]] void {}(hf::Phase phase)", s_.method(id_));
    release.line("{}();", s_.method(id_));
    release.line("const hf::Profile::Scope timed(profile_, {});", path_.origin.index);
    release.line("{}phase, {});", named("release"), pairs);
    return release.close();
  }
  if (own.kind != StoreKind::Facts) return out.line("{}{});", named("run"), pairs);

  // The steps before the probe get what a unique() would give.
  if (own.weight.ranked) code_.restore = named("restore") + ");";
  bindings_.bind_row(own, "key", "hf::Unit{}", row_);
  out.open("{}{}, [&]({}{})", named("run"), pairs, parameter(own.key_type, "key"),
           weight_parameter(own.weight));
  for (size_t position = 1; position < probe; ++position) {
    const plan::Step& step = path_.steps[position];
    step.kind == StepKind::Send ? send(out, step.paths[0], step.in)
                                : out.line("++items_[{}];", step.origin.index);
  }
  out.close(");");
}

void PathEmitter::insert(Writer& out, const Current& at) {
  const Store& into = store(at);
  const std::string self = member(at);
  if (at.signature.ends) return out.line("{}.absorb();", self);
  if (into.kind == StoreKind::Align) {
    const Values taken = arguments(at);
    return call_with_rest(
        out, at, fmt::format("{}.push({}, {}, {}, ", self, at.step.side, taken[1], taken[0]));
  }
  if (into.kind == StoreKind::Keys) return call_with_rest(out, at, self + ".admit(");
  if (into.kind == StoreKind::Unmatched) {
    return call_with_rest(
        out, at, self + (into.lifetime == plan::Lifetime::Passing ? ".filter(" : ".sift("));
  }
  if (into.kind == StoreKind::Versions) {
    Writer body;
    enclose(body, at, fmt::format("return [this]({})", parameters(at)), ";");
    const std::string versions = s_.define_helper("versions", at.step.stores[0], body.text());
    code_.restore = fmt::format("{}.restore({});", self, versions);
    return out.line("{}.run({});", self, versions);
  }
  if (into.weight != plan::kDifference) {
    if (into.weight.ranked) code_.restore = self + ".restore();";
    return enclose(out, at, fmt::format("{}.run([&]({})", self, row_parameters()), ");");
  }
  bindings_.bind_all(into.row, "row", row_);
  weight_ = fresh('w');
  out.open("{}.absorb([&]({}, hf::i64 before, hf::i64 after)", self, parameter(into.row, "row"));
  out.line("if ((before > 0) == (after > 0)) return;");
  out.line("const hf::i64 {} = after > 0 ? 1 : -1;", weight_);
  write_rest(out, at);
  out.close(");");
}

void PathEmitter::append(Writer& out, const Current& at) {
  const Store& into = store(at);
  if (into.kind == StoreKind::Tuples) {
    const Values columns = bindings_.each(column_types(s_.program.types, into.row), at.step.in);
    return out.lines(stores_.rules().append(at.step.stores[0], columns, weight_));
  }
  const Values taken = arguments(at);
  if (into.kind == StoreKind::Matched && at.step.side == 1) {
    return out.line("{}.push_right({});", member(at), fmt::join(taken, ", "));
  }
  if (into.kind == StoreKind::Matched) {
    return out.line("{}.push_left({}, {}, {}, {});", member(at), bindings_.key_of(into, at.step.in),
                    taken[1], bindings_.value_of(into, at.step.in), weight_);
  }
  if (into.kind == StoreKind::ByTime) {
    return out.line("{}.push({}, {}, {});", member(at), bindings_.key_of(into, at.step.in),
                    taken[1], bindings_.value_of(into, at.step.in));
  }
  if (into.kind != StoreKind::History) return out.line("{};", push(at.step.stores[0], at.step.in));
  if (at.step.side == 1) return out.line("{}.ask({});", member(at), taken[0]);
  out.line("{}.update({}, {});", member(at), fmt::join(taken, ", "), weight_);
}

void PathEmitter::intersect(Writer& out, const Current& at) {
  const StoreId own = at.step.stores[0];
  if (path_.phased) return out.line("{}.release(phase);", member(at));
  if (!at.signature.ends) write_rules(at);
  out.line("{}.{}({}());", member(at),
           path_.queue ? fmt::format("probe<{}>", side_of(s_.flow, own)) : "apply",
           s_.helper("rules", first_side(s_.flow, own)));
}

void PathEmitter::write_rules(const Current& at) {
  const Types& types = s_.program.types;
  const std::vector<StoreId> sides = sides_of(s_.flow, at.step.stores[0]);
  const Store& first = s_.flow.stores[sides[0]];
  const std::vector<TypeId>& variables = types[first.result].parts;
  Writer body;
  body.open("const auto variables = hf::Tuple");
  for (const StoreId side : sides) {
    const Store& relation = s_.flow.stores[side];
    std::vector<TypeId> values = {relation.row};
    body.open("[this]({})", parameter(relation.row, "row"));
    for (const FunctionId computed : relation.functions) {
      values.push_back(s_.program.functions[computed].result);
      body.line("const auto computed = {}(row);", s_.function(computed));
    }
    const plan::Variables all = plan::first_variables(plan::column_types(types, values).size());
    Bindings bindings(s_);
    Bindings::Columns columns = all;
    for (size_t i = 0; i < values.size(); ++i)
      bindings.bind(values[i], i == 0 ? "row" : "computed", columns);
    const plan::Variables key = pick(all, relation.key);
    columns = key;
    Values fields(variables.size(), "hf::Unit{}"), field_types(variables.size(), "hf::Unit");
    for (const uint32_t v : relation.variables) {
      fields[v] = bindings.take(variables[v], columns);
      field_types[v] = s_.type(variables[v]);
    }
    body.line("return hf::Tuple<{}>{{{}}};", fmt::join(field_types, ", "), fmt::join(fields, ", "));
    body.close(",");
  }
  body.close(";");

  const plan::Variables all = plan::first_variables(column_count(types, first.result));
  Bindings bound(s_);
  Bindings::Columns columns = all;
  for (size_t v = 0; v < variables.size(); ++v) {
    bound.bind(variables[v], fmt::format("{}.bound<{}>()", member(at), v), columns);
  }
  body.open("const auto passes = [this](hf::u32 test)");
  for (size_t i = 0; i < first.tests.size(); ++i) {
    const plan::Variables tested = pick(all, first.tests[i].columns);
    columns = tested;
    Values taken;
    for (const Pattern& param : s_.program.functions[first.tests[i].function].params) {
      taken.push_back(bound.take(param.type, columns));
    }
    body.line("if (test == {}) return {}({});", i, s_.function(first.tests[i].function),
              fmt::join(taken, ", "));
  }
  body.line("return true;");
  body.close(";");

  Values rows, declared;
  for (const TypeId row : at.signature.gives)
    declared.push_back(parameter(row, rows.emplace_back(fresh('v'))));
  give(at, rows);
  weight_ = fresh('w');
  enclose(body, at,
          fmt::format("const auto emit = [this]({} {}, {})", s_.weight(at.step.weight), weight_,
                      fmt::join(declared, ", ")),
          ";");
  body.line("return hf::MatchRules{{variables, passes, emit}};");
  s_.define_helper("rules", sides[0], body.text());
}

void PathEmitter::accumulate(Writer& out, const Current& at) {
  const Store& into = store(at);
  if (into.kind == StoreKind::Groups) return accumulate_in_groups(out, at);
  if (into.kind == StoreKind::Counter) return give_value(out, at, member(at) + "++");
  if (into.kind == StoreKind::Accumulator) {
    return give_value(out, at,
                      s_.blaming(into.functions[1],
                                 fmt::format("{}({}, {})", s_.function(into.functions[1]),
                                             member(at), arguments(at)[0]),
                                 arguments(at)[0]));
  }
  const std::string value = fresh('v');
  out.line("const auto& {} = {};", value, bindings_.value_of(into, at.step.in));
  const std::string key = bindings_.key_of(into, at.step.in);
  const Accumulators& accumulators = stores_.accumulators(at.step.stores[0]);
  if (into.kind == StoreKind::Rolling) {
    const std::string add = fresh('f');
    out.open("const auto {} = [&](auto& state, const auto& measured, hf::i64 weight)", add);
    out.lines(accumulators.add_measured("measured"));
    out.close(";");
    out.open("");
    out.line("const auto& state = {}.push({}, {}, {});", member(at), key,
             accumulators.measure(value), add);
    give_value(out, at, accumulators.result());
    return out.close();
  }
  const Values taken = arguments(at);
  const std::string on_time = fresh('v');
  out.open("const bool {} = {}.push({}, {}, [&](auto& state)", on_time, member(at), key, taken[1]);
  if (taken.size() > 2) out.line("const hf::u64 arrival = {};", taken[2]);
  out.lines(accumulators.add_row(value));
  out.close(");");
  out.open("if (!{})", on_time);
  send(out, at.step.paths[0], pick(at.step.in, all_columns(s_.program.types, into.row)));
  out.close();
  write_rest(out, at);
}

void PathEmitter::accumulate_in_groups(Writer& out, const Current& at) {
  const StoreId id = at.step.stores[0];
  const Store& groups = store(at);
  const Reducer& reducer = stores_.reducer(id);
  if (groups.weight.time) return out.line("{}.absorb();", member(at));
  const bool scans = groups.reducer == plan::Reducer::Scan;
  out.open("{}.{}([&](auto& state, {}, bool first)", member(at), scans ? "scan" : "absorb",
           scans ? "const auto& key, const auto& value" : "const auto& value, auto weight");
  if (!reducer.start.empty() && !groups.seeded) out.line("if (first) {{ {} }}", reducer.start);
  if (scans) {
    const std::string key = fresh('v'), value = fresh('v');
    out.line("const {}& {} = key;\nconst {}& {} = value;", s_.type(groups.key_type), key,
             s_.type(groups.value_type), value);
    bindings_.bind_row(groups, key, value, row_);
    give_value(out, at, reducer.result);
    return out.close(");");
  }
  out.lines(reducer.add);
  if (groups.report == Report::Nothing) return out.close(");");

  Writer before;
  before.open("return [this]({}, const auto& state) -> hf::Option<{}>",
              parameter(groups.key_type, "key"), s_.type(groups.result));
  for (const PathId early : at.step.paths) {
    plan::Variables row(column_count(s_.program.types, s_.flow.paths[early].row));
    for (plan::Variable& column : row) column = plan::Variable(spare_variable_++);
    Bindings::Columns columns = row;
    bindings_.bind(groups.key_type, "key", columns);
    bindings_.bind(groups.result, "old", columns);
    weight_ = "hf::i64{-1}";
    before.line("const {}& old = {};", s_.type(groups.result), reducer.result);
    send(before, early, row);
  }
  before.lines(at.step.paths.empty() ? "return " + reducer.result_of + "(state);" : "return {};");
  before.close(";");
  out.close(", " + s_.define_helper("before", id, before.text()) + ");");
}

void PathEmitter::close_windows(Writer& out, const Current& at, std::string_view call) {
  const Accumulators& accumulators = stores_.accumulators(at.step.stores[0]);
  const Values names = {fresh('v'), fresh('v'), fresh('v')};
  out.open("{}.{}[&]({}, hf::Timestamp {}, const {}& state)", member(at), call,
           parameter(store(at).key_type, names[0]), names[1], accumulators.state_type());
  out.line("const auto {} = {};", names[2], accumulators.result());
  give(at, names);
  write_rest(out, at);
  out.close(");");
}

void PathEmitter::advance(Writer& out, const Current& at) {
  const Values taken = arguments(at);
  if (store(at).kind == StoreKind::Expiring) {
    out.line("{}.advance({});", member(at), taken[0]);
  } else if (store(at).kind == StoreKind::Region) {
    out.line("{}.advance({}, {}, {});", member(at), at.step.side, taken.empty() ? "{}" : taken[0],
             s_.site(at.step.origin));
  } else {
    return close_windows(out, at, "advance(" + taken[0] + ", ");
  }
  write_rest(out, at);
}

void PathEmitter::flush(Writer& out, const Current& at) {
  const Store& of = store(at);
  const std::string self = member(at);
  if (of.kind == StoreKind::Tuples) return flush_tuples(out, at);
  if (of.kind == StoreKind::Groups)
    return of.weight.time ? flush_timed_groups(out, at) : flush_groups(out, at);
  if (of.kind == StoreKind::Hopping || of.kind == StoreKind::Sessions)
    return close_windows(out, at, "flush(");
  if (of.kind == StoreKind::Align)
    return call_with_rest(out, at, fmt::format("{}.drain({}, ", self, at.step.side));
  if (of.kind == StoreKind::Deferred) return call_with_rest(out, at, self + ".release(");
  if (of.kind == StoreKind::Expiring || of.kind == StoreKind::Matched)
    return call_with_rest(out, at, self + ".run(");
  if (of.kind == StoreKind::Sums) {
    code_.takes_round = static_cast<bool>(of.weight.time);
    return call_with_rest(out, at, self + (code_.takes_round ? ".run(round, " : ".flush("));
  }
  if (!of.weight.time) return call_with_rest(out, at, self + ".release(phase, ");
  const Values names = {fresh('v'), fresh('v')};
  out.line("{}.raise_failures();", s_.member(of.region));
  out.open("{}.run({}, [&]({}, const auto& point{})", self, s_.member(of.region),
           parameter(of.row, names[0]), weight_parameter(at.step.weight));
  out.line("const {0} {1} = hf::from_point<{0}>(point);", s_.type(of.weight.time), names[1]);
  give(at, names);
  write_rest(out, at);
  out.close(");");
}

void PathEmitter::flush_tuples(Writer& out, const Current& at) {
  const StoreId id = at.step.stores[0];
  out.open("{}[&](const hf::u32* tuple, hf::i64 difference)", stores_.rules().flush(id));
  if (at.step.weight.counted) weight_ = "difference";
  if (at.step.weight.ranked) weight_ = s_.weight(at.step.weight) + "{difference, 0}";
  give_value(out, at, stores_.rules().row(id, "tuple"));
  out.close(");");
}

void PathEmitter::flush_groups(Writer& out, const Current& at) {
  enclose(out, at, fmt::format("const auto give = [&]({})", parameters(at)), ";");
  out.open("{}.flush({}, [&](const auto& key, const auto& before, const auto& after)", member(at),
           stores_.reducer(at.step.stores[0]).result_of);
  switch (store(at).report) {
    case Report::Changes:
      out.line("if (before.has_value()) give(key, *before, -1);");
      out.line("if (after.has_value()) give(key, *after, 1);");
      break;
    case Report::Delta:
      out.line("for (const auto& growth : hf::delta_since(before, *after)) give(key, growth);");
      break;
    case Report::Growth:
      out.line("give(key, before.has_value() ? *hf::delta(*after, *before) : *after);");
      break;
    case Report::Result:
    case Report::Nothing:
      out.line("give(key, *after);");
  }
  out.close(");");
}

void PathEmitter::flush_timed_groups(Writer& out, const Current& at) {
  const Store& groups = store(at);
  const Reducer& reducer = stores_.reducer(at.step.stores[0]);
  code_.takes_round = true;
  enclose(out, at, fmt::format("const auto give = [&]({})", parameters(at)), ";");
  out.open("const auto add = [&](auto& state, const auto& value, hf::i64 weight)");
  out.lines(reducer.add);
  out.close(";");
  out.open("const auto results = [&](const auto& state, auto, const auto& found)");
  out.line("const auto outcome = hf::outcome_of<{}>([&] {{ return {}(state); }});",
           s_.type(groups.result), reducer.result_of);
  out.line("if (outcome._0.has_value() || !outcome._1.view().empty()) found(outcome, 1);");
  out.close(";");
  out.open(
      "{}.run(round, hf::Logic{{add, results}}, [&](const auto& key, const auto& outcome, auto "
      "weight)",
      member(at));
  out.line("if (outcome._0.has_value()) give(key, *outcome._0, weight);");
  out.line("else {}.count_failure(outcome._1, weight);", s_.member(groups.region));
  out.close(");");
}

void PathEmitter::scan(Writer& out, const Current& at) {
  const Store& of = store(at);
  const std::string self = member(at), row = fresh('v');
  if (of.kind == StoreKind::Log) return call_with_rest(out, at, self + ".play(");
  if (of.kind == StoreKind::History) return call_with_rest(out, at, self + ".run(");
  if (of.kind == StoreKind::Counts || of.kind == StoreKind::Changes) {
    return call_with_rest(out, at, self + ".for_each_copy(");
  }
  if (of.kind == StoreKind::Groups) {
    const Reducer& reducer = stores_.reducer(at.step.stores[0]);
    const std::string result = fresh('v');
    out.open("{}.for_each([&]({}, const {}& state)", self, parameter(of.key_type, row),
             reducer.state_type);
    out.line("const {}& {} = {};", s_.type(of.result), result, reducer.result);
    give(at, {row, result});
    write_rest(out, at);
    return out.close(");");
  }
  if (of.kind == StoreKind::Sorter) {
    out.line("hf::stable_sort({0}.begin(), {0}.size(),", self);
    out.line(
        "                [](const auto& a, const auto& b) {{ return hf::less(a._0, b._0); }});");
  }
  give(at, of.kind == StoreKind::Sorter ? Values{row + "._0", row + "._1"} : Values{row});
  enclose(out, at, fmt::format("for (const auto& {} : {})", row, self));
}

}  // namespace hfc::codegen
