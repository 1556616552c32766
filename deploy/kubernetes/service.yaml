apiVersion: apps/v1
kind: Deployment
metadata:
  name: turnfold-service
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: turnfold-service}
  template:
    metadata:
      labels: {app: turnfold-service}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      # Or the Service "turnfold" would set TURNFOLD_PORT to a URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: turnfold-service}
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Or each start would go through the archive, and open every record to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: service
          image: turnfold:0.1.0
          args: [serve, --json]
          env:
            - {name: TURNFOLD_HOST, value: 0.0.0.0}
            - {name: TURNFOLD_PORT, value: "50051"}
            - {name: TURNFOLD_HTTP_PORT, value: "8080"}
            - {name: TURNFOLD_METRICS_PORT, value: "9090"}
            - {name: TURNFOLD_SIGNING_KEY, value: /etc/turnfold/signing-key.pem}
            - {name: TURNFOLD_ARCHIVE, value: /srv/archive/records}
            # Your ingress must add the client's address to it.
            - {name: TURNFOLD_CLIENT_HEADER, value: x-forwarded-for}
            - {name: TURNFOLD_LOG_JSON, value: "yes"}
            # Long enough for every node to stop sending it new connections.
            - {name: TURNFOLD_DRAIN_S, value: "5"}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: turnfold, key: redis-password}
            - name: TURNFOLD_REDIS
              value: redis://:$(REDIS_PASSWORD)@turnfold-redis:6379
            - name: TURNFOLD_WORKER_TOKEN
              valueFrom:
                secretKeyRef: {name: turnfold, key: worker-token}
            - name: TURNFOLD_OPERATOR_TOKEN
              valueFrom:
                secretKeyRef: {name: turnfold, key: operator-token}
            - name: TURNFOLD_SUPPORT_TOKEN
              valueFrom:
                secretKeyRef: {name: turnfold, key: support-token, optional: true}
            - name: TURNFOLD_BACKEND_TOKEN
              valueFrom:
                secretKeyRef: {name: turnfold, key: backend-token, optional: true}
            - name: TURNFOLD_API_KEY
              valueFrom:
                secretKeyRef: {name: turnfold, key: api-key, optional: true}
            - name: TURNFOLD_WORKER_TOKEN_PREVIOUS
              valueFrom:
                secretKeyRef: {name: turnfold, key: worker-token-previous, optional: true}
            - name: TURNFOLD_OPERATOR_TOKEN_PREVIOUS
              valueFrom:
                secretKeyRef: {name: turnfold, key: operator-token-previous, optional: true}
            - name: TURNFOLD_SUPPORT_TOKEN_PREVIOUS
              valueFrom:
                secretKeyRef: {name: turnfold, key: support-token-previous, optional: true}
            - name: TURNFOLD_BACKEND_TOKEN_PREVIOUS
              valueFrom:
                secretKeyRef: {name: turnfold, key: backend-token-previous, optional: true}
            - name: TURNFOLD_API_KEY_PREVIOUS
              valueFrom:
                secretKeyRef: {name: turnfold, key: api-key-previous, optional: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          # It does not follow Redis, whose outage a restart would not mend.
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: signing-key, mountPath: /etc/turnfold, readOnly: true}
            - {name: archive, mountPath: /srv/archive}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: signing-key
          secret:
            secretName: turnfold
            items:
              - {key: signing-key.pem, path: signing-key.pem}
        - name: archive
          persistentVolumeClaim: {claimName: turnfold-archive}
---
# Every server writes to it. If your cluster has no such storage, README.md says how to use a bucket.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: turnfold-archive
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: turnfold
spec:
  selector: {app: turnfold-service}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: turnfold-service
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: turnfold-service}
