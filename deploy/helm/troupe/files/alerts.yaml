# Compose loads this as it is. The chart puts its release's job in place of the one named here.
# Each alert has a section of the same name in docs/operator/runbook.md.
groups:
  - name: troupe
    rules:
      - alert: TroupeNoWorld
        expr: max by (job) (troupe_world_serving{job="troupe"}) == 0 or absent(troupe_world_serving{job="troupe"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No world is serving, so the story has stopped.

      - alert: TroupeNoBridge
        expr: |
          max by (job) (troupe_world_links{job="troupe", kind="bridge"} and on (job, instance) troupe_world_serving == 1) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The world has no bridge, so no character can act.

      - alert: TroupeCharactersUnplayed
        expr: max by (job) (troupe_world_characters{job="troupe", state="unplayed"}) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Characters that no agent plays: {{ $value }}."

      - alert: TroupeCommitsFailing
        expr: sum by (job) (increase(troupe_world_commit_failures_total{job="troupe"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: The store has failed a commit in the last ten minutes.

      - alert: TroupeCommitsSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(troupe_world_commit_seconds_bucket{job="troupe"}[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than one commit in a hundred takes over 250 ms.

      - alert: TroupeNoStandby
        expr: |
          sum by (job) (troupe_world_standby{job="troupe"}) == 0 and on (job) troupe_world_serving == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: No world stands by to take over.

      # A rolling upgrade of two worlds takes at most two epochs.
      - alert: TroupeWorldFlapping
        expr: |
          max by (job) (troupe_world_epoch{job="troupe"})
            - min_over_time((max by (job) (troupe_world_epoch{job="troupe"}) > 0)[15m:1m]) > 3
        labels: { severity: warning }
        annotations:
          summary: A world has taken over {{ $value }} times in fifteen minutes.

      - alert: TroupeWorldOverloaded
        expr: max by (job) (troupe_world_inbox{job="troupe"}) > 1024
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More requests wait for the world than one commit can take.

      - alert: TroupeStoryStalled
        expr: |
          max by (job) (changes(troupe_world_tick{job="troupe"}[3m]) and troupe_world_serving == 1) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The world is serving, but its clock stands still.

      - alert: TroupeAgentBehind
        expr: max by (job) (troupe_world_host_lag_ticks{job="troupe"}) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: An agent is {{ $value }} ticks behind the world.

      - alert: TroupeMindsSlowed
        expr: max by (job) (troupe_agent_idle_lag_ticks{job="troupe"}) > 2
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: An agent is past its capacity, and its idle thought is {{ $value }} ticks behind.

      - alert: TroupeCharactersParked
        expr: max by (job) (troupe_world_characters{job="troupe", state="parked"}) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Characters parked because their minds kept failing: {{ $value }}."

      - alert: TroupeServiceDown
        expr: up{job="troupe"} == 0 or troupe_ready{job="troupe"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.component }} at {{ $labels.instance }} is down or not ready.

      - alert: TroupeClientsRefused
        expr: sum by (job, reason) (rate(troupe_refusals_total{job="troupe"}[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Clients keep being refused: {{ $labels.reason }}."

      - alert: TroupeCertificateExpiring
        expr: min by (job) (troupe_certificate_expiry_timestamp_seconds{job="troupe"}) - time() < 30 * 86400
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A certificate expires within 30 days.

      - alert: TroupeTokenExpiring
        expr: min by (job) (troupe_token_expiry_timestamp_seconds{job="troupe"}) - time() < 30 * 86400
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A service's token expires within 30 days.
