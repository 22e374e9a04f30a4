#include "compiler/interp/runtime_builtins.h"

#include "compiler/interp/encoding.h"
#include "hf/io/json_value.h"
#include "hf/patterns/patterns.h"
#include "hf/values/decimal.h"
#include "hf/values/string_builtins.h"
#include "hf/zones/zones.h"

namespace hfc::interp {
namespace {

class RuntimeCall {
 public:
  explicit RuntimeCall(const BuiltinCall& call)
      : call_(call), types_(call.evaluator.program().types), args_(call.arguments) {}

  std::optional<Value> apply() const {
    using enum Builtin;
    const Builtin builtin = call_.expr.builtin;
    if (builtin == Parse) return parsed();
    if (builtin == AsJson) {
      const TypeId type = call_.expr.args[0].type;
      return result(hf::json_from(shape_of(types_, type), encode(types_, type, args_[0])));
    }
    if (!args_.empty() && kind_of(0) == TypeKind::Date) return on_date();
    if (!args_.empty() && kind_of(0) == TypeKind::Json) return on_json();
    // clang-format off
    if (builtin == LocalDate) return result(hf::local_date(time(), text(1), ""));
    if (builtin == TimeOfDay) return result(hf::time_of_day(time(), text(1), ""));
    if (builtin == LocalBar) return result(hf::local_bar(time(), {args_[1].i64()}, text(2), ""));
    if (builtin == FormatTime) return result(hf::format_time(time(), text(1), text(2), ""));
    if (builtin == Like) return result(hf::like(text(0), text(1)));
    if (builtin == IsMatch) return result(hf::is_match(text(0), text(1), ""));
    if (builtin == Captures) return result(hf::captures(text(0), text(1), ""));
    if (builtin == ReplaceAll) return result(hf::replace_all(text(0), text(1), text(2), ""));
    // clang-format on
    return std::nullopt;
  }

 private:
  std::optional<Value> on_date() const {
    using enum Builtin;
    const Builtin builtin = call_.expr.builtin;
    if (builtin == Year) return result(hf::year(date(0)));
    if (builtin == Month) return result(hf::month(date(0)));
    if (builtin == Day) return result(hf::day(date(0)));
    if (builtin == Weekday) return result(hf::weekday(date(0)));
    if (builtin == DaysBetween) return result(hf::days_between(date(0), date(1)));
    if (builtin == AddDays) return result(hf::add_days(date(0), args_[1].i64(), ""));
    if (builtin == AddMonths) return result(hf::add_months(date(0), args_[1].i64(), ""));
    if (builtin == AtTime) return result(hf::at_time(date(0), {args_[1].i64()}, text(2), ""));
    return std::nullopt;
  }

  std::optional<Value> on_json() const {
    using enum Builtin;
    const Builtin builtin = call_.expr.builtin;
    const hf::Json json{text(0)};
    if (builtin == IsNull) return result(hf::is_null(json));
    if (builtin == JsonItems) return result(hf::items(json));
    if (builtin == Member && kind_of(1) == TypeKind::I64)
      return result(hf::member(json, args_[1].i64()));
    if (builtin == Member) return result(hf::member(json, text(1)));
    if (builtin != ReadJson) return std::nullopt;
    const TypeId wanted = types_.part(call_.expr.type, 0);
    std::string encoded;
    if (!hf::json_into(shape_of(types_, wanted), json, encoded)) return Value();
    std::string_view bytes = encoded;
    return Value::some(decode(types_, wanted, bytes));
  }

  std::optional<Value> parsed() const {
    const Type& wanted = types_[types_.part(call_.expr.type, 0)];
    if (wanted.kind == TypeKind::Date) return result(hf::parse_date(text(0)));
    if (wanted.kind == TypeKind::Json) return result(hf::parse_json(text(0)));
    if (wanted.kind != TypeKind::Decimal) return std::nullopt;
    const hf::decimal::Parsed number = hf::decimal::parse(args_[0].text(), wanted.digits.scale);
    const bool fits = number.is_number && number.is_exact &&
                      hf::decimal::fits(number.units, wanted.digits.precision);
    return fits ? Value::some(Value::integer(number.units)) : Value();
  }

  template <class T>
  Value result(const T& value) const {
    hf::Bytes encoded;
    hf::encode(encoded, value);
    std::string_view bytes = encoded.view();
    return decode(types_, call_.expr.type, bytes);
  }

  TypeKind kind_of(size_t index) const { return types_.kind(call_.expr.args[index].type); }
  hf::String text(size_t index) const { return args_[index].text(); }
  hf::Date date(size_t index) const { return {static_cast<int32_t>(args_[index].i64())}; }
  hf::Timestamp time() const { return {args_[0].i64()}; }

  const BuiltinCall& call_;
  const Types& types_;
  const Items& args_;
};

}  // namespace

std::optional<Value> apply_runtime_builtin(const BuiltinCall& call) try {
  return RuntimeCall(call).apply();
} catch (const hf::Error& error) {
  constexpr std::string_view kAfterSite = "error: ";
  const std::string_view message = error.what();
  call.evaluator.fail(call.expr.range,
                      message.substr(message.find(kAfterSite) + kAfterSite.size()));
}

}  // namespace hfc::interp
