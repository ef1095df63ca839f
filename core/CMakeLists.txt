target_sources(PascalTDMA PRIVATE src/Footprint.cpp src/Lines.cpp src/Options.cpp src/Shape.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
