// A program with a `network`, as one of several nodes: what --node and --peers mean for its
// options.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hf/host/flow.h"
#include "hf/program/options.h"

namespace hf::host {

inline constexpr size_t kMostNodes = 256;

bool has_network(const Definition& definition);
// Whether it is one of those that me() and peers() read.
bool is_node_param(const Definition& definition, const Definition::Stream& stream);
// Sets those. `all` is sorted.
void set_node_params(const Definition& definition, const std::string& me,
                     const std::vector<std::string>& all,
                     std::vector<std::optional<std::string>>& params);
// a, b, ..., z, aa, ab, ...; sorted.
std::vector<std::string> node_names(size_t count);

// Connects each network, unless a script stands in for it. Throws UsageError.
void settle_nodes(const Definition& definition, Options& options);

}  // namespace hf::host
