// What a program makes and then names by a handle, beside the engine's streams and events. A reset discards them all.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "base/cleanup.hpp"
#include "engine/device/graph.hpp"
#include "engine/device/virtual_memory.hpp"
#include "frontends/cudart/cuda_api.hpp"

namespace wc::cudart {

template <class Handle, class Object, cudaError_t ifUnknown = cudaErrorInvalidValue>
class HandleTable {
 public:
  Handle add(Object object) {
    return objects_.emplace(reinterpret_cast<Handle>(engine::newHandle()), std::move(object)).first->first;
  }
  Object& operator[](Handle handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), ifUnknown);
    return found->second;
  }
  void remove(Handle handle) { require(objects_.erase(handle) == 1, ifUnknown); }
  std::map<Handle, Object>& all() { return objects_; }

 private:
  std::map<Handle, Object> objects_;
};

/// Each allocation is still one of its own, so that bounds are exact. A pool only keeps the books.
struct Pool {
  uint64_t mostBytes = UINT64_MAX, releaseThreshold = 0;
  std::array<int, 3> reuse = {1, 1, 1};
  uint64_t used = 0, usedHigh = 0, reserved = 0, reservedHigh = 0;
};

struct Array {
  cudaChannelFormatDesc format{};
  cudaExtent extent{};  ///< As it was asked for, with zeros for the axes that it lacks.
  unsigned flags = 0;
  uint64_t address = 0;

  size_t texelBytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  cudaPitchedPtr volume() const {
    return {reinterpret_cast<void*>(address), extent.width * texelBytes(), extent.width,
            std::max<size_t>(extent.height, 1)};
  }
};

struct GraphExec {
  engine::Graph graph;
  unsigned long long flags = 0;
  engine::VectorClock lastEnd;
};

/// Of cuMemCreate.
struct Physical {
  std::shared_ptr<engine::PhysicalMemory> memory;
  bool isShareable = false;
  unsigned char compression = 0;  ///< A hint.
  uint32_t holders = 1;
};

/// Memory of another process.
struct Opened {
  uint64_t address = 0, count = 0;
};

struct Objects {
  HandleTable<cudaMemPool_t, std::shared_ptr<Pool>> pools;
  cudaMemPool_t defaultPool = pools.add(std::make_shared<Pool>()), currentPool = defaultPool;
  /// By address: takes an allocation off its pool's books.
  std::map<uint64_t, Cleanup> pooled;

  HandleTable<cudaGraph_t, std::shared_ptr<engine::Graph>> graphs;
  HandleTable<cudaGraphExec_t, std::shared_ptr<GraphExec>> execs;
  /// The lists that calls on nodes have pointed the program to.
  std::map<cudaGraphNode_t, std::vector<void*>> argumentLists;
  uint64_t graphBytesHigh = 0;

  HandleTable<cudaArray_const_t, Array, cudaErrorInvalidResourceHandle> arrays;
  std::map<uint64_t, Cleanup> textures;  ///< Surfaces too.

  std::map<std::pair<engine::StreamHandle, cudaStreamAttrID>, cudaStreamAttrValue> streamAttributes;
  std::map<uint64_t, unsigned> hostFlags;

  HandleTable<void*, Physical> physical;
  std::set<engine::EventHandle> shareableEvents;
  std::map<uint64_t, Opened> opened;  ///< By the number of its file.

  void dropUnusedPhysical() {
    std::erase_if(physical.all(),
                  [](const auto& entry) { return entry.second.holders == 0 && entry.second.memory.use_count() == 1; });
  }

  /// The same one each time.
  cudaGraph_t handleFor(const std::shared_ptr<engine::Graph>& graph) {
    for (const auto& [handle, known] : graphs.all()) {
      if (known == graph) return handle;
    }
    return graphs.add(graph);
  }
};

}  // namespace wc::cudart
