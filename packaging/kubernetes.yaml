# One Quipu server. docs/operating.md says how to make the image and the two secrets.
apiVersion: v1
kind: Service
metadata:
  name: quipu
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: quipu
  ports:
    - {name: grpc, port: 7420}
    - {name: https, port: 7421}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: quipu
spec:
  # There is no replication: a second pod would be a second, separate store.
  replicas: 1
  serviceName: quipu
  selector:
    matchLabels:
      app.kubernetes.io/name: quipu
  template:
    metadata:
      labels:
        app.kubernetes.io/name: quipu
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 7420
        runAsGroup: 7420
        fsGroup: 7420
        # Otherwise every start would open the key files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: quipud
          image: quipu:0.1.0
          # A bare name would otherwise be pulled from a public registry, where it is not ours.
          imagePullPolicy: Never
          env:
            - {name: QUIPU_MEMORY, value: 512MiB}
            - {name: QUIPU_TOKENS, value: /etc/quipu/tokens/tokens}
            - {name: QUIPU_TLS_CERT, value: /etc/quipu/tls/tls.crt}
            - {name: QUIPU_TLS_KEY, value: /etc/quipu/tls/tls.key}
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: https, containerPort: 7421}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          # Rebuilding the indexes of a large store takes long, so a start gets six hours.
          startupProbe:
            httpGet: {path: /health, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 10800
          readinessProbe:
            httpGet: {path: /health, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          # After a failed write, only a restart lets the server write again.
          livenessProbe:
            httpGet: {path: /health, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/quipu}
            - {name: tokens, mountPath: /etc/quipu/tokens, readOnly: true}
            - {name: tls, mountPath: /etc/quipu/tls, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: quipu-tokens, defaultMode: 288} # 0440
        - name: tls
          secret: {secretName: quipu-tls, defaultMode: 288}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
