# One Kafka node and the daemon: docker compose -f deploy/compose.yaml up --build
# Produce to localhost:9092. The page is at http://localhost:8470; its password is the token:
#   docker compose -f deploy/compose.yaml exec topicloom cat /data/topicloom.db.token
# Add `--profile metrics` for Prometheus with the alert rules, at http://localhost:9090.
name: topicloom

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: OUTSIDE://:9092,CONTROLLER://:9093,INSIDE://:9094
      KAFKA_ADVERTISED_LISTENERS: OUTSIDE://localhost:9092,INSIDE://kafka:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9094 --list
      interval: 15s
      start_period: 60s

  topics:
    image: apache/kafka:4.1.1
    depends_on:
      kafka: { condition: service_healthy }
    command:
      - sh
      - -ec
      - >-
        for topic in news reviews; do /opt/kafka/bin/kafka-topics.sh
        --bootstrap-server kafka:9094 --create --if-not-exists --topic $$topic; done

  topicloom:
    build: { context: .., dockerfile: deploy/Dockerfile }
    restart: unless-stopped
    init: true
    depends_on:
      topics: { condition: service_completed_successfully }
    ports: ["127.0.0.1:8470:8470"]
    volumes: ["store:/data", "kernels:/var/cache/topicloom", "metrics:/run/topicloom"]
    environment:
      TOPICLOOM_KAFKA__SERVERS: kafka:9094
      TOPICLOOM_HTTP__ALLOWED_HOSTS: topicloom
      TOPICLOOM_HTTP__METRICS_TOKEN_FILE: /run/topicloom/metrics.token
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 15s

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [metrics]
    restart: unless-stopped
    depends_on: [topicloom]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics:/run/topicloom:ro

volumes:
  kafka:
  kernels:
  metrics:
  store:
