#include "compiler/plan_interp/paths.h"

#include "compiler/interp/lattice.h"
#include "compiler/plan/shown_item.h"
#include "hf/host/blame.h"

namespace hfc::plan_interp {

using plan::PathId;

// One run of a path, with its variables.
class Paths::Walk {
 public:
  Walk(Paths& paths, PathId id, std::optional<hf::Phase> phase = {})
      : paths_(paths),
        context_(paths.context_),
        types_(context_.program.types),
        path_(context_.flow.paths[id]),
        signatures_(paths.states_[id.index].signatures),
        phase_(phase),
        variables_(path_.variables.size()) {}

  void set_row(llvm::ArrayRef<Value> row) { llvm::copy(row, variables_.begin()); }
  // Runs the steps from that one on.
  void from(size_t position, int64_t weight);

 private:
  friend class StepTurn;

  const plan::Step& step(size_t position) const { return path_.steps[position]; }

  Row columns(size_t position) const {
    Row row;
    for (const plan::Variable variable : step(position).in)
      row.push_back(variables_[variable.index]);
    return row;
  }
  Items taken(size_t position) const {
    Items values;
    auto variable = step(position).in.begin();
    for (const TypeId type : signatures_[position].takes)
      values.push_back(assemble(types_, type, [&] { return variables_[(variable++)->index]; }));
    return values;
  }
  const Value& subject(size_t position) const { return variables_[step(position).in[0].index]; }

  // Where the plan has no difference, one stands for as many copies.
  void go_on(size_t position, llvm::ArrayRef<Value> given, int64_t weight) {
    auto variable = step(position).out.begin();
    for (size_t i = 0; i < given.size(); ++i) {
      for_each_column(types_, signatures_[position].gives[i], given[i],
                      [&](const Value& column) { variables_[(variable++)->index] = column; });
    }
    if (step(position).weight.counted) return from(position + 1, weight);
    for (; weight > 0; --weight) from(position + 1, 1);
  }

  void send(PathId to, const Value& row, int64_t weight) {
    paths_.send(to, columns_of(types_, context_.flow.paths[to].row, row), weight);
  }

  Value evaluate(size_t position) const {
    try {
      return context_.evaluator.call(step(position).function, taken(position));
    } catch (const hf::ProgramError& error) {
      if (signatures_[position].takes.size() != 1) throw;
      hf::fail_on_item(error, shown(position));
    }
  }

  std::string shown(size_t position) const {
    const TypeId type = signatures_[position].takes[0];
    if (follows_from_input_row(context_.flow, path_, position))
      return interp::to_json(types_, type, taken(position)[0]);
    const plan::ShownItem item = shown_item(context_.program, path_, position, type);
    const std::vector<TypeId> types = column_types(types_, type);
    const Row row = columns(position);
    std::string text;
    auto column = item.columns.begin();
    for (const char letter : item.pattern) {
      text += letter == '%' ? interp::to_json(types_, types[*column], row[*column])
                            : std::string(1, letter);
      column += letter == '%' ? 1 : 0;
    }
    return text;
  }

  void branch_on_number(size_t position, int64_t weight) {
    const int64_t port = subject(position).i64();
    if (port < 0 || port >= std::ssize(step(position).paths))
      hf::fail_partition(context_.site(step(position).origin), port);
    const Row row = columns(position);
    paths_.send(step(position).paths[port], llvm::makeArrayRef(row).drop_front(), weight);
  }

  void zip(size_t position) {
    const std::vector<StoreId>& buffers = step(position).stores;
    for (const auto [left, right] : llvm::zip(paths_.structures_[buffers[0]]->rows(),
                                              paths_.structures_[buffers[1]]->rows())) {
      go_on(position, {left, right}, 1);
    }
  }

  bool has_ended(const plan::Step& step) const {
    return llvm::all_of(step.endpoints, [&](auto id) { return paths_.endpoints_[id].ended(); }) &&
           llvm::none_of(step.stores, [&](StoreId id) { return paths_.structures_[id]->holds(); });
  }

  Paths& paths_;
  Context& context_;
  const Types& types_;
  const plan::Path& path_;
  const std::vector<plan::Signature>& signatures_;
  const std::optional<hf::Phase> phase_;
  llvm::SmallVector<Value, 32> variables_;
};

class Paths::StepTurn final : public Turn {
 public:
  StepTurn(Walk& walk, size_t position, int64_t weight)
      : Turn(walk.step(position), walk.path_, weight, walk.phase_),
        walk_(walk),
        position_(position) {}

  Row columns() const override { return walk_.columns(position_); }
  Value taken(size_t index) const override { return walk_.taken(position_)[index]; }
  void set_row(llvm::ArrayRef<Value> row) override { walk_.set_row(row); }
  void go_on(llvm::ArrayRef<Value> given, int64_t difference) override {
    walk_.go_on(position_, given, difference);
  }
  void send(PathId to, llvm::ArrayRef<Value> row, int64_t difference) override {
    walk_.paths_.send(to, row, difference);
  }

