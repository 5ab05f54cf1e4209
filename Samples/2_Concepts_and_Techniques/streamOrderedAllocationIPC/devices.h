// What this machine's GPUs can share.
#pragma once

#include <vector>

// Waives unless other processes can use this device and import its pools and events.
void requireSharing(int device);

// One device for each worker. `owner`, which holds the pool, must be current.
std::vector<int> chooseWorkerDevices(int owner, int workers);
