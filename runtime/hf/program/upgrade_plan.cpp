#include "hf/program/upgrade_plan.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <set>
#include <utility>

#include "hf/checkpoint/folder.h"
#include "hf/checkpoint/state.h"
#include "hf/checkpoint/stored_plan.h"
#include "hf/connectors/registry.h"
#include "hf/formats/schema.h"
#include "hf/formats/table.h"
#include "hf/program/held_host.h"
#include "hf/program/history.h"
#include "hf/program/host_state.h"
#include "hf/program/outline.h"

namespace hf::host {
namespace {

using checkpoint::Section;
using Derives = Outline::Derives;

// A store's sections, by what follows its identity in theirs.
struct StoredParts {
  std::string name;
  std::map<std::string, const Section*> sections;

  bool has_rows_like(const StoredParts& other) const {
    return std::ranges::equal(sections, other.sections, [](const auto& a, const auto& b) {
      return a.first == b.first && a.second->schema == b.second->schema;
    });
  }
};

std::map<std::string, StoredParts> stores_of(const checkpoint::Checkpoint& checkpoint) {
  std::map<std::string, StoredParts> stores;
  for (const auto& [identity, section] : checkpoint.sections) {
    const size_t end = std::min(identity.find_first_of(".#"), identity.size());
    StoredParts& store = stores[std::string(identity.substr(0, end))];
    store.name = section.name.substr(0, section.name.find('.'));
    store.sections[std::string(identity.substr(end))] = &section;
  }
  return stores;
}

std::vector<bool> find_changed_params(const checkpoint::HostPart& saved,
                                      const Definition& definition, const Options& options) {
  const std::string before = "\n" + std::string(checkpoint::entry(saved, "settings").rest());
  std::vector<bool> changed;
  for (size_t i = 0; i < definition.params.size(); ++i) {
    const std::string& name = definition.params[i].name;
    const bool was_set = before.find("\n--param " + name + "=") != before.npos;
    changed.push_back(options.params[i] ? before.find("\n" + param_setting(definition, options, i) +
                                                      "\n") == before.npos
                                        : was_set);
  }
  return changed;
}

class UpgradePlanner {
 public:
  UpgradePlanner(const checkpoint::Checkpoint& saved, const Definition& definition,
                 const Options& options)
      : saved_(saved),
        definition_(definition),
        options_(options),
        outline_(Outline::parse(definition.outline)),
        old_(stores_of(saved)),
        readers_(outline_.operators.size()),
        marks_(outline_.operators.size()),
        carries_all_(has_begun_to_skip(saved.header, definition)) {
    plan_.host = saved.host;
    for (uint32_t op = 0; op < readers_.size(); ++op) {
      for (const uint32_t feeder : outline_.operators[op].feeders) readers_[feeder].push_back(op);
    }
  }

  UpgradePlan run() && {
    HeldHost blank(definition_, options_.params);
    const std::string bytes = checkpoint::save_to_bytes(blank.flow());
    const checkpoint::Checkpoint wanted =
        checkpoint::parse(bytes, "").value_or(checkpoint::Checkpoint{});
    new_ = stores_of(wanted);
    for (size_t i = 0; i < definition_.inputs.size(); ++i) decide_input(i);
    mark_params();
    std::set<std::string> seen;
    for (const Outline::Store& store : outline_.stores) {
      if (new_.contains(store.identity) && seen.insert(store.identity).second) decide_store(store);
    }
    if (seen.size() != new_.size())
      plan_.refusals.emplace_back("this executable was built with --plan-from");
    for (const auto& [store, name] : afresh_) require_no_unseen_deletions(*store, name);
    for (size_t i = 0; i < outline_.outputs.size(); ++i) decide_output(i);
    finish();
    return std::move(plan_);
  }

 private:
  enum Mark : uint8_t {
    kAfterTable = 1,
    kAfterBrokenLog = 2,
    kAfterChangedParam = 4,
    kAfterCarried = 8,
    kGetsCarriedDeletions = 16,
    kAfterForcedCarry = 32,
  };

  bool has(uint32_t op, Mark mark) const { return (marks_[op] & mark) != 0; }

  // Marks all that an operator feeds.
  void mark_readers(uint32_t start, Mark mark) {
    for (std::vector<uint32_t> work = {start}; !work.empty();) {
      const uint32_t op = work.back();
      work.pop_back();
      for (const uint32_t reader : readers_[op]) {
        if (has(reader, mark) ||
            (mark == kGetsCarriedDeletions && !outline_.operators[reader].takes_deletions))
          continue;
        marks_[reader] |= mark;
        work.push_back(reader);
      }
    }
  }

