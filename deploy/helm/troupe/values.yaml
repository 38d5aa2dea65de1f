image:
  # Required. No image is published, so build deploy/Dockerfile and push it where your cluster can pull it.
  repository: ""
  # Empty means the chart's appVersion.
  tag: ""
  # sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Begins the name of everything. Empty means RELEASE-troupe, or the release's name if it holds "troupe".
fullnameOverride: ""

database:
  # Required: postgres://USER@HOST:PORT/DB?sslmode=..., with no password in it.
  # A database that has no TLS needs sslmode=disable.
  url: ""
  # An existing Secret. Empty means NAME-database.
  passwordSecret: ""
  passwordKey: password

# Existing Secrets, each made with --from-file from a folder of `troupe keys`. Empty means NAME-ROLE.
keys:
  world: ""
  bridge: ""
  agent: ""
  # For the PodMonitor and `helm test`.
  watcher: ""

# The story's pack. Set at most one of configMap and volume.
pack:
  # A built-in world; or, with configMap or volume, the pack's folder in it.
  name: ""
  # An existing ConfigMap of the pack's files.
  configMap: ""
  # Any source of a volume, such as {persistentVolumeClaim: {claimName: packs}}. Every world mounts it.
  volume: {}

logFormat: json

tracing:
  # An OTLP collector, such as http://jaeger.tracing:4318. Empty turns tracing off.
  endpoint: ""
  protocol: http/protobuf
  # The share of traces that are kept.
  ratio: 1

world:
  # One serves, and the rest stand by.
  replicas: 2
  # Settings from docs/operator/services.md, such as {name: TROUPE_WORLD__TICK_MS, value: "500"}.
  env: []
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { cpu: "2", memory: 1Gi }
  # A Service for each world, for clients outside the cluster. One that they shared would lead to standbys too.
  expose:
    enabled: false
    type: LoadBalancer
    annotations: {}
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Empty spreads the pods over nodes and zones, where there are enough.
  topologySpreadConstraints: []
  volumes: []
  volumeMounts: []

bridge:
  # A director gets offers, and a renderer performances, only from the bridge that holds a character's body.
  replicas: 1
  env: []
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { cpu: "2", memory: 512Mi }
  # NAME-stage, for directors, renderers and browsers.
  expose:
    enabled: true
    type: ClusterIP
    annotations: {}
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  volumes: []
  volumeMounts: []

agent:
  # Null leaves the number to an autoscaler of your own.
  replicas: 2
  env: []
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { cpu: "2", memory: 1Gi }
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  volumes: []
  volumeMounts: []

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  # The Secrets' files belong to root, and are read through this group.
  fsGroup: 65532
  seccompProfile: { type: RuntimeDefault }

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

monitoring:
  # These two need the Prometheus Operator. Give them the labels that your Prometheus selects.
  podMonitor:
    enabled: false
    interval: 15s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
  # A ConfigMap, for a Grafana that looks for dashboards by label.
  dashboard:
    enabled: false
    labels: { grafana_dashboard: "1" }
