#include <gmock/gmock.h>

#include "interop/remoting/dynamic/framework_values.h"
#include "interop/remoting/dynamic/value_json.h"

namespace cilbridge::remoting {
namespace {

TEST(JsonValue, KeepsWhatItIsGiven) {
  for (const char* json : {"null", "[true,-1,18446744073709551615,0.1,12.50,79228162514264337593543950335]",
                           R"({"b":[],"a":{"c":"é\n\""}})", R"("\u009b\u007f")"}) {
    EXPECT_EQ(toJson(parseJsonValue(json)), json);
  }
  EXPECT_EQ(parseJsonValue(R"({"$type": "Cash"})").as<Value::Record>()->type, "Cash");
}

TEST(JsonValue, RefusesWhatIsNotJson) {
  for (const std::string& json :
       {std::string(), std::string("word"), std::string("[1,"), std::string("1 2"), std::string(100'000, '[')}) {
    EXPECT_THROW(parseJsonValue(json), UsageError) << json.substr(0, 10);
  }
}

TEST(FrameworkValues, TextSurvives) {
  const std::vector<std::pair<std::string, std::string>> cases{{"Decimal", "-0.050"},
                                                               {"Decimal", "79228162514264337593543950335"},
                                                               {"DateTime", R"("0001-01-01T00:00:00")"},
                                                               {"DateTime", R"("9999-12-31T23:59:59.9999999Z")"},
                                                               {"DateTimeOffset", R"("2024-02-29T00:30:00.25-09:30")"},
                                                               {"TimeSpan", R"("-10675199.02:48:05.4775808")"},
                                                               {"TimeSpan", R"("00:00:10")"},
                                                               {"DateOnly", R"("2024-02-29")"},
                                                               {"TimeOnly", R"("23:59:59.5")"},
                                                               {"Guid", R"("ff9619ff-8b86-d011-b42d-00c04fc964ff")"}};
  for (const auto& [type, json] : cases) {
    Value::Record record = toFields("System." + type, json[0] == '"' ? json.substr(1, json.size() - 2) : json);
    record.type = "System." + type;
    EXPECT_EQ(toJson(fromFields(record)), json);
  }
}

TEST(FrameworkValues, RefusesWhatTheTypeCannotHold) {
  const std::vector<std::pair<std::string, std::string>> cases{{"Decimal", "79228162514264337593543950336"},
                                                               {"Decimal", "1."},
                                                               {"DateOnly", "2023-02-29"},
                                                               {"DateOnly", "0000-01-01"},
                                                               {"TimeOnly", "24:00"},
                                                               {"TimeSpan", "10675199.02:48:05.4775808"},
                                                               {"DateTimeOffset", "2024-01-01T00:00"},
                                                               {"Guid", ""}};
  for (const auto& wrong : cases) {
    EXPECT_THAT([&] { toFields("System." + wrong.first, wrong.second); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr("such as")))
        << wrong.second;
  }
}

TEST(Description, ShortensNames) {
  EXPECT_EQ(shortNameOf("System.Collections.Generic.Dictionary`2[System.String,A.B+C[,][]][]"),
            "Dictionary<String, C[,][]>[]");
}

}  // namespace
}  // namespace cilbridge::remoting