  void mark_params() {
    const std::vector<bool> changed = find_changed_params(saved_.host, definition_, options_);
    for (uint32_t op = 0; op < marks_.size(); ++op) {
      if (std::ranges::none_of(outline_.operators[op].params,
                               [&](uint32_t param) { return changed[param]; }))
        continue;
      marks_[op] |= kAfterChangedParam;
      mark_readers(op, kAfterChangedParam);
    }
  }

  bool is_named(const std::vector<std::string>& given,
                std::initializer_list<std::string_view> names) {
    bool found = false;
    for (const std::string& each : given) {
      if (std::ranges::count(names, each) == 0) continue;
      found = true;
      used_names_.insert(each);
    }
    return found;
  }

  void note(std::string_view fate, const std::string& name, const std::string& place) {
    for (const std::string_view cell : {fate, std::string_view(name), std::string_view(place)})
      table_.add_cell(cell);
  }

  void decide_input(size_t index) {
    const Definition::Stream& input = definition_.inputs[index];
    const std::string entry = table_log_entry(input.name),
                      settings(checkpoint::entry(saved_.host, "settings").rest());
    const bool is_new = settings.find("--follow " + input.name + "\n") == settings.npos;
    if (is_new && input.batch)
      plan_.refusals.push_back("the input " + input.name +
                               " is new, and a batch comes only in tick 0");
    if (!has_log(input)) return;
    bool is_whole = is_new;
    if (saved_.host.contains(entry)) {
      const auto before = checkpoint::LogEntry::parse(checkpoint::entry(saved_.host, entry));
      const std::string cause = why_table_cannot_change(before.change, input.shape);
      is_whole = before.is_whole;
      if (is_named(options_.reset, {input.name})) {
        plan_.host.erase(entry);
        is_whole = true;
        note("reset", entry, "");
      } else if (cause.empty()) {
        note(before.has_type(input.shape) ? "kept" : "converted", entry, "");
      } else {
        plan_.refusals.push_back("the table " + input.name + " no longer fits its rows: " + cause +
                                 "; --reset " + input.name + " drops them");
      }
    } else if (!is_new) {
      plan_.host[entry] = checkpoint::LogEntry{input.shape, /*is_whole=*/false}.bytes();
    }
    for (uint32_t op = 0; op < marks_.size(); ++op) {
      if (outline_.operators[op].input != index) continue;
      mark_readers(op, kAfterTable);
      if (!is_whole) mark_readers(op, kAfterBrokenLog);
      if (!is_new && !plan_.host.contains(entry)) mark_readers(op, kAfterChangedParam);
    }
  }

  Derives now_derives(Derives derives, uint32_t op) const {
    return derives == Derives::FromTables && has(op, kAfterBrokenLog) ? Derives::FromUnloggedTables
                                                                      : derives;
  }

  // The store of that name or, failing that, the only one with such rows that nothing else takes.
  std::string find_predecessor(const StoredParts& store) const {
    std::vector<std::string> alike;
    for (const auto& [identity, old] : old_) {
      if (!old.has_rows_like(store) || taken_.contains(identity)) continue;
      if (old.name == store.name) return identity;
      if (!new_.contains(identity)) alike.push_back(identity);
    }
    return alike.size() == 1 ? alike[0] : "";
  }

  void carry(const std::string& identity, const std::string& old) {
    taken_.insert(old);
    for (const auto& [part, section] : new_.at(identity).sections)
      plan_.carried[identity + part] = old + part;
  }

  void start_afresh(const Outline::Store& store) {
    plan_.needs_new_flow = true;
    plan_.needs_tables |= has(store.owner, kAfterTable);
    const std::string& name = new_.at(store.identity).name;
    replaced_.insert(name);
    if (now_derives(store.derives, store.owner) != Derives::FromTables)
      afresh_.emplace_back(&store, name);
  }

