{{- $name := include "troupe.name" . }}{{ $labels := include "troupe.labels" . }}
{{- with .Values.monitoring.podMonitor }}
{{- if .enabled }}
{{- $watcher := include "troupe.keys" (list $ "watcher") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (fromYaml $labels) .labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "troupe.selector" $ | nindent 6 }}
  podMetricsEndpoints:
    - port: monitor
      scheme: https
      interval: {{ .interval }}
      tlsConfig:
        serverName: troupe-monitor
        ca:
          secret: { name: {{ quote $watcher }}, key: ca.crt }
      authorization:
        credentials: { name: {{ quote $watcher }}, key: token }
      relabelings:
        - { action: replace, targetLabel: job, replacement: {{ include "troupe.job" $ | quote }} }
        - { action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name] }
        - { action: replace, targetLabel: component, sourceLabels: [__meta_kubernetes_pod_container_name] }
{{- end }}
{{- end }}
{{- with .Values.monitoring.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (fromYaml $labels) .labels | toYaml | nindent 4 }}
spec:
  {{- $job := printf "job=%q" (include "troupe.job" $) }}
  {{- $.Files.Get "files/alerts.yaml" | replace `job="troupe"` $job | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (fromYaml $labels) .labels | toYaml | nindent 4 }}
data:
  troupe.json: {{ $.Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- end }}
