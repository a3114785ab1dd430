apiVersion: ray.io/v1
kind: RayService
metadata:
  name: dst
spec:
  # A change here replaces replicas within the running cluster. `args` are those of serve.settings.ServeSettings.
  # Kustomize finds the model and the device by their double quotes: put none before them.
  serveConfigV2: |
    applications:
      - name: dst
        import_path: serve.app:build
        route_prefix: /
        args:
          model: "MODEL"
          device: "cpu"
          threads: 1
          min_replicas: 2
          max_replicas: 8
  # No request passes through the head, so none is lost with it.
  excludeHeadPodFromServeSvc: true
  # A change here, but for the numbers of pods, starts a second cluster, which takes the traffic once it is ready.
  rayClusterConfig:
    rayVersion: 2.61.0
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    autoscalerOptions:
      version: v2
      securityContext: &unprivileged
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
    gcsFaultToleranceOptions:
      redisAddress: dst-redis:6379
      redisPassword:
        valueFrom:
          secretKeyRef: {name: dst-redis, key: password}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        metadata:
          labels: {app: dst}
        spec:
          securityContext: &non-root
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          # The operator adds the probes. A readiness probe here would drop its check of Serve.
          containers:
            - name: ray
              image: IMAGE
              securityContext: *unprivileged
              ports:
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
                - {name: serve, containerPort: 8000}
                - {name: metrics, containerPort: 8080}
              envFrom: &s3
                - secretRef: {name: dst-s3}
              env: &env
                - name: DST_API_KEY
                  valueFrom:
                    secretKeyRef: {name: dst-api, key: key}
                # serve.haproxy.OPTIMISED, which gives the reasons.
                - {name: RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD, value: "0"}
                - {name: RAY_SERVE_ENABLE_HA_PROXY, value: "1"}
                - {name: RAY_SERVE_HAPROXY_RETRY_ON, value: conn-failure empty-response}
                - {name: RAY_SERVE_HAPROXY_OBSERVE_ERROR_LIMIT, value: "1"}
                - {name: RAY_SERVE_HAPROXY_METRICS_ENABLED, value: "0"}
                - {name: RAY_SERVE_HAPROXY_LOG_TARGET, value: "stderr local0 err #"}
              resources:
                requests: {cpu: "1", memory: 4Gi}
                limits: {cpu: "2", memory: 4Gi}
    workerGroupSpecs:
      - groupName: replicas
        # One replica a pod, and a quarter more pods than max_replicas, for a new model to start beside the old.
        replicas: 2
        minReplicas: 2
        maxReplicas: 10
        # A replica's `threads`. The pod's other core is for HAProxy and Ray.
        rayStartParams: {num-cpus: "1"}
        template:
          metadata:
            labels: {app: dst}
          spec:
            securityContext: *non-root
            automountServiceAccountToken: false
            # Ray drains a stopping pod for 30 s.
            terminationGracePeriodSeconds: 60
            topologySpreadConstraints:
              - topologyKey: kubernetes.io/hostname
                maxSkew: 1
                whenUnsatisfiable: ScheduleAnyway
                labelSelector:
                  matchLabels: {app: dst, ray.io/node-type: worker}
            containers:
              - name: ray
                image: IMAGE
                securityContext: *unprivileged
                ports:
                  - {name: serve, containerPort: 8000}
                  - {name: metrics, containerPort: 8080}
                envFrom: *s3
                env: *env
                resources:
                  requests: {cpu: "2", memory: 4Gi}
                  limits: {cpu: "2", memory: 4Gi}