 private:
  Walk& walk_;
  size_t position_;
};

void Paths::Walk::from(size_t position, int64_t weight) {
  for (; position < path_.steps.size(); ++position) {
    context_.spend(1);
    const plan::Step& step = path_.steps[position];
    switch (step.kind) {
      case StepKind::Evaluate:
        return go_on(position, evaluate(position), weight);
      case StepKind::Filter:
        if (!subject(position).truth()) return;
        break;
      case StepKind::Require:
        if (!subject(position).truth()) hf::fail(context_.site(step.origin), "assertion failed");
        break;
      case StepKind::Each:
        for (const Value& element : subject(position).items()) {
          signatures_[position].gives.size() == 1 ? go_on(position, element, weight)
                                                  : go_on(position, element.items(), weight);
        }
        return;
      case StepKind::Atoms:
        for (const Value& atom :
             interp::atoms(types_, signatures_[position].takes[0], taken(position)[0])) {
          send(step.paths[0], atom, weight);
        }
        break;
      case StepKind::BranchOnNumber:
        branch_on_number(position, weight);
        break;
      case StepKind::BranchOnVariant:
        send(step.paths[subject(position)[0].i64()], subject(position)[1], weight);
        break;
      case StepKind::Send:
      case StepKind::Exchange:
        paths_.send(step.paths[0], columns(position), weight);
        break;
      case StepKind::Count:
        ++context_.items[step.origin.index];
        break;
      case StepKind::Weigh:
        if (!step.in.empty()) weight = subject(position).i64();
        break;
      case StepKind::Negate:
        weight = hf::subtract_counts(0, weight, context_.site(step.origin));
        break;
      case StepKind::Repeat:
        return go_on(position, {}, weight);
      case StepKind::Unweigh:
        return go_on(position, Value::integer(weight), 1);
      case StepKind::Read:
        return paths_.endpoints_[step.endpoints[0]].read(
            [&](const Value& row) { go_on(position, row, 1); });
      case StepKind::Emit:
        paths_.endpoints_[step.endpoints[0]].write(taken(position)[0]);
        break;
      case StepKind::IfFirstTick:
        if (context_.host.tick() != 0) return;
        break;
      case StepKind::IfEnded:
        if (!has_ended(step)) return;
        break;
      case StepKind::Zip:
        return zip(position);
      case StepKind::Admit:
      case StepKind::Once:
      case StepKind::Insert:
      case StepKind::Append:
      case StepKind::Probe:
      case StepKind::Intersect:
      case StepKind::Accumulate:
      case StepKind::Advance:
      case StepKind::Flush:
      case StepKind::Scan:
      case StepKind::Derive: {
        StepTurn turn(*this, position, weight);
        return paths_.structures_[step.stores[0]]->run(turn);
      }
    }
  }
}

Paths::Paths(const plan::Plan& plan, Context& context,
             const plan::List<Structure*, plan::Store>& structures,
             plan::List<Endpoint, plan::Endpoint>& endpoints, hf::Profile& profile)
    : context_(context), structures_(structures), endpoints_(endpoints), profile_(profile) {
  for (const plan::Path& path : context.flow.paths) {
    State& state = states_.emplace_back();
    for (size_t position = 0; position < path.steps.size(); ++position)
      state.signatures.push_back(
          signature(plan, context.flow, path, position, path.steps[position]));
  }
}

void Paths::run(PathId id, std::optional<hf::Phase> phase) {
  const plan::Path& path = context_.flow.paths[id];
  const hf::Profile::Scope timed(profile_, path.origin.index);
  Walk walk(*this, id, phase);
  if (!path.queue || structures_[path.queue] != nullptr) return walk.from(0, 1);
  states_[id.index].waiting.run([&](const Value& row, int64_t weight) {
    walk.set_row(row.items());
    walk.from(0, weight);
  });
}

void Paths::open(PathId id) {
  if (structures_[context_.flow.paths[id].queue] == nullptr) run(id);
  states_[id.index].is_open = true;
}

bool Paths::pending(PathId id) const {
  const plan::Path& path = context_.flow.paths[id];
  if (!path.queue && (path.steps.empty() || path.steps[0].stores.empty())) return false;
  const Structure* const structure = structures_[path.queue ? path.queue : path.steps[0].stores[0]];
  return structure != nullptr ? structure->pending() : states_[id.index].waiting.pending();
}

void Paths::end_tick() {
  for (State& state : states_) state.is_open = false;
}

void Paths::send(PathId to, llvm::ArrayRef<Value> row, int64_t weight) {
  const plan::Path& path = context_.flow.paths[to];
  State& state = states_[to.index];
  if (path.queue && structures_[path.queue] != nullptr) {
    const bool has_block = structures_[path.queue]->push(path.queue, row, weight);
    if (has_block && (path.pace == plan::Pace::Blocks || state.is_open)) run(to);
  } else if (path.queue && !state.is_open) {
    state.waiting.push(Value::list(row.vec()), weight);
  } else {
    Walk walk(*this, to);
    walk.set_row(row);
    walk.from(0, weight);
  }
}

}  // namespace hfc::plan_interp