  void decide_store(const Outline::Store& store) {
    const StoredParts& parts = new_.at(store.identity);
    const Outline::Operator& op = outline_.operators[store.owner];
    const Derives derives = now_derives(store.derives, store.owner);
    const auto same = old_.find(store.identity);
    const bool is_unchanged = same != old_.end() && same->second.has_rows_like(parts) &&
                              !has(store.owner, kAfterChangedParam);
    const bool resets = is_named(options_.reset, {parts.name, op.pipeline});
    const bool carries = is_named(options_.carry, {parts.name, op.pipeline});
    const std::string old = is_unchanged              ? store.identity
                            : carries || carries_all_ ? find_predecessor(parts)
                                                      : "";
    if (derives == Derives::FromTables) {
      note(is_unchanged ? "kept" : "rebuilt", parts.name, op.place);
      derived_.push_back(store.identity);
      return is_unchanged ? carry(store.identity, old) : start_afresh(store);
    }
    if (!resets && !old.empty()) {
      note(is_unchanged ? "kept" : "carried", parts.name, op.place);
      carry(store.identity, old);
      for (const Mark mark : {kAfterCarried, kGetsCarriedDeletions})
        mark_readers(store.owner, mark);
      if (!is_unchanged) mark_readers(store.owner, kAfterForcedCarry);
    } else if (resets || (carries_all_ && !carries && is_for_rejects(store.owner))) {
      note("reset", parts.name, op.place);
      start_afresh(store);
    } else if (derives == Derives::FromUnloggedTables && !carries) {
      note("starts empty", parts.name, op.place);
      plan_.notes.push_back(op.place + ": note: " + parts.name +
                            " starts empty, since a table before it has no history");
      start_afresh(store);
    } else {
      refuse(
          parts.name, op.place,
          find_predecessor(parts).empty()
              ? "does not derive from tables alone, and no saved store has its type; --reset " +
                    parts.name + " starts it empty"
              : "does not derive from tables alone, and it or what feeds it has changed; --carry " +
                    parts.name + " keeps it, and --reset " + parts.name + " starts it empty");
    }
  }

  // Only the report of skipped items is new in a program that has begun to skip them.
  bool is_for_rejects(uint32_t op) const {
    return outline_.operators[op].title == "unpersist" || outline_.operators[op].title == "diff";
  }

  void refuse(const std::string& name, const std::string& place, const std::string& cause) {
    note("refused", name, place);
    replaced_.insert(name);
    plan_.refusals.push_back(place + ": " + name + " " + cause);
  }

  void require_no_unseen_deletions(const Outline::Store& store, const std::string& name) {
    if (!has(store.owner, kGetsCarriedDeletions) || carries_all_) return;
    plan_.refusals.push_back(outline_.operators[store.owner].place + ": " + name +
                             kWouldGetDeletions);
  }

  void decide_output(size_t index) {
    using enum UpgradePlan::Catching;
    UpgradePlan::Catching& catching = plan_.outputs.emplace_back(Nothing);
    const Definition::Stream& stream = definition_.outputs[index];
    const Outline::Output& output = outline_.outputs[index];
    const auto view = std::ranges::find(options_.view_changes, index, &ViewChanges::output);
    const bool gives_changes = view != options_.view_changes.end();
    const std::string name = gives_changes ? view->name : stream.name;
    if (name.empty() || output.sink == Outline::kNone) return;
    const auto entry = saved_.host.find(output_entry(name));
    std::string_view schema, identity;
    if (entry != saved_.host.end()) {
      io::ByteReader before(entry->second);
      schema = before.text();
      identity = before.text();
    }
    if (!schema.empty() && !stream.name.empty() && schema != io::schema_text(stream.shape))
      restart_text(index);
    if (!gives_changes && !std::ranges::count(options_.views, index)) return;

    const bool is_derived = now_derives(output.derives, output.sink) == Derives::FromTables;
    if (gives_changes && is_derived) derived_views_.push_back(index);
    if (identity == output.identity && !has(output.sink, kAfterChangedParam) &&
        !follows_fresh_state(output.sink))
      return;
    const std::string& place = outline_.operators[output.sink].place;
    if (gives_changes && !is_derived && has(output.sink, kGetsCarriedDeletions)) {
      if (!is_named(options_.carry, {name}) && !has(output.sink, kAfterForcedCarry) &&
          !carries_all_)
        refuse("the view " + name, place, std::string(kWouldGetDeletions).substr(1));
      return;
    }
    if (!gives_changes && has(output.sink, kAfterCarried)) return;
    catching = gives_changes ? Difference : AllRows;
    plan_.needs_new_flow = true;
    plan_.needs_tables |= has(output.sink, kAfterTable);
    note("rebuilt", view_log_entry(name), place);
    if (now_derives(output.derives, output.sink) == Derives::FromUnloggedTables)
      plan_.notes.push_back(place + ": note: the view " + name +
                            " starts empty, since a table before it has no history");
  }

  // Whether a store before it is reset, though the program there is as it was.
  bool follows_fresh_state(uint32_t sink) const {
    std::vector<bool> seen(marks_.size());
    std::vector<uint32_t> work;
    for (const auto& [store, name] : afresh_) work.push_back(store->owner);
    while (!work.empty() && !seen[sink]) {
      const uint32_t op = work.back();
      work.pop_back();
      if (seen[op]) continue;
      seen[op] = true;
      work.insert(work.end(), readers_[op].begin(), readers_[op].end());
    }
    return seen[sink];
  }

