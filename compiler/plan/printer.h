// The parts of a plan's text, for reports that show them one by one.
#pragma once

#include <string>

#include "compiler/ir/text/expr_printer.h"
#include "compiler/plan/text.h"

namespace hfc::plan {

class DataflowPrinter {
 public:
  DataflowPrinter(const Plan& plan, const Dataflow& flow, Detail detail);

  std::string whole() const;
  // Each without its keyword, name and origin.
  std::string store(const Store& store) const;
  std::string rule(const Rule& rule) const;
  std::string step(const Path& path, size_t position) const;
  std::string weight(Weight weight) const;

 private:
  std::string origin(const Origin& origin) const;
  std::string endpoint(const Endpoint& endpoint) const;
  std::string reducer(const Store& store) const;
  std::string path(const Path& path) const;
  std::string stratum(const Stratum& stratum) const;
  std::string variables(const Path& path, const Variables& variables, bool typed) const;
  std::string paths(const std::vector<PathId>& ids) const;
  std::string type(TypeId id) const;
  std::string serves(OriginId id) const { return "  for " + flow_.origins[id].name; }

  const Program& program_;
  const Dataflow& flow_;
  const ir_text::Labels labels_;
  const Detail detail_;
};

}  // namespace hfc::plan
