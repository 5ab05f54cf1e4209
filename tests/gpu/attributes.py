"""Values of cudaDeviceAttr, for a probe's `attributes`."""

NUMBERS = {
    "multiprocessors": 16,
    "map_host_memory": 19,
    "compute_mode": 20,
    "unified_addressing": 41,
    "compute_capability": 75,
    "managed_memory": 83,
    "concurrent_managed_access": 89,
    "cooperative_launch": 95,
    "shared_memory_per_block": 97,
    "host_registration": 99,
    "memory_pools": 115,
    "pool_handle_types": 119,
    "interprocess_events": 125,
}


def faked(**values):
    return " ".join(f"{NUMBERS[name]} {value}" for name, value in values.items())
