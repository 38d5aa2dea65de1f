apiVersion: v1
kind: Pod
metadata:
  name: {{ include "troupe.name" . }}-status
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "troupe.roleLabels" (list . "status") | nindent 4 }}
  annotations:
    helm.sh/hook: test
spec:
  {{- include "troupe.confined" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: status
      image: {{ include "troupe.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args: [status, "--world={{ include "troupe.name" . }}-world:7411", --keys=/keys]
      resources:
        requests: { cpu: 50m, memory: 64Mi }
        limits: { cpu: 500m, memory: 128Mi }
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
      volumeMounts:
        - { name: keys, mountPath: /keys, readOnly: true }
  volumes:
    - name: keys
      secret: { secretName: {{ include "troupe.keys" (list . "watcher") | quote }}, defaultMode: 288 } # 0440
