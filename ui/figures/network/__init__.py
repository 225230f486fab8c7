"""The drawing of a network, for every view that shows one."""
