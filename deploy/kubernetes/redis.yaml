# One Redis. While it restarts, matches pause; if its volume is lost, so are they.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: turnfold-redis
spec:
  serviceName: turnfold-redis
  replicas: 1
  selector:
    matchLabels: {app: turnfold-redis}
  template:
    metadata:
      labels: {app: turnfold-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8
          command:
            - redis-server
            - --dir
            - /data
            - --requirepass
            - $(REDISCLI_AUTH)
            - --appendonly
            - "yes"
            - --appendfsync
            - always
            - --maxmemory
            - 1gb
            - --maxmemory-policy
            - noeviction
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: turnfold, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          # No liveness probe: it would kill a Redis that is loading a long file.
          readinessProbe:
            exec:
              command: [sh, -c, "redis-cli -p 6379 ping | grep -q PONG"]
            periodSeconds: 2
          # Twice maxmemory, for the fork that rewrites the append-only file.
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 8Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: turnfold-redis
spec:
  selector: {app: turnfold-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
# Redis holds every hand, so only the service may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: turnfold-redis
spec:
  podSelector:
    matchLabels: {app: turnfold-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: turnfold-service}
      ports:
        - {port: 6379}
