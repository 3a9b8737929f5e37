#include "registry-free-resolver/config_file.h"

#include <expat.h>
#include <iconv.h>

#include <memory>

#include "metadata/error.h"
#include "metadata/file_bytes.h"

namespace cilbridge::resolver {
namespace {

constexpr int kByteValues = 256;

// expat knows only Unicode and Latin-1, and older tools declare a code page such as windows-1252.
int describeCodePage(void* /*unused*/, const XML_Char* name, XML_Encoding* encoding) {
  iconv_t converter = iconv_open("UTF-32LE", name);
  if (reinterpret_cast<intptr_t>(converter) == -1) return XML_STATUS_ERROR;
  *encoding = {};
  for (int value = 0; value < kByteValues; ++value) {
    char byte = static_cast<char>(value);
    int character = -1;  // stays so for a byte that is no character by itself
    char* from = &byte;
    char* to = reinterpret_cast<char*>(&character);
    size_t fromSize = sizeof byte;
    size_t toSize = sizeof character;
    iconv(converter, &from, &fromSize, &to, &toSize);
    encoding->map[value] = character;
  }
  iconv_close(converter);
  return XML_STATUS_OK;
}

class ConfigParser {
 public:
  ConfigParser() {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), &onStart, &onEnd);
    XML_SetUnknownEncodingHandler(parser_.get(), &describeCodePage, nullptr);
  }

  ConfigElement parse(std::string_view text, const std::string& path) {
    if (XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) == XML_STATUS_OK) {
      return std::move(open_.front());
    }
    const XML_Error code = XML_GetErrorCode(parser_.get());
    if (code == XML_ERROR_NO_ELEMENTS && open_.size() == 1) return {};
    const std::string cause = code == XML_ERROR_ABORTED
                                  ? fmt::format("nested more than {} levels deep", kMaxConfigDepth)
                                  : XML_ErrorString(code);
    throw Error(ErrorKind::FileLoad,
                fmt::format("{}: line {}: {}", path, XML_GetCurrentLineNumber(parser_.get()), cause), path);
  }

 private:
  static void onStart(void* self, const XML_Char* name, const XML_Char** attributes) {
    static_cast<ConfigParser*>(self)->open(name, attributes);
  }

  static void onEnd(void* self, const XML_Char* /*name*/) { static_cast<ConfigParser*>(self)->close(); }

  void open(std::string_view name, const XML_Char** attributes) {
    if (open_.size() > kMaxConfigDepth) XML_StopParser(parser_.get(), XML_FALSE);
    ConfigElement& element = open_.emplace_back();
    element.name = name.substr(name.rfind(':') + 1);
    element.line = XML_GetCurrentLineNumber(parser_.get());
    for (; *attributes != nullptr; attributes += 2) element.attributes.emplace_back(attributes[0], attributes[1]);
  }

  void close() {
    ConfigElement element = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(element));
  }

  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr), &XML_ParserFree};
  std::vector<ConfigElement> open_{1};  // the document, and the elements whose end is still to come
};

void gatherDescendants(const ConfigElement& parent, std::string_view name, std::vector<const ConfigElement*>& found) {
  for (const ConfigElement& child : parent.children) {
    if (child.name == name) found.push_back(&child);
    gatherDescendants(child, name, found);
  }
}

}  // namespace

std::string ConfigElement::attribute(std::string_view key) const {
  for (const auto& [candidate, value] : attributes) {
    if (candidate == key) return value;
  }
  return {};
}

std::vector<const ConfigElement*> ConfigElement::descendantsNamed(std::string_view wanted) const {
  std::vector<const ConfigElement*> found;
  gatherDescendants(*this, wanted, found);
  return found;
}

ConfigElement readConfigFile(const std::string& path) {
  const metadata::FileBytes file(path);
  if (file.bytes().size() > kMaxConfigFileSize) {
    throw Error(ErrorKind::FileLoad, fmt::format("{}: larger than the limit of {} bytes", path, kMaxConfigFileSize),
                path);
  }
  return ConfigParser().parse({reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()}, path);
}

}  // namespace cilbridge::resolver
