#include "interop/remoting/dynamic/framework_values.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <chrono>

namespace cilbridge::remoting {
namespace {

using Fields = std::vector<Value::Field>;
using Mantissa = __uint128_t;
using Ticks = std::chrono::duration<int64_t, std::ratio<1, 10'000'000>>;

constexpr std::chrono::sys_days kYearOne{std::chrono::year(1) / 1 / 1};
constexpr size_t kFractionDigits = 7;
constexpr unsigned kKindShift = 62;  // in a DateTime; 1 is UTC
constexpr uint64_t kUtcKind = uint64_t{1} << kKindShift;
constexpr unsigned kScaleShift = 16;  // in a decimal's flags, whose sign is the number's
constexpr size_t kMaxDecimalScale = 28;
constexpr unsigned kMantissaBits = 96;
constexpr unsigned kLowBits = 64;
constexpr std::string_view kGuidBytes = "defghijk";

// Reads text from the left. What does not match throws, and toFields says what would have.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  static void require(bool condition) {
    if (!condition) throw UsageError("");
  }
  bool take(char letter) { return rest_.starts_with(letter) && (rest_.remove_prefix(1), true); }
  void expect(char letter) { require(take(letter)); }
  size_t digitsAhead() const { return std::min(rest_.find_first_not_of("0123456789"), rest_.size()); }
  bool hasAfterDigits(char letter) const { return rest_.substr(digitsAhead()).starts_with(letter); }
  bool isAtEnd() const { return rest_.empty(); }

  uint32_t number(size_t digits, uint32_t max = UINT32_MAX, int base = 10) {
    uint32_t value = 0;
    require(digits <= rest_.size());
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + digits, value, base);
    require(error == std::errc() && end == rest_.data() + digits && value <= max);
    rest_.remove_prefix(digits);
    return value;
  }
  uint32_t hex(size_t digits) { return number(digits, UINT32_MAX, 16); }

  std::chrono::days date() {
    const std::chrono::year year(static_cast<int>(number(4)));
    expect('-');
    const std::chrono::month month(number(2));
    expect('-');
    const std::chrono::year_month_day day = year / month / std::chrono::day(number(2));
    require(day.ok() && std::chrono::sys_days(day) >= kYearOne);
    return std::chrono::sys_days(day) - kYearOne;
  }

  std::chrono::minutes hoursAndMinutes(uint32_t maxHours) {
    const std::chrono::hours hours(number(2, maxHours));
    expect(':');
    return hours + std::chrono::minutes(number(2, 59));
  }

  Ticks time() {
    Ticks time = hoursAndMinutes(23);
    if (take(':')) time += std::chrono::seconds(number(2, 59));
    if (!take('.')) return time;
    int64_t fraction = 0;
    for (size_t i = 0; i < kFractionDigits; ++i) fraction = fraction * 10 + (digitsAhead() != 0 ? number(1) : 0);
    return time + Ticks(fraction);
  }

  Ticks dateAndTime() {
    const Ticks midnight = date();
    return take('T') ? midnight + time() : midnight;
  }

 private:
  std::string_view rest_;
};

uint64_t bitsIn(const Value::Record& record, std::string_view name) {
  const Value* value = record.find(name);
  if (value != nullptr && value->as<int64_t>() != nullptr) return static_cast<uint64_t>(*value->as<int64_t>());
  return value != nullptr && value->as<uint64_t>() != nullptr ? *value->as<uint64_t>() : 0;
}

