"""Whose a connection from this machine is. Only Linux tells."""

import os
import socket
import struct
from ipaddress import ip_address

Address = tuple[str, int]
_NETLINK_SOCK_DIAG = 4
_BY_FAMILY = 20
_HEADER = struct.Struct("=IHHII")
_ANY_STATE = _NO_COOKIE = 0xFFFFFFFF


def is_own_account(client: Address, server: Address) -> bool | None:
    """Whether the client's socket is of the account that runs this process.

    None where the system cannot tell, which it shows by not finding the server's own listening socket either.
    """
    if (account := _account_of(client, server)) is not None:
        return account == os.geteuid()
    return None if _account_of(server, (server[0], 0)) is None else False


def _account_of(here: Address, there: Address) -> int | None:
    """The kernel is asked for that one socket. One that has been closed has no inode, and is nobody's."""
    ends = [ip_address(host.removeprefix("::ffff:").partition("%")[0]) for host, _ in (here, there)]
    ports = struct.pack("!HH", here[1], there[1])
    which = ports + b"".join(each.packed.ljust(16, b"\0") for each in ends)
    family = socket.AF_INET if ends[0].version == 4 else socket.AF_INET6
    request = struct.pack("=BBxxI36sIII", family, socket.IPPROTO_TCP, _ANY_STATE, which, 0, _NO_COOKIE, _NO_COOKIE)
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(_HEADER.pack(_HEADER.size + len(request), _BY_FAMILY, 1, 0, 0) + request)
            reply = kernel.recv(4096)
    except (OSError, AttributeError):
        return None
    if _HEADER.unpack_from(reply)[1] != _BY_FAMILY:
        return None
    found, account, inode = struct.unpack_from("=4x4s56xII", reply, _HEADER.size)
    return int(account) if found == ports and inode else None
