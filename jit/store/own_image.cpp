#include "jit/store/own_image.h"

#include <link.h>

#include <algorithm>

#include "metadata/arena.h"

namespace cilbridge::jit {

namespace {

metadata::Blob buildIdAmong(metadata::Blob notes) {
  constexpr size_t kNoteAlignment = 4;
  for (metadata::BlobReader reader(notes); !reader.atEnd();) {
    const auto note = reader.read<Elf64_Nhdr>();
    reader.readBytes(alignUp(note.n_namesz, kNoteAlignment));
    const metadata::Blob contents = reader.readBytes(alignUp(note.n_descsz, kNoteAlignment));
    if (note.n_type == NT_GNU_BUILD_ID) return contents;
  }
  return {};
}

int describeIfOwn(dl_phdr_info* object, size_t /*size*/, void* result) {
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  const uintptr_t ownCode = reinterpret_cast<uintptr_t>(&describeIfOwn) - object->dlpi_addr;
  const auto holdsOwnCode = [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && ownCode - segment.p_vaddr < segment.p_memsz;
  };
  if (std::none_of(segments.begin(), segments.end(), holdsOwnCode)) return 0;

  auto& image = *static_cast<OwnImage*>(result);
  image.base = object->dlpi_addr;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD) image.size = std::max(image.size, segment.p_vaddr + segment.p_memsz);
    if (segment.p_type == PT_NOTE && image.buildId.empty()) {
      image.buildId = buildIdAmong({reinterpret_cast<const uint8_t*>(image.base + segment.p_vaddr), segment.p_memsz});
    }
  }
  return 1;
}

}  // namespace

OwnImage OwnImage::find() {
  OwnImage image;
  dl_iterate_phdr(describeIfOwn, &image);
  return image;
}

}  // namespace cilbridge::jit
