// What this machine's GPUs can share.
#pragma once

#include <vector>

// Waives unless other processes can use this device and import its pools and events.
void requireSharing(int device);

// Every process pays for a CUDA context, and half of that is a stack for each thread that the GPU
// can hold. This gives the stacks back; CUDA makes them again for a kernel that needs them.
void shrinkContext();

// One device for each worker. `owner`, which holds the pool, must be current.
std::vector<int> chooseWorkerDevices(int owner, int workers);
