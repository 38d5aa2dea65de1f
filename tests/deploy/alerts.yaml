# For `promtool test rules`. A series has a value each minute, and a check with no exp_alerts expects none.
rule_files: [../../deploy/helm/troupe/files/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a takeover is no outage, but two standbys are
    interval: 1m
    input_series:
      - series: troupe_world_serving{job="troupe", instance="a"}
        values: 1 1 0 0 0 0 0 0
      - series: troupe_world_serving{job="troupe", instance="b"}
        values: 0 0 0 1 1 0 0 0
    alert_rule_test:
      - { alertname: TroupeNoWorld, eval_time: 1m }
      - { alertname: TroupeNoWorld, eval_time: 2m }
      - { alertname: TroupeNoWorld, eval_time: 3m }
      - alertname: TroupeNoWorld
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: troupe, severity: critical }
            exp_annotations: { summary: "No world is serving, so the story has stopped." }

  - name: every world vanishes, while another story goes on
    interval: 1m
    input_series:
      - series: troupe_world_serving{job="troupe", instance="a"}
        values: 1 1 stale
      - series: troupe_world_serving{job="other", instance="a"}
        values: 1x5
    alert_rule_test:
      - { alertname: TroupeNoWorld, eval_time: 1m }
      - alertname: TroupeNoWorld
        eval_time: 3m
        exp_alerts:
          - exp_labels: { job: troupe, severity: critical }
            exp_annotations: { summary: "No world is serving, so the story has stopped." }

  - name: the serving world loses its bridge, which a standby never had
    interval: 1m
    input_series:
      - series: troupe_world_serving{job="troupe", instance="a"}
        values: 1x9
      - series: troupe_world_serving{job="troupe", instance="b"}
        values: 0x9
      - series: troupe_world_links{job="troupe", instance="a", kind="bridge"}
        values: 1x3 0x5
      - series: troupe_world_links{job="troupe", instance="a", kind="host"}
        values: 2x9
      - series: troupe_world_links{job="troupe", instance="b", kind="bridge"}
        values: 0x9
    alert_rule_test:
      - { alertname: TroupeNoBridge, eval_time: 3m }
      - { alertname: TroupeNoBridge, eval_time: 4m }
      - alertname: TroupeNoBridge
        eval_time: 5m
        exp_alerts:
          - exp_labels: { job: troupe, severity: critical }
            exp_annotations: { summary: "The world has no bridge, so no character can act." }

  - name: with no world, the bridge is not blamed
    interval: 1m
    input_series:
      - series: troupe_world_serving{job="troupe", instance="a"}
        values: 0x9
      - series: troupe_world_links{job="troupe", instance="a", kind="bridge"}
        values: 0x9
    alert_rule_test:
      - { alertname: TroupeNoBridge, eval_time: 5m }

  - name: characters are handed over, and later left
    interval: 1m
    input_series:
      - series: troupe_world_characters{job="troupe", instance="a", state="unplayed"}
        values: 0 2 0 0 3x5
      - series: troupe_world_characters{job="troupe", instance="a", state="played"}
        values: 3 1 3 3 0x5
    alert_rule_test:
      - { alertname: TroupeCharactersUnplayed, eval_time: 1m }
      - { alertname: TroupeCharactersUnplayed, eval_time: 3m }
      - alertname: TroupeCharactersUnplayed
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: troupe, severity: critical }
            exp_annotations: { summary: "Characters that no agent plays: 3." }

  - name: one commit fails
    interval: 1m
    input_series:
      - series: troupe_world_commit_failures_total{job="troupe", instance="a"}
        values: 0x4 1x20
    alert_rule_test:
      - { alertname: TroupeCommitsFailing, eval_time: 4m }
      - { alertname: TroupeCommitsFailing, eval_time: 16m }
      - alertname: TroupeCommitsFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "The store has failed a commit in the last ten minutes." }

  - name: a tenth of commits turn slow
    interval: 1m
    input_series:
      - series: troupe_world_commit_seconds_bucket{job="troupe", instance="a", le="0.25"}
        values: 0+100x15 1590+90x20
      - series: troupe_world_commit_seconds_bucket{job="troupe", instance="a", le="1"}
        values: 0+100x36
      - series: troupe_world_commit_seconds_bucket{job="troupe", instance="a", le="+Inf"}
        values: 0+100x36
    alert_rule_test:
      - { alertname: TroupeCommitsSlow, eval_time: 15m }
      - { alertname: TroupeCommitsSlow, eval_time: 20m }
      - alertname: TroupeCommitsSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "More than one commit in a hundred takes over 250 ms." }

  - name: the standby goes
    interval: 1m
    input_series:
      - series: troupe_world_serving{job="troupe", instance="a"}
        values: 1x30
      - series: troupe_world_standby{job="troupe", instance="a"}
        values: 0x30
      - series: troupe_world_standby{job="troupe", instance="b"}
        values: 1x11 stale
    alert_rule_test:
      - { alertname: TroupeNoStandby, eval_time: 11m }
      - { alertname: TroupeNoStandby, eval_time: 16m }
      - alertname: TroupeNoStandby
        eval_time: 23m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "No world stands by to take over." }

  - name: with no world, the standby is not missed
    interval: 1m
    input_series:
      - series: troupe_world_serving{job="troupe", instance="a"}
        values: 0x30
      - series: troupe_world_standby{job="troupe", instance="a"}
        values: 0x30
    alert_rule_test:
      - { alertname: TroupeNoStandby, eval_time: 20m }

  - name: an upgrade with a gap, and later four takeovers
    interval: 1m
    input_series:
      - series: troupe_world_epoch{job="troupe", instance="a"}
        values: 7 7 0 0 9x21 0 11 0 13
      - series: troupe_world_epoch{job="troupe", instance="b"}
        values: 0 0 0 8 0x21 10 0 12 0
    alert_rule_test:
      - { alertname: TroupeWorldFlapping, eval_time: 5m }
      - { alertname: TroupeWorldFlapping, eval_time: 28m }
      - alertname: TroupeWorldFlapping
        eval_time: 29m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "A world has taken over 4 times in fifteen minutes." }

  - name: a burst, and then a backlog
    interval: 1m
    input_series:
      - series: troupe_world_inbox{job="troupe", instance="a"}
        values: 4000 4000 900x6 2000x9
    alert_rule_test:
      - { alertname: TroupeWorldOverloaded, eval_time: 1m }
      - { alertname: TroupeWorldOverloaded, eval_time: 8m }
      - alertname: TroupeWorldOverloaded
        eval_time: 15m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "More requests wait for the world than one commit can take." }

  - name: the clock stops, as a standby's always has
    interval: 1m
    input_series:
      - series: troupe_world_serving{job="troupe", instance="a"}
        values: 1x30
      - series: troupe_world_serving{job="troupe", instance="b"}
        values: 0x30
      - series: troupe_world_tick{job="troupe", instance="a"}
        values: 0+60x10 600x19
      - series: troupe_world_tick{job="troupe", instance="b"}
        values: 0x30
    alert_rule_test:
      - { alertname: TroupeStoryStalled, eval_time: 10m }
      - { alertname: TroupeStoryStalled, eval_time: 14m }
      - alertname: TroupeStoryStalled
        eval_time: 19m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "The world is serving, but its clock stands still." }

  - name: an agent catches up, and then does not
    interval: 1m
    input_series:
      - series: troupe_world_host_lag_ticks{job="troupe", instance="a"}
        values: 50 2x6 40x9
    alert_rule_test:
      - { alertname: TroupeAgentBehind, eval_time: 0m }
      - { alertname: TroupeAgentBehind, eval_time: 7m }
      - alertname: TroupeAgentBehind
        eval_time: 14m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "An agent is 40 ticks behind the world." }

  - name: an agent is busy for a moment, and then overloaded
    interval: 1m
    input_series:
      - series: troupe_agent_idle_lag_ticks{job="troupe", instance="a"}
        values: 9 1x6 6x9
    alert_rule_test:
      - { alertname: TroupeMindsSlowed, eval_time: 0m }
      - { alertname: TroupeMindsSlowed, eval_time: 7m }
      - alertname: TroupeMindsSlowed
        eval_time: 14m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "An agent is past its capacity, and its idle thought is 6 ticks behind." }

  - name: a character is parked
    interval: 1m
    input_series:
      - series: troupe_world_characters{job="troupe", instance="a", state="parked"}
        values: 0x3 1x5
      - series: troupe_world_characters{job="troupe", instance="a", state="played"}
        values: 3x3 2x5
    alert_rule_test:
      - { alertname: TroupeCharactersParked, eval_time: 3m }
      - alertname: TroupeCharactersParked
        eval_time: 5m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: "Characters parked because their minds kept failing: 1." }

  - name: a service is unready, and then dies
    interval: 1m
    input_series:
      - series: up{job="troupe", instance="a", component="agent"}
        values: 1x9 0x9
      - series: troupe_ready{job="troupe", instance="a", component="agent"}
        values: 1x6 0 0 0 stale
    alert_rule_test:
      - { alertname: TroupeServiceDown, eval_time: 6m }
      - { alertname: TroupeServiceDown, eval_time: 11m }
      - alertname: TroupeServiceDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning, instance: a, component: agent }
            exp_annotations: { summary: "The agent at a is down or not ready." }

  - name: a stray refusal each minute, and then a stream
    interval: 1m
    input_series:
      - series: troupe_refusals_total{job="troupe", instance="a", reason="denied"}
        values: 0+1x15 75+60x20
    alert_rule_test:
      - { alertname: TroupeClientsRefused, eval_time: 15m }
      - { alertname: TroupeClientsRefused, eval_time: 20m }
      - alertname: TroupeClientsRefused
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning, reason: denied }
            exp_annotations: { summary: "Clients keep being refused: denied." }

  - name: a certificate has 30 days and 20 minutes left
    interval: 1m
    input_series:
      - series: troupe_certificate_expiry_timestamp_seconds{job="troupe", instance="a"}
        values: 2593200x40
    alert_rule_test:
      - { alertname: TroupeCertificateExpiring, eval_time: 19m }
      - alertname: TroupeCertificateExpiring
        eval_time: 35m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: A certificate expires within 30 days. }

  - name: a token has 30 days and 20 minutes left
    interval: 1m
    input_series:
      - series: troupe_token_expiry_timestamp_seconds{job="troupe", instance="a"}
        values: 2593200x40
    alert_rule_test:
      - { alertname: TroupeTokenExpiring, eval_time: 19m }
      - alertname: TroupeTokenExpiring
        eval_time: 35m
        exp_alerts:
          - exp_labels: { job: troupe, severity: warning }
            exp_annotations: { summary: A service's token expires within 30 days. }
