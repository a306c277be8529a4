# Prometheus rules, for the scrape job in prometheus.yml.
groups:
  - name: topicloom
    rules:
      - alert: TopicloomDown
        expr: up{job="topicloom"} == 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "The daemon does not answer." }
      - alert: TopicloomIntakeProblem
        expr: topicloom_intake_problems > 0
        for: 10m
        labels: { severity: critical }
        annotations: { summary: "Intake is failing; `topicloom status` says why." }
      - alert: TopicloomFallingBehind
        expr: sum by (instance) (topicloom_kafka_lag) > 10000 and sum by (instance) (delta(topicloom_kafka_lag[15m])) >= 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Kafka lag is high and not falling." }
      - alert: TopicloomNotSending
        expr: topicloom_outbox_oldest_seconds > 900
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "Messages wait for {{ $labels.destination }}; `topicloom status` says why." }
      - alert: TopicloomAlertsDropped
        expr: increase(topicloom_outbox_dropped_total[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: "Alerts waited too long for {{ $labels.destination }}, and were given up." }
      - alert: TopicloomNotTicking
        expr: topicloom_last_tick_age_seconds > 1800
        labels: { severity: critical }
        annotations: { summary: "No tick has begun and no job has ended for half an hour." }
      - alert: TopicloomJobParked
        expr: topicloom_jobs{state="parked"} > 0
        labels: { severity: warning }
        annotations: { summary: "A job has failed for good; see `topicloom jobs --state parked`." }
      - alert: TopicloomJobsFailing
        expr: increase(topicloom_job_failures_total[1h]) > 10
        labels: { severity: warning }
        annotations: { summary: "Jobs keep failing; see `topicloom jobs`." }
      - alert: TopicloomRecordsLeftOut
        expr: delta(topicloom_failed_records[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: "A job failed on some records; `topicloom status` names them." }
      - alert: TopicloomRejections
        expr: delta(topicloom_rejections[1h]) > 100
        labels: { severity: warning }
        annotations: { summary: "Many records were refused; see `topicloom rejections`." }
