// Types the graph from the table of operators. Inference does not depend on the order, but messages
// do, so nodes are taken from the sources on: a closure is checked knowing what reaches it.
#include <algorithm>
#include <cctype>

#include "compiler/sema/exprs/changes.h"
#include "compiler/sema/graph/draft.h"
#include "compiler/sema/types/lattices.h"

namespace hfc::sema {
namespace {

constexpr size_t kMaxTimeCoordinates = 4;

// Reverse postorder from the sources, so that a cycle starts where it is entered.
std::vector<NodeId> flow_order(const Program& program,
                               const Store<std::vector<NodeId>, Node>& readers) {
  std::vector<NodeId> order;
  Store<bool, Node> seen(program.nodes.size());
  const auto visit = [&](NodeId root) {
    seen[root] = true;
    for (std::vector<std::pair<NodeId, size_t>> stack = {{root, readers[root].size()}};
         !stack.empty();) {
      auto& [id, left] = stack.back();
      if (left == 0) {
        order.push_back(id);
        stack.pop_back();
      } else if (const NodeId next = readers[id][--left]; !seen[next]) {
        seen[next] = true;
        stack.emplace_back(next, readers[next].size());
      }
    }
  };
  for (const bool sources_only : {true, false}) {
    for (size_t i = program.nodes.size(); i-- > 0;) {
      const NodeId id(i);
      if (!seen[id] && (!sources_only || program.nodes[id].inputs.empty())) visit(id);
    }
  }
  std::ranges::reverse(order);
  return order;
}

class GraphTyper {
 public:
  explicit GraphTyper(Context& context)
      : context_(context),
        solver_(context.solver),
        names_(context.names),
        functions_(context.checker.functions()),
        reporter_(context.reporter),
        nodes_(context.program.nodes),
        drafts_(context.draft.nodes) {}

  void run() {
    Store<bool, Node> typed(nodes_.size());
    // For each node, the inputs that it feeds and that were typed before it.
    Store<std::vector<Edge>, Node> waiting(nodes_.size());
    for (const NodeId id : flow_order(context_.program, find_readers(context_.program))) {
      const auto site = reporter_.within(drafts_[id].site);
      Letters letters;
      type_ports(id, letters);
      for (uint32_t port = 0; port < nodes_[id].inputs.size(); ++port) {
        const Edge from = nodes_[id].inputs[port].from;
        if (from && typed[from.node]) connect({id, port});
        if (from && !typed[from.node]) waiting[from.node].push_back({id, port});
      }
      solver_.settle();
      if (drafts_[id].sugar != nullptr) drafts_[id].sugar->check();
      type_arguments(id, letters);
      require_kinds(id, letters);
      solver_.settle();
      typed[id] = true;
      for (const Edge port : waiting[id]) connect(port);
    }
  }

 private:
  Ty table_type(std::string_view text, Letters& letters, SourceRange at) {
    if (!text.starts_with('[')) return solver_.from_table(text, letters);
    Ty collection = solver_.unknown();
    solver_.unify(solver_.from_table(text.substr(1, text.size() - 2), letters),
                  context_.exprs.element(collection, at), at);
    return collection;
  }

  void type_ports(NodeId id, Letters& letters) {
    const Node& node = nodes_[id];
    DraftNode& draft = drafts_[id];
    const OpInfo& entry = info(node.op);
    if (draft.declared != nullptr) letters['T'] = draft.declared;
    for (size_t i = 0; i < draft.inputs.size(); ++i) {
      draft.inputs[i].type = draft.sugar != nullptr
                                 ? draft.sugar->feeds[i].stream.item
                                 : table_type(entry.input(i).type, letters, node.range);
    }
    for (size_t i = 0; i < draft.outputs.size(); ++i) {
      const std::string_view text = entry.outputs[entry.has(kManyOutputs) ? 0 : i].type;
      draft.outputs[i].type =
          node.op == Op::Demux ? solver_.unknown() : table_type(text, letters, node.range);
    }
    const Edge from = node.op == Op::Changes ? node.inputs[0].from : Edge();
    if (from && drafts_[from.node].time != nullptr) {
      letters['C'] = drafts_[from.node].time;
      draft.outputs[0].type = solver_.from_table("(T, C, i64)", letters);
    } else if (from && context_.is_trial && draft.site != nullptr) {
      draft.outputs[0].type = solver_.unknown();  // The flow may be meant for a timeline.
    }
    if (draft.stage != nullptr) type_generics(node, draft, letters);
  }

