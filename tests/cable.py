"""A relay between a client and a server on loopback, which the test can cut."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Cable(ThreadingTCPServer):
    """Use it as a context manager, and open pages at `url`."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.far_end, self.port = ("127.0.0.1", port), self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.is_cut = False
        self.open, self.sockets, self.muted = set(), [], set()
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def __exit__(self, *error):
        self.cut()
        self.shutdown()
        self.server_close()

    def cut(self):
        """Ends every connection without a word, and each new one until it is mended."""
        self.is_cut = True
        for connection in list(self.open):
            _hang_up(connection)

    def mend(self):
        self.is_cut = False

    def mute_sockets(self):
        """The websockets so far stay open and carry nothing more, as after a change of network."""
        self.muted.update(self.sockets)

    def carries(self, client, data):
        """Asked of each piece, in either direction. An OSError ends the connection."""
        if data.startswith(b"GET /ws/"):
            self.sockets.append(client)
        return client not in self.muted


class _Connection(BaseRequestHandler):
    def handle(self):
        cable, client = self.server, self.request
        cable.open.add(client)
        if not cable.is_cut:
            with socket.create_connection(cable.far_end) as server:
                threading.Thread(target=self._carry, args=(server, client), daemon=True).start()
                self._carry(client, server)
        cable.open.remove(client)

    def _carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                if self.server.carries(self.request, data):
                    target.sendall(data)
        _hang_up(target)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
