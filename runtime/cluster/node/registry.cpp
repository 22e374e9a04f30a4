#include "cluster/node/registry.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <random>

#include "hf/formats/text/unicode.h"
#include "hf/program/options.h"

namespace hf::cluster {
namespace {

using nlohmann::json;

constexpr std::array kOutcomeNames = {"finished", "stopped", "failed"};
// The keys that decide what a node does sort before this; `wiring` and `work/` come after.
constexpr const char* kWatchedEnd = "t";
constexpr const char* kPlanKey = "wiring/plan";
// Of a plan's text. Escaped, it is still less than etcd takes in one request.
constexpr size_t kPlanPieceBytes = 200'000;

std::string to_text(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

// Calls take(key, entry, value) for each, with the key relative to the prefix.
template <class Take>
void for_each_entry(const Etcd::Listing& listing, const std::string& prefix, const Take& take) {
  for (const auto& [key, entry] : listing.entries) {
    try {
      if (key.starts_with(prefix)) take(key.substr(prefix.size()), entry, json::parse(entry.value));
    } catch (const json::exception&) {
      throw Error("error: the key " + io::printable(key) +
                  " in etcd does not hold what a node writes there");
    }
  }
}

json wiring_json(const Layout& layout) {
  constexpr std::array kRoutes = {"gather", "round robin", "by key", "stay"};
  constexpr std::array kMetadata = {"none", "numbered batches", "source positions"};
  const auto names = [&](InstanceRange team) {
    json all = json::array();
    for (size_t i = 0; i < team.size; ++i) all.push_back(layout.name(team.first + i));
    return all;
  };
  json wiring = {{"instances", names({0, layout.size()})}, {"edges", json::array()}};
  if (!layout.definition().wiring) return wiring;
  for (const Wiring::Channel& channel : layout.wiring().channels) {
    if (channel.route == Route::Stay) continue;
    wiring["edges"].push_back({{"output", channel.producer},
                               {"input", channel.consumer},
                               {"from", names(layout.runners(channel.from))},
                               {"to", names(layout.runners(channel.to))},
                               {"routing", kRoutes[static_cast<size_t>(channel.route)]},
                               {"metadata", kMetadata[static_cast<size_t>(channel.metadata)]},
                               {"sealed", channel.sealed}});
  }
  return wiring;
}

std::string program_text(const std::string& hash, const std::string& run, const Layout& layout) {
  return to_text({{"hash", hash},
                  {"format", checkpoint::kFormatVersion},
                  {"file", layout.definition().path},
                  {"run", run}});
}

std::string record_text(const CheckpointRecord& checkpoint) {
  return to_text({{"tick", checkpoint.tick},
                  {"epoch", checkpoint.epoch},
                  {"step", checkpoint.step},
                  {"serial", checkpoint.serial},
                  {"format", hf::checkpoint::kFormatVersion},
                  {"where", checkpoint.in_folder ? "folder" : "nats"}});
}

JobView view_of(const Etcd::Listing& listing, const std::string& prefix) {
  JobView view;
  view.revision = listing.revision;
  for_each_entry(
      listing, prefix, [&](const std::string& key, const Etcd::Entry& entry, const json& value) {
        const std::string name = key.substr(key.find('/') + 1);
        if (key.starts_with("nodes/"))
          view.nodes.push_back({name, entry.lease, entry.created, value.at("reaches_nats")});
        if (key.starts_with("claims/"))
          view.claims[name] = {value.at("node"), entry.lease, entry.created};
        if (key.starts_with("checkpoints/")) {
          view.checkpoint = {value.at("epoch"), value.at("step"), value.at("tick"),
                             value.at("serial"), value.at("where") == "folder"};
        }
        if (key == "result") {
          const auto kind = std::find(kOutcomeNames.begin(), kOutcomeNames.end() - 1,
                                      value.at("state").get<std::string>());
          view.outcome = {static_cast<Outcome::Kind>(kind - kOutcomeNames.begin()),
                          value.at("status"), value.at("node"), value.at("message")};
        }
        view.started |= key == "started";
      });
  std::sort(view.nodes.begin(), view.nodes.end(),
            [](const Member& a, const Member& b) { return a.joined < b.joined; });
  return view;
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text = "\n";
  for (const auto& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i)
      text.append(row[i]).append(widths[i] + 2 - row[i].size(), ' ');
    text.append(row.back()) += '\n';
  }
  return text;
}

std::string status_text(const json& status) {
  const auto cell = [](const json& value) {
    return value.is_null()
               ? "-"
               : io::printable(value.is_string() ? value.get<std::string>() : value.dump());
  };
  const auto table = [&](const json& records, const std::vector<std::string>& keys) {
    std::vector<std::vector<std::string>> rows = {keys};
    for (const json& record : records) {
      rows.emplace_back();
      for (const std::string& key : keys) rows.back().push_back(cell(record.value(key, json())));
    }
    return aligned(rows);
  };
  std::string text = "job " + cell(status["job"]) + ": " + cell(status["state"]);
  // Progress is kept under the nodes' leases, so it goes when they do.
  if (status["state"] == "finished") return text + "\n";
  text += ", " + cell(status["ticks"]) + " ticks, ";
  text += status["checkpoint"].is_null() ? "no checkpoint\n"
                                         : "checkpoint after " + cell(status["checkpoint"]) + "\n";
  if (status.contains("message")) text += cell(status["message"]) + "\n";
  return text + table(status["nodes"], {"node", "host", "pid", "reaches_nats"}) +
         table(status["claims"], {"instance", "node", "ticks", "lag"});
}

}  // namespace

void check_name(const std::string& name, const std::string& what) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || name.size() > 100 || !std::all_of(name.begin(), name.end(), plain)) {
    throw host::UsageError("the name of " + what + " must be 1 to 100 letters, digits, _ and -");
  }
}

