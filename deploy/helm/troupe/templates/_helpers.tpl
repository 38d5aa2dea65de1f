{{/* Short enough for a StatefulSet's name, which Kubernetes lengthens into a label of 63 characters. */}}
{{- define "troupe.name" -}}
{{- $name := ternary .Release.Name (printf "%s-troupe" .Release.Name) (contains "troupe" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 46 | trimSuffix "-" -}}
{{- end }}

{{- define "troupe.selector" -}}
app.kubernetes.io/name: troupe
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "troupe.labels" -}}
{{ include "troupe.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "troupe.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{/* The label `job`, which keeps one release's alerts apart from another's. */}}
{{- define "troupe.job" -}}
{{ .Release.Namespace }}/{{ include "troupe.name" . }}
{{- end }}

{{- define "troupe.passwordSecret" -}}
{{ .Values.database.passwordSecret | default (printf "%s-database" (include "troupe.name" .)) }}
{{- end }}

{{/* What every pod's spec begins with. */}}
{{- define "troupe.confined" -}}
automountServiceAccountToken: false
# Links would set TROUPE_WORLD_PORT and the like, and Troupe refuses a variable that it does not know.
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* The rest take (list $ ROLE). */}}

{{- define "troupe.keys" -}}
{{- $ := first . }}{{ $role := last . -}}
{{ get $.Values.keys $role | default (printf "%s-%s" (include "troupe.name" $) $role) }}
{{- end }}

{{- define "troupe.roleSelector" -}}
{{ include "troupe.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "troupe.roleLabels" -}}
{{ include "troupe.labels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "troupe.pod" -}}
{{- $ := first . }}{{ $role := last . }}{{ $own := get $.Values $role }}{{ $name := include "troupe.name" $ }}
{{- $pack := $.Values.pack }}{{ $mounted := and (eq $role "world") (or $pack.configMap $pack.volume) -}}
metadata:
  labels: {{- merge (include "troupe.roleLabels" . | fromYaml) $own.podLabels | toYaml | nindent 4 }}
  {{- with $own.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- include "troupe.confined" $ | nindent 2 }}
  terminationGracePeriodSeconds: 15
  {{- range $key := list "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
  {{- with get $own $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- if not $own.topologySpreadConstraints }}
  topologySpreadConstraints:
    {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
    - topologyKey: {{ . }}
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "troupe.roleSelector" (list $ $role) | nindent 10 }}
      # In a Deployment's rollout, the pods that are about to go should not count.
      matchLabelKeys: [pod-template-hash]
    {{- end }}
  {{- end }}
  containers:
    - name: {{ $role }}
      image: {{ include "troupe.image" $ | quote }}
      imagePullPolicy: {{ $.Values.image.pullPolicy }}
      args:
        - {{ $role }}
        {{- if $mounted }}
        - {{ printf "/pack/%s" $pack.name | clean | quote }}
        {{- else if eq $role "world" }}
        - {{ $pack.name | default "pyramid" | quote }}
        {{- end }}
      env:
        - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
        - { name: TROUPE_SECURITY__KEYS, value: /keys }
        - { name: TROUPE_MONITOR__LISTEN, value: "0.0.0.0:7415" }
        - { name: TROUPE_LOG__FORMAT, value: {{ $.Values.logFormat }} }
        {{- if eq $role "world" }}
        - { name: TROUPE_WORLD__LISTEN, value: "0.0.0.0:7411" }
        - { name: TROUPE_WORLD__STORE, value: {{ quote $.Values.database.url }} }
        - { name: TROUPE_WORLD__STORE_PASSWORD_FILE, value: /database/password }
        {{- else if eq $role "bridge" }}
        - { name: TROUPE_BRIDGE__NAME, value: $(POD_NAME) }
        - { name: TROUPE_BRIDGE__LISTEN, value: "0.0.0.0:7412" }
        - { name: TROUPE_BRIDGE__WEB, value: "0.0.0.0:7414" }
        - { name: TROUPE_BRIDGE__WORLD, value: "{{ $name }}-world:7411" }
        {{- else }}
        - { name: TROUPE_AGENT__NAME, value: $(POD_NAME) }
        - { name: TROUPE_AGENT__WORLD, value: "{{ $name }}-world:7411" }
        - { name: TROUPE_AGENT__BRIDGE, value: "{{ $name }}-bridge:7412" }
        {{- end }}
        {{- with $.Values.tracing }}
        {{- if .endpoint }}
        - { name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote .endpoint }} }
        - { name: OTEL_EXPORTER_OTLP_PROTOCOL, value: {{ quote .protocol }} }
        - { name: OTEL_TRACES_SAMPLER, value: parentbased_traceidratio }
        - { name: OTEL_TRACES_SAMPLER_ARG, value: {{ quote .ratio }} }
        - name: OTEL_RESOURCE_ATTRIBUTES
          value: k8s.namespace.name={{ $.Release.Namespace }},k8s.pod.name=$(POD_NAME)
        {{- end }}
        {{- end }}
        {{- with $own.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      ports:
        - { name: monitor, containerPort: 7415 }
        {{- if eq $role "world" }}
        - { name: grpc, containerPort: 7411 }
        {{- else if eq $role "bridge" }}
        - { name: grpc, containerPort: 7412 }
        - { name: web, containerPort: 7414 }
        {{- end }}
      startupProbe:
        httpGet: { path: /healthz, port: monitor, scheme: HTTPS }
        periodSeconds: 2
        timeoutSeconds: 2
        failureThreshold: 90
      # Not /readyz, because no restart brings back a lost database.
      livenessProbe:
        httpGet: { path: /healthz, port: monitor, scheme: HTTPS }
        periodSeconds: 10
        timeoutSeconds: 3
      # Slower to fail than a standby is to take over, so that renderers can come straight back.
      readinessProbe:
        httpGet: { path: /readyz, port: monitor, scheme: HTTPS }
        periodSeconds: 5
        timeoutSeconds: 3
      resources: {{- toYaml $own.resources | nindent 8 }}
      securityContext: {{- toYaml $.Values.securityContext | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        - { name: keys, mountPath: /keys, readOnly: true }
        {{- if eq $role "world" }}
        - { name: database, mountPath: /database, readOnly: true }
        {{- end }}
        {{- if $mounted }}
        - { name: pack, mountPath: /pack, readOnly: true }
        {{- end }}
        {{- with $own.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: keys
      secret: { secretName: {{ include "troupe.keys" . | quote }}, defaultMode: 288 } # 0440
    {{- if eq $role "world" }}
    - name: database
      secret:
        secretName: {{ include "troupe.passwordSecret" $ | quote }}
        defaultMode: 288
        items: [{ key: {{ quote $.Values.database.passwordKey }}, path: password }]
    {{- end }}
    {{- if $mounted }}
    - name: pack
      {{- $pack.volume | default (dict "configMap" (dict "name" $pack.configMap)) | toYaml | nindent 6 }}
    {{- end }}
    {{- with $own.volumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
