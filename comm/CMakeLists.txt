target_sources(PascalTDMA PRIVATE src/Communicator.cpp src/Route.cpp src/TransportChoice.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
