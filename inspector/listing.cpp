#include "inspector/listing.h"

#include "inspector/inspector.h"

namespace cilbridge::inspector {

void writeListing(const metadata::Image& image, Listing& listing, Output& output) {
  if (listing.wantsManifest) writeManifest(image, output);
  if (listing.wantsReferences) writeReferences(image, output);
  if (listing.wantsResources) writeResources(image, output);
  if (listing.types.isWanted) listing.types.isFound |= writeTypes(image, listing.types.name, output);
  if (listing.tables.isWanted) listing.tables.isFound |= writeTables(image, listing.tables.name, output);
  if (listing.il.isWanted) listing.il.isFound |= writeIl(image, listing.il.name, output);
}

}  // namespace cilbridge::inspector
