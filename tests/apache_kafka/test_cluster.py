"""Three brokers, and what happens to them."""

import json
import signal
from contextlib import closing, suppress

import pytest
from apache_kafka.server import Kafka, running
from brokers import JARS, PATIENCE, Broker, articles, count, free_port, wait_until
from kafka import TopicPartition
from kafka.errors import KafkaError

from topicloom.knowledge import offsets

UNCLEAN = 1

pytestmark = pytest.mark.skipif(not JARS, reason="needs Apache Kafka: run `make test-kafka`")


class Cluster(Broker):
    """The tests' own clients start from broker 1."""

    def __init__(self, brokers):
        super().__init__(brokers[1].servers)
        self.brokers, self.producer_options = brokers, {}
        self.settings = {"servers": ",".join(broker.servers for broker in brokers.values())}

    def wait_for(self, topic, key, values):
        """Until each partition's `leader_id`, or the size of its `isr_nodes`, is as given."""
        read = len if key == "isr_nodes" else int
        wait_until(lambda: [read(found[key]) for found in self.partitions(topic)] == values)


@pytest.fixture(scope="module")
def brokers(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("cluster"), free_port()
    made = {number: Kafka(folder / str(number), number, port) for number in (1, 2, 3)}
    with running(*made.values()):
        yield made


@pytest.fixture
def cluster(brokers):
    for broker in brokers.values():
        broker.start()
    return Cluster(brokers)


def assert_exactly(store, n):
    assert (count(store), count(store, "record_versions")) == (n, n)
    assert store.db.column("SELECT DISTINCT text FROM articles") == ["Corrected"]
    assert offsets.gaps(store.db) == []
    wait_until(lambda: offsets.problems(store.db) == [])


def corrected(first, last):
    """Each article twice, so that a message that is read again shows as one more version."""
    return [a | {"text": text} for a in articles(first, last) for text in ("Draft", "Corrected")]


def send(producer, topic, records, partition):
    for future in [
        producer.send(topic, json.dumps(r).encode(), partition=partition) for r in records
    ]:
        future.get(PATIENCE)


def test_a_leader_change(store, cluster, read_kafka, caught_up):
    topic = cluster.create(replicas=[[2, 3]])
    read_kafka(cluster, news_topic=topic)
    for turn, leader in enumerate([3, 1, 2]):
        cluster.produce(topic, corrected(50 * turn, 50 * turn + 50))
        with cluster.admin() as admin:
            admin.alter_partition_reassignments({TopicPartition(topic, 0): [leader]})
        cluster.wait_for(topic, "leader_id", [leader])
    caught_up()
    assert_exactly(store, 150)


def test_a_frozen_broker_holds_up_no_other(store, cluster, read_kafka, caught_up):
    topic = cluster.create(replicas=[[1], [2]])
    cluster.produce(topic, corrected(0, 5), partition=1)
    read_kafka(cluster, news_topic=topic)
    caught_up()
    with closing(cluster.producer()) as producer:
        send(producer, topic, corrected(5, 6), 0)  # so that it knows its way
        cluster.brokers[2].process.send_signal(signal.SIGSTOP)
        try:
            for n in range(6, 10):
                send(producer, topic, corrected(n, n + 1), 0)
                wait_until(lambda: count(store) == n + 1)  # noqa: B023
        finally:
            cluster.brokers[2].process.send_signal(signal.SIGCONT)
    caught_up()
    assert_exactly(store, 10)


def test_a_partition_with_no_leader_holds_up_no_other(
    store, cluster, read_kafka, caught_up, problem
):
    topic = cluster.create(replicas=[[1], [3]])
    cluster.produce(topic, corrected(0, 5), partition=1)
    cluster.brokers[3].stop()
    cluster.wait_for(topic, "leader_id", [1, -1])
    read_kafka(cluster, news_topic=topic)
    cluster.produce(topic, corrected(5, 10), partition=0)
    wait_until(lambda: count(store) == 5)
    assert f"topic {topic}, partition 1" in problem("no leader")
    assert offsets.read_through(store.db, "news") == 0  # so no slice closes without it
    cluster.brokers[3].start()
    caught_up()
    assert_exactly(store, 10)


def test_an_unclean_election_cuts_the_log_back(store, cluster, read_kafka, caught_up):
    topic = cluster.create(replicas=[[2, 3]])
    cluster.produce(topic, articles(0, 5, "Shared"))
    read_kafka(cluster, news_topic=topic)
    caught_up()
    shared_epoch = offsets.cursors(store.db)[topic, 0].leader_epoch
    cluster.brokers[3].stop()
    cluster.wait_for(topic, "isr_nodes", [1])
    cluster.produce(topic, articles(0, 5, "Lost"))
    caught_up()
    read_kafka.stop()
    # Kafka 3 begins an epoch when a replica stops, so the next leader has never seen it.
    unseen_epoch = offsets.cursors(store.db)[topic, 0].leader_epoch != shared_epoch
    cluster.brokers[2].stop()
    cluster.brokers[3].start()
    cluster.wait_for(topic, "leader_id", [-1])

    def elect():
        with suppress(KafkaError), cluster.admin() as admin:
            admin.elect_leaders(UNCLEAN, {topic: [0]})
        return [found["leader_id"] for found in cluster.partitions(topic)] == [3]

    wait_until(elect)
    cluster.produce(topic, articles(0, 8, "After"))  # past the offset that was saved
    read_kafka(cluster, news_topic=topic)
    caught_up()
    assert count(store) == 18
    (gap,) = offsets.gaps(store.db)
    resumed = (0, offsets.RECREATED) if unseen_epoch else (5, offsets.CUT_BACK)
    assert (gap["expected"], gap["resumed"], gap["cause"]) == (10, *resumed)


def test_a_rolling_restart(store, cluster, read_kafka, caught_up):
    topic = cluster.create(replicas=[[1, 2, 3], [2, 3, 1], [3, 1, 2]])
    read_kafka(cluster, news_topic=topic)
    # One producer throughout: a new one would need the controller, which broker 1 is too.
    with closing(cluster.producer(bootstrap_servers=cluster.settings["servers"])) as producer:
        send(producer, topic, corrected(0, 1), 0)
        for turn, broker in enumerate(cluster.brokers.values()):
            broker.stop()
            for partition in range(3):
                first = 1 + 30 * turn + 10 * partition
                send(producer, topic, corrected(first, first + 10), partition)
            caught_up()
            broker.start()
            cluster.wait_for(topic, "isr_nodes", [3, 3, 3])
    assert_exactly(store, 91)
