target_sources(PascalTDMA PRIVATE src/Distribution.cpp src/FaultLog.cpp src/KernelsDouble.cpp src/KernelsFloat.cpp src/TeamShape.cpp src/TileShape.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
