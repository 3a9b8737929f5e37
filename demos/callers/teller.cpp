// usage: teller Bank.dll | ADDRESS

#include <cilbridge.hpp>
#include <iostream>

// The same code serves for a bank in this process and for one in another.
void trade(const cilbridge::Object& bank) {
  bank.call("Transfer", "Ada", "Zoë", 100);
  try {
    bank.call("Transfer", "Ada", "Zoë", 1'000'000);
  } catch (const cilbridge::Error& refusal) {
    std::cout << "Caught " << refusal.type() << ": " << refusal.what() << '\n';
  }
  for (const std::string& account : bank.call<std::vector<std::string>>("Accounts")) {
    std::cout << account << " has " << bank.call<int64_t>("Balance", account) << " cents\n";
  }
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: teller Bank.dll | ADDRESS");
  const std::string where = argv[1];
  if (where.ends_with(".dll")) {
    const cilbridge::Runtime runtime;
    trade(runtime.load(where).type("Bank.Branch").create());
  } else {
    trade(cilbridge::connect(where));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
