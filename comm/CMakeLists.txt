target_sources(PascalTDMA PRIVATE src/Channel.cpp src/Communicator.cpp src/DefaultThreads.cpp src/Rounds.cpp
                                  src/TransportChoice.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)

if(PascalTDMA_WITH_MPI)
  target_sources(PascalTDMA PRIVATE src/WithMpi.cpp)
  target_link_libraries(PascalTDMA PUBLIC MPI::MPI_CXX)
else()
  target_sources(PascalTDMA PRIVATE src/WithoutMpi.cpp)
endif()

if(PascalTDMA_WITH_NCCL)
  target_sources(PascalTDMA PRIVATE src/Nccl.cpp)
  target_include_directories(PascalTDMA SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(PascalTDMA PRIVATE ${NCCL_LIBRARY})
endif()