  // Type arguments stand for the operator's letters in the order that its ports have them.
  void type_generics(const Node& node, const DraftNode& draft, Letters& letters) {
    const std::vector<ast::Type>& written = draft.stage->path.types;
    if (written.empty()) return;
    const OpInfo& entry = info(node.op);
    std::string order;
    for (const auto* ports : {&entry.inputs, &entry.outputs}) {
      for (const PortInfo& port : *ports) {
        for (size_t i = 0; i < port.type.size(); ++i) {
          const char c = port.type[i];
          const bool alone = i + 1 == port.type.size() || std::isalnum(port.type[i + 1]) == 0;
          if (alone && letters.contains(c) && order.find(c) == std::string::npos) order += c;
        }
      }
    }
    // As in Hydroflow, these name the accumulator.
    if (node.op == Op::FoldKeyed && written.size() == 2) order = "KA";
    if (written.size() > order.size()) {
      reporter_.report(
          diag::kArgumentCount, written[order.size()].range,
          fmt::format("{} takes at most {}", draft.label, count_of(order.size(), "type argument")));
      return;
    }
    for (size_t i = 0; i < written.size(); ++i) {
      solver_.expect(letters[order[i]], names_.type(written[i], draft.scope), written[i].range);
    }
  }

  void connect(Edge port) {
    const Node& node = nodes_[port.node];
    DraftNode& draft = drafts_[port.node];
    DraftPort& input = draft.inputs[port.port];
    const Edge from = node.inputs[port.port].from;
    Ty carried = drafts_[from.node].outputs[from.port].type;
    if (Conversions::reshapes(carried, input.type)) {
      ExprBuilder& exprs = context_.exprs;
      Variable* row = exprs.variable("row", carried, input.range);
      TypedExpr* converted =
          Conversions(exprs).fit(exprs.local(row, input.range), input.type, Dialect::Plain);
      input.conversion = &exprs.routine({input.range, {exprs.binder(row)}, input.type, converted});
      return;
    }
    if (solver_.unify(input.type, carried, input.range)) return;
    const auto site = reporter_.within(draft.site);
    if (draft.stage != nullptr && !draft.stage->subject.empty())
      return report_in_rule(node, draft, port.port, carried);
    const std::string_view shape = info(node.op).input(port.port).type;
    const bool paired = Solver::is(carried, TypeKind::Tuple) && Solver::member_count(carried) == 2;
    std::string fix = Solver::conversion_advice(input.type, carried);
    if (solver_.met_itself()) {
      fix = "the items change type on their way round this cycle";
    } else if (shape.starts_with("(K,") && !paired) {
      fix = "key the items first: `map(|x| (key, value))`";
    } else if (fix.empty() && shape.size() > 1) {
      fix = fmt::format(
          "this port takes {}{}", shape,
          node.inputs.size() > 1 ? ", and equal letters are equal types on all ports" : "");
    }
    reporter_
        .report(diag::kTypeMismatch, input.range,
                fmt::format("{} takes `{}`, but this stream carries `{}`",
                            port_label(node, draft, port.port), Solver::spell(input.type),
                            Solver::spell(carried)))
        .help(fix);
  }

  void report_in_rule(const Node& node, const DraftNode& draft, size_t port, Ty carried) {
    const auto spell = [&](Ty type) {
      const bool is_pair = takes_pairs(node.op, port) && Solver::is(type, TypeKind::Tuple);
      return Solver::spell(is_pair ? solver_.member(type, 0) : type);
    };
    reporter_.report(diag::kTypeMismatch, draft.inputs[port].range,
                     fmt::format("{} cannot be both `{}` and `{}`", draft.stage->subject,
                                 spell(draft.inputs[port].type), spell(carried)));
  }

  void type_arguments(NodeId id, Letters& letters) {
    DraftNode& draft = drafts_[id];
    const Op op = nodes_[id].op;
    const std::vector<ArgumentInfo>& wanted = info(op).arguments;
    for (size_t i = 0; i < wanted.size() && wanted[i].kind != ArgumentKind::Stream; ++i) {
      const Argument argument = names_.unchecked(draft.stage->args[i], draft.scope);
      const std::string_view text = wanted[i].type;
      if (wanted[i].kind == ArgumentKind::Constant) {
        Routine* value = draft.routines.emplace_back(functions_.constant(argument));
        solver_.expect(table_type(text, letters, value->range), value->result, value->range);
        continue;
      }
      if (op == Op::SortByKey && argument.callable && argument.text->params.size() == 2) {
        reporter_
            .report(diag::kArgumentCount, argument.range(),
                    "this operator sorts by a key, not by comparing two items")
            .help(
                "write `sort_by_key(|x| key)`, or for descending order `sort_by_key(|x| "
                "Reverse(key))`");
        continue;
      }
      const size_t end = text.rfind('|');
      std::vector<Ty> params;
      for (const char c : text.substr(0, end)) {
        if (std::isupper(c) != 0) params.push_back(solver_.from_table({&c, 1}, letters));
      }
      const bool aggregates = wanted[i].kind == ArgumentKind::Aggregation;
      Routine* closure = functions_.closure(
          argument, params,
          {.aggregates = aggregates ? Scope::Aggregates::Allowed : Scope::Aggregates::NotAllowed});
      (aggregates ? draft.aggregation : draft.routines.emplace_back()) = closure;
      Ty result = table_type(text.substr(end + 2), letters, closure->body->range);
      const bool scans = op == Op::Scan || op == Op::ScanKeyed;
      if (params.size() == 2 && !scans) {
        type_step(*closure, result);
        continue;
      }
      if (params.size() == 2) set_in_place(*closure);
      solver_.expect(result, closure->result, closure->body->range);
    }
  }

