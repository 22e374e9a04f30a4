#include "hf/workers/order.h"

#include <new>

#include "hf/values/error.h"

namespace hf {
namespace {

enum class FailureKind : u8 { OfProgram, OfMemory, Other };

}  // namespace

void put_failure(Bytes& out, const std::exception_ptr& failure) {
  const auto put = [&](FailureKind kind, std::string_view message) {
    out.put(kind);
    put_sized(out, message);
  };
  try {
    std::rethrow_exception(failure);
  } catch (const ProgramError& error) {
    put(FailureKind::OfProgram, error.what());
  } catch (const Error& error) {
    put(FailureKind::Other, error.what());
  } catch (const std::bad_alloc&) {
    put(FailureKind::OfMemory, "");
  } catch (const std::exception& error) {
    put(FailureKind::Other, std::string("error: ") + error.what());
  } catch (...) {
    put(FailureKind::Other, "error: a worker has stopped");
  }
}

std::exception_ptr take_failure(Reader& in) {
  const auto kind = in.get<FailureKind>();
  const std::string message(take_sized(in));
  return kind == FailureKind::OfProgram  ? std::make_exception_ptr(ProgramError(message))
         : kind == FailureKind::OfMemory ? std::make_exception_ptr(std::bad_alloc())
                                         : std::make_exception_ptr(Error(message));
}

}  // namespace hf