std::string dateText(std::chrono::days days) {
  const std::chrono::year_month_day date(kYearOne + days);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string timeText(uint64_t ticks) {
  const std::chrono::hh_mm_ss time{Ticks(ticks % Ticks(std::chrono::days(1)).count())};
  std::string fraction = fmt::format(".{:07}", time.subseconds().count());
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return fmt::format("{:02}:{:02}:{:02}{}", time.hours().count(), time.minutes().count(), time.seconds().count(),
                     fraction);
}

std::string dateAndTimeText(uint64_t data) {
  const uint64_t ticks = data % kUtcKind;
  return dateText(std::chrono::floor<std::chrono::days>(Ticks(ticks))) + "T" + timeText(ticks);
}

std::string printDecimal(const Value::Record& record) {
  const auto flags = static_cast<int32_t>(bitsIn(record, "_flags"));
  const size_t scale = static_cast<uint8_t>(flags >> kScaleShift);
  std::string digits =
      fmt::format("{:0{}}", Mantissa{bitsIn(record, "_hi32")} << kLowBits | bitsIn(record, "_lo64"), scale + 1);
  if (scale != 0) digits.insert(digits.size() - scale, ".");
  return (flags < 0 ? "-" : "") + digits;
}

Fields scanDecimal(Scanner& in) {
  const int64_t sign = in.take('-') ? INT32_MIN : 0;
  Mantissa mantissa = 0;
  const auto takeDigits = [&] {
    const size_t count = in.digitsAhead();
    Scanner::require(count != 0);
    for (size_t i = 0; i < count; ++i) {
      mantissa = mantissa * 10 + in.number(1);
      Scanner::require(mantissa >> kMantissaBits == 0);
    }
    return count;
  };
  takeDigits();
  const size_t scale = in.take('.') ? takeDigits() : 0;
  Scanner::require(scale <= kMaxDecimalScale);
  return {{"_flags", {sign | static_cast<int64_t>(scale << kScaleShift)}},
          {"_hi32", {static_cast<uint64_t>(mantissa >> kLowBits)}},
          {"_lo64", {static_cast<uint64_t>(mantissa)}}};
}

std::string printDateTime(const Value::Record& record) {
  const uint64_t data = bitsIn(record, "_dateData");
  return dateAndTimeText(data) + (data >> kKindShift == 1 ? "Z" : "");
}

Fields scanDateTime(Scanner& in) {
  const auto ticks = static_cast<uint64_t>(in.dateAndTime().count());
  return {{"_dateData", {ticks | (in.take('Z') ? kUtcKind : 0)}}};
}

// Its DateTime, which is UTC, has been made text already.
std::string printDateTimeOffset(const Value::Record& record) {
  const Value* utc = record.find("_dateTime");
  Scanner in(utc != nullptr && utc->as<std::string>() != nullptr ? std::string_view(*utc->as<std::string>()) : "");
  const auto minutes = static_cast<int16_t>(bitsIn(record, "_offsetMinutes"));
  const Ticks local = in.dateAndTime() + std::chrono::minutes(minutes);
  return fmt::format("{}{}{:02}:{:02}", dateAndTimeText(local.count()), minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                     std::abs(minutes) % 60);
}

Fields scanDateTimeOffset(Scanner& in) {
  constexpr uint32_t kMaxOffsetHours = 14;
  const Ticks local = in.dateAndTime();
  std::chrono::minutes offset{};
  if (in.take('-')) {
    offset = -in.hoursAndMinutes(kMaxOffsetHours);
  } else if (!in.take('Z')) {
    in.expect('+');
    offset = in.hoursAndMinutes(kMaxOffsetHours);
  }
  Scanner::require(local >= offset);
  return {{"_dateTime", {dateAndTimeText((local - offset).count())}}, {"_offsetMinutes", {int64_t{offset.count()}}}};
}

std::string printTimeSpan(const Value::Record& record) {
  const uint64_t bits = bitsIn(record, "_ticks");
  const bool isNegative = static_cast<int64_t>(bits) < 0;
  const uint64_t ticks = isNegative ? -bits : bits;
  const uint64_t days = ticks / Ticks(std::chrono::days(1)).count();
  return fmt::format("{}{}{}", isNegative ? "-" : "", days != 0 ? fmt::format("{}.", days) : "", timeText(ticks));
}

Fields scanTimeSpan(Scanner& in) {
  constexpr uint32_t kMaxDays = std::chrono::floor<std::chrono::days>(Ticks::max()).count();
  const bool isNegative = in.take('-');
  const Ticks days = std::chrono::days(in.hasAfterDigits('.') ? in.number(in.digitsAhead(), kMaxDays) : 0);
  in.take('.');
  const uint64_t ticks = static_cast<uint64_t>(days.count()) + in.time().count();
  Scanner::require(ticks <= uint64_t{INT64_MAX} + (isNegative ? 1 : 0));
  return {{"_ticks", {static_cast<int64_t>(isNegative ? -ticks : ticks)}}};
}

std::string printDateOnly(const Value::Record& record) {
  return dateText(std::chrono::days(static_cast<uint32_t>(bitsIn(record, "_dayNumber"))));
}

Fields scanDateOnly(Scanner& in) { return {{"_dayNumber", {int64_t{in.date().count()}}}}; }

std::string printTimeOnly(const Value::Record& record) { return timeText(bitsIn(record, "_ticks")); }

Fields scanTimeOnly(Scanner& in) { return {{"_ticks", {in.time().count()}}}; }

std::string printGuid(const Value::Record& record) {
  std::string text =
      fmt::format("{:08x}-{:04x}-{:04x}", static_cast<uint32_t>(bitsIn(record, "_a")),
                  static_cast<uint16_t>(bitsIn(record, "_b")), static_cast<uint16_t>(bitsIn(record, "_c")));
  for (const char field : kGuidBytes) {
    text += fmt::format("{}{:02x}", field == 'd' || field == 'f' ? "-" : "", bitsIn(record, std::string{'_', field}));
  }
  return text;
}

Fields scanGuid(Scanner& in) {
  Fields fields{{"_a", {int64_t{static_cast<int32_t>(in.hex(2 * sizeof(int32_t)))}}}};
  for (const char* field : {"_b", "_c"}) {
    in.expect('-');
    fields.push_back({field, {int64_t{static_cast<int16_t>(in.hex(2 * sizeof(int16_t)))}}});
  }
  for (const char field : kGuidBytes) {
    if (field == 'd' || field == 'f') in.expect('-');
    fields.push_back({{'_', field}, {uint64_t{in.hex(2)}}});
  }
  return fields;
}

struct TextForm {
  std::string_view type;
  std::string_view example;
  std::string (*print)(const Value::Record& record);
  Fields (*scan)(Scanner& in);
};

constexpr auto kTextForms = std::to_array<TextForm>({
    {"System.Decimal", "-12.50", printDecimal, scanDecimal},
    {"System.DateTime", "2024-02-29T13:30:00Z", printDateTime, scanDateTime},
    {"System.DateTimeOffset", "2024-02-29T13:30:00+01:00", printDateTimeOffset, scanDateTimeOffset},
    {"System.TimeSpan", "1.02:03:04.5", printTimeSpan, scanTimeSpan},
    {"System.DateOnly", "2024-02-29", printDateOnly, scanDateOnly},
    {"System.TimeOnly", "13:30:00", printTimeOnly, scanTimeOnly},
    {"System.Guid", "6f9619ff-8b86-d011-b42d-00c04fc964ff", printGuid, scanGuid},
});

const TextForm* textFormOf(std::string_view typeName) {
  for (const TextForm& form : kTextForms) {
    if (form.type == typeName) return &form;
  }
  return nullptr;
}

}  // namespace

