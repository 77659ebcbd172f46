"""How much of the machine this process may use."""


def usable_cores() -> int:
    """The fewest that its CPU affinity and its container's CPU quota (cgroup v2 or v1) allow."""
    from loky import cpu_count  # Slow to import, and many commands need no count.

    return int(cpu_count())