Registry::Registry(const std::string& job, const std::string& urls)
    : job_(job), prefix_("/hf/" + job + "/"), etcd_(urls) {
  check_name(job, "a job");
}

std::string Registry::enrol(const std::string& program_hash, const Layout& layout) {
  const std::string key = prefix_ + "program";
  const std::string ours =
      program_text(program_hash, std::to_string(std::random_device()()), layout);
  etcd_.change({{key}}, {{key, ours}, {prefix_ + "wiring", to_text(wiring_json(layout))}});
  std::string run;
  for_each_entry(
      etcd_.list(key, key + "!"), prefix_,
      [&](const std::string&, const Etcd::Entry&, const json& theirs) {
        run = theirs.at("run");
        if (theirs.at("hash") == program_hash) return;
        throw Error(
            "error: the job " + job_ + " runs another program, or other params: its hash is " +
            io::printable(theirs.at("hash").get<std::string>()) + ", and this node's is " +
            program_hash +
            "; use the same binary, or another job name, or stop the job and give --upgrade");
      });
  check_name(run, "a run");
  return run;
}

std::optional<Enrolment> Registry::enrolment() {
  Enrolment found;
  for (const char* const name : {"program", "wiring"}) {
    for_each_entry(etcd_.list(prefix_ + name, prefix_ + name + "!"), prefix_,
                   [&](const std::string& key, const Etcd::Entry&, const json& value) {
                     if (key == "program") found = {value.at("hash"), value.at("run")};
                     if (key == "wiring") found.instances = value.at("instances").size();
                   });
  }
  if (found.program_hash.empty()) return std::nullopt;
  check_name(found.run, "a run");
  return found;
}

void Registry::adopt(const std::string& old_hash, const std::string& program_hash) {
  const std::string key = prefix_ + "program";
  for_each_entry(etcd_.list(key, key + "!"), prefix_,
                 [&](const std::string&, const Etcd::Entry& entry, json program) {
                   if (program.at("hash") != old_hash) return;
                   program["hash"] = program_hash;
                   etcd_.change({{key, entry.created}}, {{key, to_text(program)}});
                 });
}

// That of the last checkpoint or, before the first, of the node that made the job. Format 1 did not
// say.
bool Registry::has_format1() {
  std::optional<bool> unsaid;
  for_each_entry(etcd_.list(prefix_, prefix_ + kWatchedEnd), prefix_,
                 [&](const std::string& key, const Etcd::Entry&, const json& value) {
                   if (key.starts_with("checkpoints/") || (key == "program" && !unsaid))
                     unsaid = !value.contains("format");
                 });
  return unsaid.value_or(false);
}