  // A fold's step gives the new accumulator, or () if it changes the accumulator in place.
  void type_step(Routine& step, Ty accumulator) {
    const SourceRange at = step.body->range;
    solver_.guess(Solver::Guess::Step, step.result, accumulator, at);
    Solver::prefer(step.result, accumulator);
    solver_.when_known(
        step.result, at, [&step, accumulator, at, &solver = solver_, &reporter = reporter_] {
          if (Solver::is_unit(step.result)) {
            set_in_place(step);
          } else if (!solver.unify(accumulator, step.result, at)) {
            const std::string advice = Solver::conversion_advice(accumulator, step.result);
            const bool numbers =
                is_number(Solver::kind(accumulator)) && is_number(Solver::kind(step.result));
            reporter
                .report(diag::kTypeMismatch, at,
                        fmt::format("this step gives `{}`, but the accumulator is `{}`",
                                    Solver::spell(step.result), Solver::spell(accumulator)))
                .help(numbers
                          ? advice
                          : "give the new accumulator, or change it in place inside `{ ...; }`");
          }
        });
  }

  // What the table's letters cannot say.
  void require_kinds(NodeId id, Letters& letters) {
    const Node& node = nodes_[id];
    DraftNode& draft = drafts_[id];
    if (letters.contains('L')) require_lattice(solver_, reporter_, letters['L'], node.range);
    if (node.op == Op::Demux) type_demux(node, draft);
    if (node.op == Op::Timeline && draft.time != nullptr &&
        !solver_.unify(draft.time, letters['C'], node.range)) {
      reporter_
          .report(
              diag::kTypeMismatch, node.range,
              fmt::format("this timeline's times are `{}`, but it meets one whose times are `{}`",
                          Solver::spell(letters['C']), Solver::spell(draft.time)))
          .help("give them the same coordinates, with 0 for one that does not apply");
    }
    if (node.op == Op::Timeline || node.op == Op::AsOf || node.op == Op::PersistUntil) {
      require_time(letters['C'], node.op != Op::PersistUntil, node.range);
    }
  }

  void require_time(Ty time, bool may_be_tuple, SourceRange at) {
    solver_.finally([time, may_be_tuple, at, &reporter = reporter_] {
      const auto is_coordinate = [](Ty type) {
        return Solver::known(type) &&
               (is_integer(Solver::kind(type)) || Solver::is(type, TypeKind::Timestamp));
      };
      const std::vector<Ty>& parts = Solver::resolve(time)->args;
      if (may_be_tuple && Solver::is(time, TypeKind::Tuple)
              ? !parts.empty() && parts.size() <= kMaxTimeCoordinates &&
                    std::ranges::all_of(parts, is_coordinate)
              : is_coordinate(time)) {
        return;
      }
      reporter
          .report(diag::kNotATime, at,
                  fmt::format("`{}` is not a type of time", Solver::spell(time)))
          .help(may_be_tuple
                    ? "a time is an integer, a Timestamp, or a tuple of up to four of those"
                    : "a time is an integer or a Timestamp");
    });
  }

  void type_demux(const Node& node, const DraftNode& draft) {
    Ty choice = draft.inputs[0].type;
    solver_.when_known(
        choice, node.range, [&node, &draft, choice, &solver = solver_, &reporter = reporter_] {
          if (!Solver::is(choice, TypeKind::Enum)) {
            reporter
                .report(diag::kTypeMismatch, node.range,
                        fmt::format("`demux` takes an enum, but this stream carries `{}`",
                                    Solver::spell(choice)))
                .help("`partition` splits a stream by any rule");
            return;
          }
          const Nominal& nominal = *Solver::resolve(choice)->nominal;
          for (const DraftPort& output : draft.outputs) {
            const ast::Name& name = output.variant;
            const auto at = nominal.index.find(name.text);
            if (at != nominal.index.end()) {
              reporter.refer(name.range, nominal.label_ranges[at->second]);
              solver.expect(output.type, solver.member(choice, at->second), name.range);
              continue;
            }
            reporter
                .report(diag::kUnknownPort, name.range,
                        fmt::format("`{}` has no variant `{}`", nominal.name, name.text))
                .help(suggest(name.text, nominal.labels,
                              "the ports are " + list_of(nominal.labels, "[", "]")));
          }
        });
  }

  Context& context_;
  Solver& solver_;
  Names& names_;
  Functions& functions_;
  Reporter& reporter_;
  const Store<Node>& nodes_;
  Store<DraftNode, Node>& drafts_;
};

}  // namespace

void type_graph(Context& context) { GraphTyper(context).run(); }

}  // namespace hfc::sema
