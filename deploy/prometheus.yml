# Scrapes the daemon of compose.yaml. Elsewhere, change the target, and point both this file and
# http.metrics_token_file at one path. A daemon on loopback with no allowed_hosts needs no token.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: topicloom
    scrape_interval: 15s
    authorization:
      credentials_file: /run/topicloom/metrics.token
    static_configs:
      - targets: ["topicloom:8470"]
