"""This machine's addresses on its networks, from its list of interfaces. No packet is sent."""

import ipaddress
import re
import socket

import psutil

_WIRELESS = re.compile(r"wl.*|wi-?fi.*|wireless.*", re.I)
_WIRED = re.compile(r"(en|eth|em)[\w.]*|ethernet.*", re.I)
# Windows calls a hypervisor's adapter "Ethernet 2", so only its maker's prefix gives it away.
_HYPERVISOR = re.compile(r"0a:00:27|00:50:56:c0")


def local_addresses() -> list[tuple[str, str]]:
    """Each address and its interface, with the likeliest to be the room's first: Wi-Fi, then a cable."""
    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    ranked = []
    for name, entries in psutil.net_if_addrs().items():
        is_virtual = any(_HYPERVISOR.match(entry.address.lower().replace("-", ":")) for entry in entries)
        kind = 2 if is_virtual else 0 if _WIRELESS.fullmatch(name) else 1 if _WIRED.fullmatch(name) else 2
        for entry in entries:
            if name in running and entry.family == socket.AF_INET:
                address = ipaddress.ip_address(entry.address)
                ranked += [] if address.is_loopback else [(address.is_link_local, kind, name, str(address))]
    return [(address, name) for _, _, name, address in sorted(ranked)]
