#pragma once

#include <string>

#include "inspector/output.h"
#include "metadata/image.h"

namespace cilbridge::inspector {

struct Selection {
  std::string name;  // empty for everything
  bool isWanted = false;
  bool isFound = false;  // in some image so far
};

// The parts of an image that are to be shown.
struct Listing {
  bool wantsManifest = false;
  bool wantsReferences = false;
  bool wantsResources = false;
  Selection types;
  Selection tables;
  Selection il;
};

// Both throw BadImage when they meet what is malformed.
void writeListing(const metadata::Image& image, Listing& listing, Output& output);
std::string listingInJson(const metadata::Image& image, Listing& listing);  // one object, on one line

}  // namespace cilbridge::inspector
