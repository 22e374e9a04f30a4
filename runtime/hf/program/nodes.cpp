#include "hf/program/nodes.h"

#include <algorithm>
#include <set>

#include "hf/formats/schema.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/bytes.h"
#include "hf/values/text.h"

namespace hf::host {
namespace {

void parse_peers(Options& options) {
  NetworkOptions& network = options.network;
  for (const std::string_view given : text::split(options.peers, ",")) {
    const std::string_view peer = io::trim(given), name = peer.substr(0, peer.find('='));
    if (name.empty() || name.size() + 1 >= peer.size() || !text::is_utf8(name) ||
        io::printable(name) != name)
      throw UsageError("--peers: expected NAME=HOST:PORT, or a number of nodes, at " +
                       io::excerpt(peer));
    if (!network.addresses.emplace(name, peer.substr(name.size() + 1)).second)
      throw UsageError("--peers names " + io::excerpt(name) + " twice");
  }
  if (network.addresses.size() > kMostNodes)
    throw UsageError("--peers: the most is " + std::to_string(kMostNodes));
  if (!network.addresses.contains(network.me))
    throw UsageError("--peers needs --node NAME, to say which of them this is");
}

void check_tls(const TlsFiles& tls) {
  if (tls.certificate.empty() != tls.key.empty())
    throw UsageError("--tls-cert and --tls-key go together");
}

}  // namespace

bool has_network(const Definition& definition) {
  return std::ranges::any_of(definition.inputs, &Definition::Stream::is_network);
}

bool is_node_param(const Definition& definition, const Definition::Stream& stream) {
  return (stream.name == "_me" || stream.name == "_peers") && has_network(definition);
}

void set_node_params(const Definition& definition, const std::string& me,
                     const std::vector<std::string>& all,
                     std::vector<std::optional<std::string>>& params) {
  for (size_t i = 0; i < definition.params.size(); ++i) {
    const std::string& name = definition.params[i].name;
    if (name == "_me") io::put_text(params[i].emplace(), me);
    if (name != "_peers") continue;
    std::string& value = params[i].emplace();
    io::put_bits(value, all.size(), 4);
    for (const std::string& node : all) io::put_text(value, node);
  }
}

std::vector<std::string> node_names(size_t count) {
  constexpr size_t kLetters = 26;
  std::vector<std::string> names;
  for (size_t i = 0; i < count; ++i) {
    std::string& name =
        names.emplace_back(i < kLetters ? 0 : 1, static_cast<char>('a' + i / kLetters - 1));
    name += static_cast<char>('a' + i % kLetters);
  }
  std::ranges::sort(names);
  return names;
}

void settle_nodes(const Definition& definition, Options& options) {
  NetworkOptions& network = options.network;
  check_tls(network.tls);
  if (!has_network(definition)) {
    if (!options.peers.empty()) throw UsageError("--peers: the program has no `network`");
    return;
  }
  if (options.cluster.wanted())
    throw UsageError(
        "a program with a network runs with --peers, which excludes --cluster and --nodes");
  network.me = options.cluster.node;
  network.is_insecure = options.insecure;
  if (const std::optional<uint64_t> count = text::parse_unsigned(options.peers)) {
    if (*count < 1 || *count > kMostNodes || !network.me.empty())
      throw UsageError("--peers N starts from 1 to " + std::to_string(kMostNodes) +
                       " nodes, and takes no --node");
    options.local_nodes = *count;
  } else if (!options.peers.empty()) {
    parse_peers(options);
  }
  if (network.me.empty()) network.me = "a";
  std::vector<std::string> all;
  for (const auto& [name, address] : network.addresses) all.push_back(name);
  set_node_params(definition, network.me, all.empty() ? std::vector{network.me} : all,
                  options.params);

  std::set<std::string> types;
  for (size_t i = 0; i < definition.inputs.size(); ++i) {
    const Definition::Stream& input = definition.inputs[i];
    if (!input.is_network) continue;
    types.insert(input.name + ": " + io::schema_text(input.shape.parts[1]));
    const size_t output =
        std::ranges::find(definition.outputs, input.name, &Definition::Stream::name) -
        definition.outputs.begin();
    std::string &from = options.inputs[i].path, &to = options.outputs.at(output).path;
    if (options.peers.empty() && (!options.ticks.empty() || !from.empty() || !to.empty())) continue;
    if (!from.empty() || !to.empty())
      throw UsageError("--peers connects the network " + input.name +
                       ", which takes no --in or --out");
    from = to = kPeersPath;
  }
  for (const std::string& type : types)
    network.message_types += (network.message_types.empty() ? "" : "; ") + type;
}

}  // namespace hf::host
