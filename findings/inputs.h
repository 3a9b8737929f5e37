#pragma once

#include <functional>
#include <string>
#include <vector>

#include "findings/finding.h"
#include "findings/folder.h"

namespace cilbridge::findings {

// Files of one folder that the user asked for.
struct InputGroup {
  Folder folder;
  std::vector<std::string> names;
  bool isNamedByUser = false;  // and not found in a folder or package
};

// Expands files, folders (with their subfolders) and .nupkg packages. A path that cannot be read joins the errors.
std::vector<InputGroup> expandInputs(const std::vector<std::string>& paths, Report& report);

// Calls `visit` for each managed file of the group. If one is unreadable, or `visit` throws Error, that joins the
// report's errors and the others are still visited. A native library is skipped with a note unless the user named it.
void forEachImage(const InputGroup& group, Report& report,
                  const std::function<void(const std::string& name, const metadata::Image&)>& visit);

}  // namespace cilbridge::findings