  // Lines of JSON may differ in their members, but the rows under one header may not.
  void restart_text(size_t index) {
    const OutputOptions& output = options_.outputs[index];
    const std::string& name = definition_.outputs[index].name;
    if (output.write.format == io::Format::JsonLines || !is_file_path(output.path)) return;
    plan_.host.erase("size of output " + name);
    std::error_code missing;
    if (std::filesystem::file_size(output.path, missing) == 0 || missing) return;
    plan_.refusals.push_back("the output " + name + " has other columns than " + output.path +
                             "; move that file away, or give another");
  }

  void finish() {
    // What two flows hold need not fit together in such things as the rounding of a sum.
    for (const std::string& identity : plan_.needs_tables ? derived_ : std::vector<std::string>()) {
      for (const auto& [part, section] : new_.at(identity).sections)
        plan_.carried.erase(identity + part);
    }
    for (const size_t view : derived_views_) {
      if (plan_.needs_tables) plan_.outputs[view] = UpgradePlan::Catching::Difference;
    }
    for (const auto& [identity, old] : old_) {
      if (!taken_.contains(identity) && !replaced_.contains(old.name))
        note("dropped", old.name, "");
    }
    for (const auto& [entry, bytes] : saved_.host) {
      const auto is_kept = [&, &name = entry](const Definition::Stream& input) {
        return has_log(input) && table_log_entry(input.name) == name;
      };
      if (entry.starts_with("table ") && std::ranges::none_of(definition_.inputs, is_kept))
        note("dropped", entry, "");
    }
    table_.render(plan_.report, table_.rows(), /*with_headings=*/true);
    for (const auto* names : {&options_.carry, &options_.reset}) {
      for (const std::string& name : *names) {
        if (!used_names_.contains(name))
          throw UsageError("there is no store " + io::excerpt(name) +
                           " to carry or reset; --dry-run lists them");
      }
    }
  }

  static constexpr const char* kWouldGetDeletions =
      " would start empty, and then be told to delete rows of the state before it, which is kept; "
      "--reset that too";

  const checkpoint::Checkpoint& saved_;
  const Definition& definition_;
  const Options& options_;
  const Outline outline_;
  std::map<std::string, StoredParts> old_, new_;
  std::vector<std::vector<uint32_t>> readers_;
  std::vector<uint8_t> marks_;
  const bool carries_all_;
  std::set<std::string> taken_;  // Identities of saved stores.
  std::set<std::string> replaced_, used_names_;
  std::vector<std::string> derived_;
  std::vector<size_t> derived_views_;
  std::vector<std::pair<const Outline::Store*, std::string>> afresh_;  // And not from tables alone.
  io::TextTable table_{{{"fate"}, {"store"}, {"place"}}};
  UpgradePlan plan_;
};

}  // namespace

void UpgradePlan::require_possible(const Options& options) const {
  if (refusals.empty()) return;
  std::string message =
      "error: the state in " + options.state + " cannot be upgraded, and stays as it is:";
  for (const std::string& refusal : refusals) message += "\n  " + refusal;
  throw Error(message);
}

bool has_changed_since(const checkpoint::Checkpoint& saved, const Definition& definition,
                       const Options& options) {
  const std::vector<bool> params = find_changed_params(saved.host, definition, options);
  return saved.header.identity != definition.identity ||
         saved.header.source_digest != definition.source_digest ||
         std::ranges::count(params, true) != 0;
}

bool has_begun_to_skip(const checkpoint::Header& saved, const Definition& definition) {
  return definition.source_digest ==
         std::string(saved.source_digest).append(checkpoint::kSkippingSuffix);
}

UpgradePlan plan_upgrade(const checkpoint::Checkpoint& saved, const Definition& definition,
                         const Options& options) {
  return UpgradePlanner(saved, definition, options).run();
}

void print_upgrade_plan(const Definition& definition, const Options& options) {
  const std::optional<checkpoint::Checkpoint> saved = checkpoint::Folder::peek(
      options.own_checkpoints.empty() ? options.state : options.own_checkpoints);
  if (!saved) throw Error("error: there is no whole checkpoint in " + options.state);
  if (saved->format1)
    throw Error("error: the state in " + options.state + " " +
                checkpoint::advise_on_format1(definition, options.state));
  require_same_engine(saved->header, definition, options);
  if (position_in(saved->host).finished)
    throw Error("error: the run in " + options.state + " had finished, and keeps no stores");
  const UpgradePlan plan = plan_upgrade(*saved, definition, options);
  std::fputs(plan.report.c_str(), stdout);
  std::fflush(stdout);
  plan.require_possible(options);
}

}  // namespace hf::host
