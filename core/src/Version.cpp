#include <PascalTDMA/Version.hpp>

const char* PascalTDMA::version() { return PASCALTDMA_VERSION_STRING; }
