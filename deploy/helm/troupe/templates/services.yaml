{{- $name := include "troupe.name" . }}
{{- range $role, $port := dict "world" 7411 "bridge" 7412 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ $role }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "troupe.roleLabels" (list $ $role) | nindent 4 }}
spec:
  # A client needs every address, and asks each whether it serves sooner than a probe would.
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "troupe.roleSelector" (list $ $role) | nindent 4 }}
  ports:
    - { name: grpc, port: {{ $port }}, targetPort: grpc }
{{- end }}
{{- if .Values.world.expose.enabled }}
{{- range until (int .Values.world.replicas) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-world-{{ . }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "troupe.roleLabels" (list $ "world") | nindent 4 }}
  annotations: {{ toJson $.Values.world.expose.annotations }}
spec:
  type: {{ $.Values.world.expose.type }}
  selector:
    statefulset.kubernetes.io/pod-name: {{ $name }}-world-{{ . }}
  ports:
    - { name: grpc, port: 7411, targetPort: grpc }
{{- end }}
{{- end }}
{{- if .Values.bridge.expose.enabled }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-stage
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "troupe.roleLabels" (list . "bridge") | nindent 4 }}
  annotations: {{ toJson .Values.bridge.expose.annotations }}
spec:
  type: {{ .Values.bridge.expose.type }}
  selector: {{- include "troupe.roleSelector" (list . "bridge") | nindent 4 }}
  ports:
    - { name: grpc, port: 7412, targetPort: grpc }
    - { name: web, port: 7414, targetPort: web }
{{- end }}
