apiVersion: apps/v1
kind: Deployment
metadata:
  name: turnfold-workers
spec:
  selector:
    matchLabels: {app: turnfold-workers}
  template:
    metadata:
      labels: {app: turnfold-workers}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9091"
    spec:
      # Or the Service "turnfold" would add variables that begin as ours do.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: turnfold:0.1.0
          args: [worker]
          env:
            - {name: TURNFOLD_SERVER, value: "turnfold:50051"}
            - {name: TURNFOLD_LOG_JSON, value: "yes"}
            - {name: TURNFOLD_PROBES, value: "0.0.0.0:9091"}
            - name: TURNFOLD_WORKER_TOKEN
              valueFrom:
                secretKeyRef: {name: turnfold, key: worker-token}
          ports:
            - {name: metrics, containerPort: 9091}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            initialDelaySeconds: 10
          # A search runs against the clock, so with less than a core it plays worse.
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
# It needs an adapter that serves the metric: see README.md in the folder above.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: turnfold-workers
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: turnfold-workers}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: External
      external:
        metric:
          name: turnfold_jobs_waiting
          # Matches of AIs alone would keep any number of workers busy.
          selector:
            matchLabels: {audience: people}
            # Anybody may ask for a bot that does not exist. The adapter's rule leaves out the rest.
            matchExpressions:
              - {key: ai, operator: NotIn, values: [bot]}
        # More workers once there is more than one job waiting for every two of them.
        target: {type: AverageValue, averageValue: 500m}
  behavior:
    # Workers that just keep up leave no job waiting, so take them away slowly.
    scaleDown:
      stabilizationWindowSeconds: 300
      policies:
        - {type: Pods, value: 1, periodSeconds: 60}
