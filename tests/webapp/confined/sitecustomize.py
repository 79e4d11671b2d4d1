"""On the PYTHONPATH of a stack, this keeps its processes from looking up or calling any address but the test's own."""

import os
import sys

OWN = ("127.0.0.1", int(os.environ["ONLY_PORT"]))


def confine(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != OWN[0]:
        raise OSError("names are not looked up in this test")
    if event == "socket.connect" and isinstance(arguments[1], tuple) and arguments[1][:2] != OWN:
        raise OSError("only the test's own server may be called")


sys.addaudithook(confine)
