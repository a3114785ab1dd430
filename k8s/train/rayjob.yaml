apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: dst-train
spec:
  # The flags of `dst train`. Each worker takes one GPU, so --workers is the number of worker pods below.
  entrypoint: >-
    python -m ray_jobs.train
    --train s3://dst/data/train.jsonl.gz
    --dev s3://dst/data/dev.jsonl.gz
    --out s3://dst/runs/first
    --workers 4
    --set gpus_per_worker=1
    --set zero_stage=2
  # The run outlives a lost worker by itself. After a lost head, a new cluster resumes it from its checkpoint.
  backoffLimit: 3
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        metadata:
          labels: {app: dst-train}
        spec:
          automountServiceAccountToken: false
          securityContext: &non-root
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: ray
              image: IMAGE
              securityContext: &unprivileged
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              envFrom: &s3
                - secretRef: {name: dst-s3}
              # The driver runs here, and reads the dialogues and the encoder.
              resources:
                requests: {cpu: "2", memory: 12Gi}
                limits: {cpu: "2", memory: 12Gi}
    workerGroupSpecs:
      - groupName: gpus
        replicas: &pods 4
        minReplicas: *pods
        maxReplicas: *pods
        rayStartParams: {}
        template:
          metadata:
            labels: {app: dst-train}
          spec:
            automountServiceAccountToken: false
            securityContext: *non-root
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray
                image: IMAGE
                securityContext: *unprivileged
                envFrom: *s3
                resources:
                  requests: {cpu: "3", memory: 24Gi}
                  limits: {cpu: "3", memory: 24Gi, nvidia.com/gpu: "1"}
  # The pod that runs `ray job submit`. The operator's own lacks the label and the security settings.
  submitterPodTemplate:
    metadata:
      labels: {app: dst-train}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: *non-root
      containers:
        - name: submitter
          image: IMAGE
          securityContext: *unprivileged
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
