// A view: the operators between a stream of current rows and its output.
#pragma once

#include "compiler/sema/relational/sugar.h"

namespace hfc::sema {

// Its one feed is the stream. It gives what the output gets.
//
// If the mode is left to the built program, there is a branch for each, behind a test of a param.
// It then gives the final rows, and the other two branches go to outputs of their own.
class View final : public Sugar {
 public:
  View(const ast::View& decl, const SemaOptions& options, Checker& checker);

  const OutputStream& output() const { return output_; }
  // After write(), if the mode is Emit::Chosen.
  const GlobalValue& mode_param() const { return mode_; }
  Stream branch(Emit mode) const { return mode == Emit::Changes ? changes_ : full_; }

  void check() override;
  Stream write(PipelineWriter& out) override;

 private:
  Rows rows_for(Emit mode, const Rows& rows, PipelineWriter& out);
  Stream write_changes(PipelineWriter& out);
  Stream write_final(PipelineWriter& out);
  Stream write_full(PipelineWriter& out);

  ExprBuilder& exprs_;
  Names& names_;
  OutputStream output_;
  ast::Constant mode_decl_;
  GlobalValue mode_ = {};
  Stream changes_;
  Stream full_;
};

}  // namespace hfc::sema
