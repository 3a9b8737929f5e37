#include <fmt/core.h>

#include <fstream>

#include "host/cli/commands.h"

namespace cilbridge::host {
namespace {

// The first line, without what editors put around it.
std::string readToken(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string token;
  std::ifstream file(path);
  std::getline(file, token);
  if (token.starts_with(kByteOrderMark)) token.erase(0, kByteOrderMark.size());
  token.erase(token.find_last_not_of(" \t\r") + 1);
  if (token.empty()) throw CLI::ValidationError("--token-file", fmt::format("cannot read a token from '{}'", path));
  return token;
}

}  // namespace

// There is no --token: other users can read a command line.
void addCredentialOptions(CLI::App& command, rpc::Credentials& credentials) {
  const auto setToken = [&credentials](const std::string& path) { credentials.token = readToken(path); };
  command.add_option_function<std::string>("--token-file", setToken, "The secret for TCP or TLS; or CILBRIDGE_TOKEN")
      ->type_name("FILE");
  command.add_option("--cert", credentials.certificate, "This side's TLS certificate; or CILBRIDGE_TLS_CERT")
      ->type_name("PEM");
  command.add_option("--key", credentials.key, "That certificate's key; or CILBRIDGE_TLS_KEY")->type_name("PEM");
  command.add_option("--ca", credentials.authority, "Who must have signed the other side's; or CILBRIDGE_TLS_CA")
      ->type_name("PEM");
}

}  // namespace cilbridge::host
