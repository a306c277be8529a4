import psutil
from distributed import Client, LocalCluster

import topicloom

RESULTS = [
    "SELECT starts, topic, rank, word, weight FROM slice_topic_words ORDER BY 1, 2, 3",
    "SELECT domain, topic, rank, word, weight FROM domain_topic_words ORDER BY 1, 2, 3",
    "SELECT domain, review_id, polarity FROM review_sentiments ORDER BY 1, 2",
]


def test_a_cluster_gives_the_local_results_also_when_a_worker_is_killed(
    demo_folder, demo_store, spawn, wait_until
):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        refit = spawn("refit", "all", schedule__dask_scheduler=cluster.scheduler_address)
        busy = wait_until(lambda: [name for name, jobs in client.processing().items() if jobs])[0]
        (nanny,) = [n for n in cluster.workers.values() if n.worker_address == busy]
        psutil.Process(nanny.pid).kill()
        assert refit.wait() == 0, refit.log.read_text()
    assert demo_store.db.value("SELECT min(tick) FROM fits WHERE current") > 1
    with topicloom.open(demo_folder / "topicloom.db") as local:
        for query in RESULTS:
            assert demo_store.sql(query) == local.sql(query) != []