bool isNullable(const Description& description, const std::string& typeName) {
  constexpr std::string_view kPrefix = "System.Nullable`1[";
  if (!typeName.starts_with(kPrefix)) return false;
  const TypeDescription& type = description.typeNamed(typeName);
  // The description is the peer's, and one that had a Nullable hold another could be followed for ever.
  return type.form == Form::Struct && type.fields.size() == 2 && type.fields[0].type == "System.Boolean" &&
         description.typeNamed(type.fields[0].type).form == Form::Scalar && !type.fields[1].type.starts_with(kPrefix);
}

bool isKeyedByText(const Description& description, const std::string& typeName) {
  const TypeDescription& type = description.typeNamed(typeName);
  const TypeDescription& item = description.typeNamed(type.detail);
  const std::string_view definition = std::string_view(typeName).substr(0, typeName.find('['));
  return type.form == Form::List && definition.ends_with("`2") && !typeName.ends_with("[]") &&
         type.detail.starts_with("System.Collections.Generic.KeyValuePair`2[System.String,") &&
         item.form == Form::Struct && item.fields.size() == 2;
}

Value fromFields(Value::Record record) {
  const TextForm* form = textFormOf(record.type);
  if (form == nullptr) return {std::move(record)};
  try {
    std::string text = form->print(record);
    return form->print == printDecimal ? Value{Value::Decimal{std::move(text)}} : Value{std::move(text)};
  } catch (const UsageError&) {
    return {std::move(record)};  // its fields are not a value of the type
  }
}

bool isWrittenAsText(std::string_view typeName) { return textFormOf(typeName) != nullptr; }

Value::Record toFields(std::string_view typeName, std::string_view text) {
  const TextForm& form = *textFormOf(typeName);
  try {
    Scanner in(text);
    Fields fields = form.scan(in);
    Scanner::require(in.isAtEnd());
    return {.fields = std::move(fields)};
  } catch (const UsageError&) {
    throw UsageError(fmt::format("'{}' is not a {}, such as {}", text, typeName, form.example));
  }
}

}  // namespace cilbridge::remoting
