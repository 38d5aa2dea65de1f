global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # The alerts count on this name, and on the label `component`.
  - job_name: troupe
    scheme: https
    tls_config:
      ca_file: /keys/ca.crt
      server_name: troupe-monitor
    authorization:
      credentials_file: /keys/token
    # By name, so that one that has died is down and not merely gone.
    static_configs:
      - targets: [world-a:7415, world-b:7415]
        labels: { component: world }
      - targets: [bridge:7415]
        labels: { component: bridge }
    dns_sd_configs:
      - names: [agent]
        type: A
        port: 7415
        refresh_interval: 5s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        regex: (.+)
        target_label: component
