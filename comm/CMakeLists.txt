target_sources(PascalTDMA PRIVATE src/Communicator.cpp src/Rounds.cpp src/TransportChoice.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)

if(PascalTDMA_WITH_MPI)
  target_sources(PascalTDMA PRIVATE src/WithMpi.cpp)
  target_link_libraries(PascalTDMA PUBLIC MPI::MPI_CXX)
else()
  target_sources(PascalTDMA PRIVATE src/WithoutMpi.cpp)
endif()
