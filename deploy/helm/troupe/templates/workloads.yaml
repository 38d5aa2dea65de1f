{{- $name := include "troupe.name" . }}
{{- range $role := list "world" "bridge" "agent" }}
{{- $it := list $ $role }}{{ $own := get $.Values $role }}
---
apiVersion: apps/v1
# A world keeps nothing on its node. It is in a StatefulSet only for a name that clients can be given.
kind: {{ ternary "StatefulSet" "Deployment" (eq $role "world") }}
metadata:
  name: {{ $name }}-{{ $role }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "troupe.roleLabels" $it | nindent 4 }}
spec:
  {{- if not (kindIs "invalid" $own.replicas) }}
  replicas: {{ $own.replicas }}
  {{- end }}
  minReadySeconds: 5
  {{- if eq $role "world" }}
  serviceName: {{ $name }}-world
  podManagementPolicy: Parallel
  {{- else }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  {{- end }}
  selector:
    matchLabels: {{- include "troupe.roleSelector" $it | nindent 6 }}
  template: {{- include "troupe.pod" $it | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}-{{ $role }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "troupe.roleLabels" $it | nindent 4 }}
spec:
  maxUnavailable: 1
  # Or a lost database, which leaves every pod unready, would hold up every node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "troupe.roleSelector" $it | nindent 6 }}
{{- end }}
