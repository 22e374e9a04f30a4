// A run's figures, for Prometheus and for the page.
#pragma once

#include <string>

#include "hf/program/outline.h"
#include "hf/program/reports.h"

namespace hf::web {

std::string prometheus_text(const host::RunStats& stats);
// The operators with their figures, and the outputs with their verdicts.
std::string plan_json(const Definition& definition, const host::Outline& outline,
                      const std::vector<std::pair<std::string, size_t>>& views,
                      const host::RunStats& stats);

}  // namespace hf::web