// The pieces lie under a name of their own, so nodes that store at once do not mix their texts.
void Registry::store_plan(const checkpoint::StoredPlan& plan) {
  const std::string key = prefix_ + kPlanKey, name = std::to_string(std::random_device()());
  std::vector<Etcd::Change> undo;
  for (std::string_view rest = plan.text; !rest.empty();) {
    size_t size = std::min(rest.size(), kPlanPieceBytes);
    while (size < rest.size() && (rest[size] & 0xc0) == 0x80) ++size;
    undo.push_back({key + "/" + name + "/" + std::to_string(undo.size()), {}});
    if (!etcd_.change({{key}}, {{undo.back().key, to_text(rest.substr(0, size))}})) break;
    rest.remove_prefix(size);
  }
  const json head = {{"identity", plan.identity},
                     {"source", plan.source_digest},
                     {"name", name},
                     {"pieces", undo.size()}};
  if (etcd_.change({{key}}, {{key, to_text(head)}})) return;
  for (const Etcd::Change& removal : undo) etcd_.change({}, {removal});
}

std::optional<checkpoint::StoredPlan> Registry::stored_plan() {
  const std::string key = prefix_ + kPlanKey;
  const Etcd::Listing listing = etcd_.list(key, key + "0");  // '0' follows '/'.
  const bool format1 = has_format1();
  if (!listing.entries.contains(key) && format1) return checkpoint::StoredPlan{"", "", "", true};
  if (!listing.entries.contains(key)) return std::nullopt;
  try {
    const json head = json::parse(listing.entries.at(key).value);
    checkpoint::StoredPlan plan = {head.at("identity"), head.at("source"), "", format1};
    const std::string pieces = key + "/" + head.at("name").get<std::string>() + "/";
    for (size_t i = 0; i < head.at("pieces").get<size_t>(); ++i)
      plan.text +=
          json::parse(listing.entries.at(pieces + std::to_string(i)).value).get<std::string>();
    return plan;
  } catch (const std::exception&) {
    throw Error("error: the key " + key + " in etcd does not hold what a node writes there");
  }
}

void Registry::reopen() {
  const Etcd::Listing listing = etcd_.list(prefix_, prefix_ + kWatchedEnd);
  const std::optional<Outcome> outcome = view_of(listing, prefix_).outcome;
  if (!outcome || outcome->kind == Outcome::Kind::Finished) return;
  const std::string key = prefix_ + "result";
  etcd_.change({{key, listing.entries.at(key).created}},
               {{key, {}}, {prefix_ + "started", {}}, {prefix_ + "claims/" + kMain, {}}});
}

JobView Registry::read() { return view_of(etcd_.list(prefix_, prefix_ + kWatchedEnd), prefix_); }

void Registry::await_change(const JobView& view, const std::function<bool()>& enough) {
  etcd_.await_change(prefix_, prefix_ + kWatchedEnd, view.revision, enough);
}

bool Registry::announce(const Member& member) {
  std::array<char, 256> host = {};
  gethostname(host.data(), host.size() - 1);
  const std::string key = prefix_ + "nodes/" + member.name;
  const json value = {
      {"host", host.data()}, {"pid", getpid()}, {"reaches_nats", member.reaches_nats}};
  return etcd_.change({{key, member.joined}}, {{key, to_text(value), member.lease}});
}

void Registry::report_ticks(const Member& member, const std::map<std::string, uint64_t>& ticks) {
  etcd_.change({}, {{prefix_ + "work/" + member.name, to_text(ticks), member.lease}});
}

void Registry::claim(const std::string& instance, const Member& member) {
  const std::string key = prefix_ + "claims/" + instance;
  etcd_.change({{key}, {prefix_ + "result"}},
               {{key, to_text({{"node", member.name}}), member.lease}});
}

void Registry::claim_for_upgrade(const Member& member) {
  const std::string key = prefix_ + "claims/" + kMain;
  etcd_.change({{key}}, {{key, to_text({{"node", member.name}}), member.lease}});
}

