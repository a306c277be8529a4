"""Apache Kafka in KRaft mode, from its jars, with every listener on 127.0.0.1."""

import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from brokers import JARS, Broker, free_port, wait_until

USER, PASSWORD = "ada", "correct-horse-battery"
JAVA = ["java", "-Xmx300m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]

# Small, and quick to notice things. It creates topics on demand, as Kafka does by default.
PROPERTIES = {
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "num.network.threads": 1,
    "num.io.threads": 2,
    "background.threads": 2,
    "log.cleaner.dedupe.buffer.size": 4 << 20,
    "log.cleaner.backoff.ms": 200,
    "log.retention.ms": -1,
    "log.retention.check.interval.ms": 500,
    "log.initial.task.delay.ms": 0,
    "log.index.size.max.bytes": 1 << 16,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 12_000,  # a restarted broker waits this long to be let in
    "replica.lag.time.max.ms": 120_000,
    "replica.fetch.backoff.ms": 200,
    "auto.leader.rebalance.enable": "false",
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
}


def java(folder, *arguments):
    return [*JAVA, "-cp", f"{Path(JARS).resolve()}/*:{folder}", *map(str, arguments)]


def compile_java(folder, name):
    source = Path(__file__).with_name(f"{name}.java")
    options = ["-proc:none", "-J-XX:TieredStopAtLevel=1", "-cp", f"{JARS}/*", "-d", folder]
    subprocess.run(["javac", *options, source], check=True)


class Kafka(Broker):
    """One broker. Number 1 is the controller too. `stop` and `start` keep its ports and data."""

    def __init__(self, folder, number, controller_port, listeners=None, properties=None, users=()):
        protocols = {"PLAINTEXT": "PLAINTEXT"} | (listeners or {})
        self.folder, self.number, self.process = folder, number, None
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in protocols}
        super().__init__(self.addresses["PLAINTEXT"])
        self.producer_options = {}  # idempotent, so that its retries double nothing
        served = [f"{name}://{address}" for name, address in self.addresses.items()]
        controller = [f"CONTROLLER://127.0.0.1:{controller_port}"] * (number == 1)
        protocols["CONTROLLER"] = "PLAINTEXT"
        own = {
            "node.id": number,
            "process.roles": "broker,controller" if controller else "broker",
            "controller.quorum.voters": f"1@127.0.0.1:{controller_port}",
            "listeners": ",".join(served + controller),
            "advertised.listeners": ",".join(served),
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "log.dirs": folder / "data",
        }
        folder.mkdir(exist_ok=True)
        self.file, self.log = folder / "server.properties", folder / "server.log"
        settings = PROPERTIES | own | (properties or {})
        self.file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        scram = [word for user in users for word in ("--add-scram", user)]
        options = ["format", "-t", "dG9waWNsb29tLXRlc3RzIQ", "-c", self.file, *scram]
        self._run("kafka.tools.StorageTool", *options)
        assert self.process.wait() == 0, self.log.read_text()

    def _run(self, *arguments):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(java(self.folder, *arguments), stdout=log, stderr=log)

    def start(self, wait=True):
        if self.process.poll() is not None:
            self._run("kafka.Kafka", self.file)
        if wait:
            wait_until(self._has_started)

    def _has_started(self):
        assert self.process.poll() is None, self.log.read_text()[-4000:]
        return "Kafka Server started" in self.log.read_text()

    def stop(self):
        """Gently: it hands its partitions over first."""
        self.process.terminate()
        self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running(*brokers):
    with ExitStack() as stack:
        for broker in brokers:
            stack.callback(broker.kill)
            broker.start(wait=False)
        for broker in brokers:
            broker.start()
        yield


def make_certificates(folder):
    """As guides to Kafka make them: the authority states no key usage, which RFC 5280 asks for."""
    (folder / "names.cnf").write_text("subjectAltName=IP:127.0.0.1")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256"
    sign = "x509 -req -CA ca.pem -CAkey ca.key -CAcreateserial"
    for command in (
        f"req -x509 {key} -nodes -subj /CN=authority -keyout ca.key -out ca.pem",
        f"req {key} -nodes -subj /CN=broker -keyout broker.key -out broker.csr",
        f"{sign} -in broker.csr -extfile names.cnf -out broker.crt",
        f"{sign} -in broker.csr -out misnamed.crt",
        f"req {key} -passout pass:{PASSWORD} -subj /CN={USER} -keyout client.key -out client.csr",
        f"{sign} -in client.csr -out client.crt",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    for name in ("broker", "misnamed"):
        parts = (folder / "broker.key").read_text(), (folder / f"{name}.crt").read_text()
        (folder / f"{name}.pem").write_text("".join(parts))


@contextmanager
def guarded_kafka(folder):
    """A broker with a listener for each way in. Only the user `guest` is bound by ACLs."""
    make_certificates(folder)
    compile_java(folder, "MskTokens")
    module = "org.apache.kafka.common.security"
    passwords = " ".join(f'user_{name}="{PASSWORD}"' for name in (USER, "guest"))
    own_token = 'unsecuredLoginStringClaim_sub="broker"'
    logins = {
        "PLAIN": f"{module}.plain.PlainLoginModule required {passwords};",
        "SCRAM-SHA-256": f"{module}.scram.ScramLoginModule required;",
        "SCRAM-SHA-512": f"{module}.scram.ScramLoginModule required;",
        "OAUTHBEARER": f"{module}.oauthbearer.OAuthBearerLoginModule required {own_token};",
    }
    mechanisms = {"SASL_SSL": list(logins), "SASL_PLAINTEXT": ["PLAIN"], "MSK": ["OAUTHBEARER"]}
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "listener.name.misnamed.ssl.keystore.location": folder / "misnamed.pem",
        "listener.name.msk.oauthbearer.sasl.server.callback.handler.class": "MskTokens",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": f"User:ANONYMOUS;User:{USER};User:CN={USER}",
    }
    for listener, names in mechanisms.items():
        prefix = f"listener.name.{listener.lower()}"
        properties[f"{prefix}.sasl.enabled.mechanisms"] = ",".join(names)
        properties |= {f"{prefix}.{name.lower()}.sasl.jaas.config": logins[name] for name in names}
    listeners = dict.fromkeys(["SSL", "MUTUAL", "MISNAMED"], "SSL")
    listeners |= {"SASL_SSL": "SASL_SSL", "MSK": "SASL_SSL", "SASL_PLAINTEXT": "SASL_PLAINTEXT"}
    users = [f"SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]" for bits in (256, 512)]
    broker = Kafka(folder, 1, free_port(), listeners, properties, users)
    with running(broker):
        yield broker
