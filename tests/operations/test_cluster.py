import psutil
from distributed import Client, LocalCluster

import topicloom
from topicloom.daemon.demo.sample import SEEDED_DOMAIN
from topicloom.daemon.demo.tour import SETUP

RESULTS = [
    "SELECT starts, topic, rank, word, weight FROM slice_topic_words ORDER BY 1, 2, 3",
    "SELECT domain, topic, rank, word, weight FROM domain_topic_words ORDER BY 1, 2, 3",
    "SELECT domain, review_id, polarity FROM review_sentiments ORDER BY 1, 2",
    # Ids are given as jobs end, in any order, so things are named by their titles and labels.
    """SELECT article_id, title, names, chains.label, subjects.label AS subject FROM article_events
    JOIN events ON events.id = event_id LEFT JOIN chains ON chains.id = chain_id
    LEFT JOIN subjects ON subjects.id = subject_id ORDER BY 1""",
    "SELECT domain, review_id, clause, aspect, polarity FROM mentions ORDER BY 1, 2, 3, 4",
    """SELECT themes.domain, review_id, clause, label FROM theme_mentions
    JOIN themes ON themes.id = theme ORDER BY 1, 2, 3, 4""",
    "SELECT domain, aspect, importance FROM aspect_ranks ORDER BY 1, 2",
    "SELECT domain, kind, label, since, until, n, strength FROM signals ORDER BY 1, 2, 3",
]


def test_a_cluster_gives_the_local_results_also_when_a_worker_is_killed(
    demo_folder, store, cli, spawn, wait_until
):
    *loading, fitting = (line.format(folder="{0}", domain=SEEDED_DOMAIN).split() for line in SETUP)
    for words in loading:
        cli(*(word.format(demo_folder) for word in words))
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        tick = spawn(*fitting, schedule__dask_scheduler=cluster.scheduler_address)
        busy = wait_until(lambda: [name for name, jobs in client.processing().items() if jobs])[0]
        (nanny,) = [n for n in cluster.workers.values() if n.worker_address == busy]
        psutil.Process(nanny.pid).kill()
        assert tick.wait() == 0, tick.log.read_text()
    with topicloom.open(demo_folder / "topicloom.db") as local:
        for query in RESULTS:
            assert store.sql(query) == local.sql(query) != [], query
