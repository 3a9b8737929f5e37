// Passes each line of its input through a C# plug-in, and loads the plug-in again whenever its file has changed.

#include <cilbridge.hpp>
#include <filesystem>
#include <iostream>

namespace fs = std::filesystem;

class Plugin {
 public:
  // A loaded file is mapped into memory, so this loads a copy, and the compiler is free to overwrite the original.
  Plugin(const cilbridge::Runtime& runtime, const fs::path& file, const fs::path& copy, int linesSoFar)
      : builtAt_(fs::last_write_time(file)),
        assembly_(runtime.load(copyOf(file, copy), CILBRIDGE_CONTEXT)),
        filter_(assembly_.type("Plugin.Filter").create(linesSoFar)),
        log_(filter_.subscribe("Logged", [](const std::string& text) { std::cout << "[plug-in] " << text << '\n'; })) {
    filter_.call("Start");
  }

  bool isOlderThan(const fs::path& file) const { return builtAt_ != fs::last_write_time(file); }
  std::string apply(const std::string& line) const { return filter_.call<std::string>("Apply", line); }

  // Frees its code, types and statics, and returns the state that the next version takes over.
  int unload() const {
    const int lines = filter_.get<int>("Lines");
    assembly_.unload();
    return lines;
  }

 private:
  static std::string copyOf(const fs::path& file, const fs::path& folder) {
    fs::remove_all(folder);
    fs::copy(file.parent_path(), folder, fs::copy_options::recursive);
    return folder / file.filename();
  }

  fs::file_time_type builtAt_;
  cilbridge::Assembly assembly_;
  cilbridge::Object filter_;
  cilbridge::Subscription log_;
};

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: host PLUGIN.dll");
  const fs::path file = fs::absolute(argv[1]);
  const fs::path copy = file.parent_path() += ".loaded";

  const cilbridge::Runtime runtime;
  std::optional<Plugin> plugin(std::in_place, runtime, file, copy, 0);
  for (std::string line; std::getline(std::cin, line);) {
    if (plugin->isOlderThan(file)) {
      const int lines = plugin->unload();
      std::cout << "[host] unloaded the old plug-in\n";
      plugin.emplace(runtime, file, copy, lines);
    }
    std::cout << plugin->apply(line) << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
