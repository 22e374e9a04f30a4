// A generated header may be included by several files of one program.
#include "ledger.h"

LedgerFlow make_ledger() {
  LedgerFlow flow;
  flow.set_time({0});
  return flow;
}
