"""Stands between Netledger and a real DNS server, to watch requests and to spoil replies."""

import socket
import socketserver
import threading
from contextlib import suppress

import dns.message
import dns.rdatatype


class DnsRelay(socketserver.ThreadingTCPServer):
    """`asked` has the type of each request.

    `on_request(type, wire)` gives the request to pass on. `on_transfer(number, wire)` gives the bytes to send for a
    message of a transfer, or None to hang up.
    """

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = ("127.0.0.1", port)
        self.url = f"dns://127.0.0.1:{self.server_address[1]}"
        self.asked = []
        self.heal()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def heal(self):
        self.on_request = lambda asked, wire: wire
        self.on_transfer = lambda number, wire: framed(wire)


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        relay, wire = self.server, _message(self.rfile)
        request = dns.message.from_wire(wire, keyring=False)
        asked = "UPDATE" if request.opcode() else dns.rdatatype.to_text(request.question[0].rdtype)
        relay.asked.append(asked)
        with suppress(OSError), socket.create_connection(relay.upstream, 5) as server, server.makefile("rb") as replies:
            server.sendall(framed(relay.on_request(asked, wire)))
            number = 0
            while reply := _message(replies):
                if (sent := relay.on_transfer(number, reply) if asked == "AXFR" else framed(reply)) is None:
                    return
                self.wfile.write(sent)
                number += 1


def framed(wire):
    return len(wire).to_bytes(2) + wire


def _message(stream):
    return stream.read(int.from_bytes(stream.read(2)))