void Registry::release(const std::string& instance, const Claim& claim) {
  const std::string key = prefix_ + "claims/" + instance;
  etcd_.change({{key, claim.revision}}, {{key, {}}});
}

bool Registry::put_as_main(int64_t epoch, const std::string& key, const std::string& value) {
  return etcd_.change({{prefix_ + "claims/" + kMain, epoch}}, {{prefix_ + key, value}});
}

bool Registry::start(int64_t epoch) {
  return put_as_main(epoch, "started", to_text({{"epoch", epoch}}));
}

bool Registry::commit(const CheckpointRecord& checkpoint) {
  return put_as_main(checkpoint.epoch, std::string("checkpoints/") + kMain,
                     record_text(checkpoint));
}

bool Registry::replace_program(int64_t epoch, const std::string& program_hash,
                               const std::string& run, const Layout& layout,
                               const std::optional<CheckpointRecord>& checkpoint) {
  const std::string plan = prefix_ + kPlanKey;
  std::vector<Etcd::Change> changes = {
      {prefix_ + "program", program_text(program_hash, run, layout)},
      {prefix_ + "wiring", to_text(wiring_json(layout))},
      {plan, {}}};
  if (checkpoint) changes.push_back({prefix_ + "checkpoints/" + kMain, record_text(*checkpoint)});
  const Etcd::Listing pieces = etcd_.list(plan + "/", plan + "0");
  if (!etcd_.change({{prefix_ + "claims/" + kMain, epoch}}, changes)) return false;
  for (const auto& [key, entry] : pieces.entries) etcd_.change({}, {{key, {}}});
  return true;
}

bool Registry::end(int64_t epoch, const Outcome& outcome) {
  const json value = {{"state", kOutcomeNames[static_cast<size_t>(outcome.kind)]},
                      {"status", outcome.status},
                      {"node", outcome.node},
                      {"message", outcome.message}};
  return put_as_main(epoch, "result", to_text(value));
}

std::string Registry::describe(bool as_json) {
  const Etcd::Listing listing = etcd_.list(prefix_, prefix_ + "~");
  if (listing.entries.empty()) throw Error("error: this etcd has no job " + job_);
  const JobView view = view_of(listing, prefix_);
  json status = {{"job", job_},
                 {"state", view.epoch() ? "running" : "waiting for nodes"},
                 {"checkpoint", nullptr},
                 {"nodes", json::array()},
                 {"claims", json::array()}};
  if (view.checkpoint) status["checkpoint"] = view.checkpoint->tick;
  if (view.outcome) status["state"] = kOutcomeNames[static_cast<size_t>(view.outcome->kind)];
  if (view.outcome && !view.outcome->message.empty()) status["message"] = view.outcome->message;

  std::vector<std::string> instances;
  std::map<std::string, std::map<std::string, uint64_t>> ticks;  // By node, then instance.
  uint64_t latest = view.checkpoint ? view.checkpoint->tick : 0;
  for_each_entry(listing, prefix_,
                 [&](const std::string& key, const Etcd::Entry&, const json& value) {
                   const std::string node = key.substr(key.find('/') + 1);
                   if (key == "wiring") value.at("instances").get_to(instances);
                   if (key.starts_with("nodes/"))
                     status["nodes"].emplace_back(value)["node"] = node;
                   if (!key.starts_with("work/")) return;
                   for (const auto& [instance, count] : value.get_to(ticks[node]))
                     latest = std::max(latest, count);
                 });
  status["ticks"] = latest;
  for (const std::string& instance : instances) {
    json& row = status["claims"].emplace_back(
        json{{"instance", instance}, {"node", nullptr}, {"ticks", nullptr}, {"lag", nullptr}});
    if (!view.claims.contains(instance)) continue;
    const std::string& node = view.claims.at(instance).node;
    row["node"] = node;
    if (ticks[node].contains(instance))
      row.update({{"ticks", ticks[node][instance]}, {"lag", latest - ticks[node][instance]}});
  }
  return as_json ? status.dump(2, ' ', false, json::error_handler_t::replace) + "\n"
                 : status_text(status);
}

}  // namespace hf::cluster
