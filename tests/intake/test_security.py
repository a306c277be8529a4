"""TLS and SASL, against a front on loopback that demands them and passes the rest to a broker."""

import logging
import socket
import socketserver
import ssl
import struct
import threading
from contextlib import suppress

import pytest
import trustme
from scramp import ScramException, ScramMechanism

from topicloom import TopicloomError
from topicloom.daemon.settings import Settings
from topicloom.knowledge import offsets

USER, PASSWORD = "ada-the-reader", "correct horse battery"
METADATA, FIND_COORDINATOR, HANDSHAKE, API_VERSIONS, AUTHENTICATE = 3, 10, 17, 18, 36
AUTHENTICATION_FAILED = 58


def receive(stream):
    (size,) = struct.unpack(">i", stream.read(4))
    return stream.read(size)


def sized(data, layout=">i"):
    return struct.pack(layout, len(data)) + data


def sasl_exchange(mechanism):
    """Is sent the client's tokens, and yields each answer and whether the user is now known."""
    token = yield
    if mechanism == "PLAIN":
        if token.decode().split("\0")[1:] != [USER, PASSWORD]:
            raise ScramException("wrong password")
        yield b"", True
    scram = ScramMechanism(mechanism)
    server = scram.make_server(lambda user: scram.make_auth_info(PASSWORD, iteration_count=4096))
    server.set_client_first(token.decode())
    server.set_client_final((yield server.get_server_first().encode(), False).decode())
    yield server.get_server_final().encode(), True


class Guard(socketserver.BaseRequestHandler):
    def handle(self):
        front = self.server
        with suppress(OSError, struct.error), socket.create_connection(front.behind) as broker:
            tls = front.tls and front.tls.wrap_socket(self.request, server_side=True)
            with tls or self.request as client:
                self.known = front.mechanism is None
                requests, answers = client.makefile("rb"), broker.makefile("rb")
                while answer := self.answer(receive(requests), broker, answers):
                    client.sendall(sized(answer))

    def answer(self, request, broker, answers):
        key, version, _, name_length = struct.unpack_from(">hhih", request)
        number, body = request[4:8], request[10 + name_length :]
        if key == HANDSHAKE:
            self.exchange = sasl_exchange(self.server.mechanism)
            next(self.exchange)
            return number + struct.pack(">hi", 0, 1) + sized(self.server.mechanism.encode(), ">h")
        if key == AUTHENTICATE:
            assert version == 1
            try:
                (token, self.known), error = self.exchange.send(body[4:]), 0
            except ScramException:
                token, error = b"", AUTHENTICATION_FAILED
            return number + struct.pack(">hh", error, -1) + sized(token) + bytes(8)
        if not self.known and key != API_VERSIONS:
            return None
        broker.sendall(sized(request))
        answer = receive(answers)
        if key == API_VERSIONS:  # offer only the version of SaslAuthenticate that is spoken above
            return answer.replace(*(struct.pack(">hhh", AUTHENTICATE, 0, top) for top in (2, 1)))
        if key in (METADATA, FIND_COORDINATOR):  # the client must come back to the front
            addresses = (self.server.behind, self.server.server_address)
            return answer.replace(*(h.encode() + struct.pack(">i", p) for h, p in addresses))
        return answer


@pytest.fixture
def guarded(noida, tmp_path):
    """Starts a front, and returns the settings that get through it."""
    fronts = []
    noida.produce(noida.create("news"), [{"title": "Behind the front"}])

    def start(protocol, mechanism=None, mutual=False, name="127.0.0.1"):
        front = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Guard)
        front.daemon_threads = True
        front.behind, front.mechanism, front.tls = ("127.0.0.1", noida.port), mechanism, None
        settings = {
            "servers": f"127.0.0.1:{front.server_address[1]}",
            "security_protocol": protocol,
        }
        if "SSL" in protocol:
            authority, front.tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert(name).configure_cert(front.tls)
            settings["ca_file"] = tmp_path / "ca.pem"
            authority.cert_pem.write_to_path(settings["ca_file"])
        if mutual:
            authority.configure_trust(front.tls)
            front.tls.verify_mode = ssl.CERT_REQUIRED
            client = authority.issue_cert("reader")
            settings |= {"cert_file": tmp_path / "client.pem", "key_file": tmp_path / "client.key"}
            client.cert_chain_pems[0].write_to_path(settings["cert_file"])
            client.private_key_pem.write_to_path(settings["key_file"])
        if mechanism:
            settings |= {"sasl_mechanism": mechanism, "username": USER, "password": PASSWORD}
        threading.Thread(target=front.serve_forever, args=[0.05]).start()
        fronts.append(front)
        return settings

    yield start
    for front in fronts:
        front.shutdown()
        front.server_close()


@pytest.fixture
def assert_no_secret(store, store_path, caplog):
    caplog.set_level(logging.DEBUG)

    def check(settings):
        files = b"".join(path.read_bytes() for path in store_path.parent.glob("store.db*"))
        shown = caplog.text + str(Settings(kafka=settings).flat())
        assert "horse" not in shown
        assert b"horse" not in files

    return check


@pytest.mark.parametrize(
    ("protocol", "mechanism", "mutual"),
    [
        ("SSL", None, False),
        ("SSL", None, True),
        ("SASL_PLAINTEXT", "PLAIN", False),
        ("SASL_SSL", "PLAIN", False),
        ("SASL_SSL", "SCRAM-SHA-256", False),
        ("SASL_SSL", "SCRAM-SHA-512", False),
    ],
)
def test_records_come_through(
    store, noida, guarded, read_kafka, wait_until, assert_no_secret, protocol, mechanism, mutual
):
    settings = guarded(protocol, mechanism, mutual)
    read_kafka(noida, **settings)
    assert wait_until(lambda: store.db.column("SELECT title FROM articles")) == ["Behind the front"]
    assert_no_secret(settings)


@pytest.mark.parametrize(
    ("front", "change", "cause"),
    [
        ({"mechanism": "PLAIN"}, {"password": "wrong horse"}, "SaslAuthenticationFailed"),
        ({"mechanism": "SCRAM-SHA-512"}, {"password": "wrong horse"}, "SaslAuthenticationFailed"),
        ({"mechanism": "PLAIN"}, {"sasl_mechanism": "SCRAM-SHA-256"}, "does not support"),
        ({"mechanism": "PLAIN"}, {"ca_file": None}, "CERTIFICATE_VERIFY_FAILED"),
        ({"mechanism": "PLAIN", "name": "other.example"}, {}, "mismatch"),
    ],
)
def test_a_refusal_is_shown_with_its_cause(
    store, noida, guarded, read_kafka, wait_until, assert_no_secret, front, change, cause
):
    settings = guarded("SASL_SSL", **front) | change
    read_kafka(noida, patience=0.5, **settings)
    wait_until(lambda: cause in str(offsets.problems(store.db)))
    assert store.db.value("SELECT count(*) FROM articles") == 0
    assert_no_secret(settings)


def test_a_missing_certificate_stops_the_start(noida, read_kafka, tmp_path):
    with pytest.raises(TopicloomError, match="ca_file"):
        read_kafka(noida, security_protocol="SSL", ca_file=tmp_path / "absent.pem")
